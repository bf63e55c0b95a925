"""The Pueraria paper's tables and figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from phytospec.reporting import plots, style
from phytospec.reporting.sheet import Sheet
from phytospec.studies.core.case import Case, lead
from phytospec.studies.pueraria import (
    CLASSIFIERS,
    PAPER_ALL_BANDS,
    PAPER_AT_30,
    Job,
    Pueraria,
    best_share_method,
)
from phytospec.validation.protocol import LEAK_FREE, PROTOCOLS, PUBLISHED

TITLE = "Pueraria root age by PCA and four classifiers"
CITATION = (
    "A study of growth-year identification of Puerariae Thomsonii Radix by hyperspectral imaging "
    "(our copy has no title or authors)."
)

_PAPER_REPEATS = 30
_PAPER_SHARES = 20
_PAPER_TILES = {"VNIR": "4,987, 5,590 and 4,887", "SWIR": "4,050, 4,511 and 3,512"}

# In percent, by lens, in the order of CLASSIFIERS.
_TRAIN_ALL_BANDS = {"VNIR": (80.69, 77.10, 83.35, 98.88), "SWIR": (93.75, 95.59, 94.41, 99.82)}
_TRAIN_AT_30 = {"VNIR": (97.99, 88.26, 99.99, 100), "SWIR": (99.99, 98.14, 100, 100)}
_TRAIN_AT_BEST = {"VNIR": (98.89, 94.80, 100, 100), "SWIR": (99.99, 99.29, 100, 100)}
_TEST_AT_BEST = {"VNIR": (97.74, 93.42, 98.55, 93.99), "SWIR": (99.28, 98.55, 99.62, 97.91)}
_BEST_SHARE = {"VNIR": (65, 75, 80, 45), "SWIR": (20, 60, 35, 30)}
_ACCURACY = "Accuracy is under the published protocol, the mean over its repeats, unless marked."


def notes(study: Pueraria, cases: Sequence[Case]) -> list[str]:
    said = []
    if study.methods.svm.gamma == "scale":
        said.append(
            "The SVM's gamma of 'scale' divides by the variance of all its inputs together. On all "
            "bands that includes the shape of the mean spectrum, which PCA removes, so part of "
            "PCA's gain for the SVM is a narrower kernel."
        )
    if (repeats := study.validation.repeats) < _PAPER_REPEATS:
        said.append(f"Scaled down: {repeats} of the paper's {_PAPER_REPEATS} random splits.")
    if len(study.shares) < _PAPER_SHARES:
        shares = ", ".join(map(str, study.shares))
        said.append(f"Scaled down: PCA shares of {shares}%, where the paper steps by 5%.")
    return said


def describe(sheet: Sheet, study: Pueraria) -> None:
    case, share = sheet.case, study.methods.share
    counts = pd.DataFrame({"class": case.y, "group": case.groups}).groupby("class")["group"]
    tiles = _PAPER_TILES.get(case.view.upper())
    caption = f"The paper has {tiles} tiles from 245, 292 and 301 slices." if tiles else ""
    table = counts.agg(spectra="size", groups="nunique").reset_index()
    sheet.table("counts", "Spectra and groups in each class", table, caption)

    accuracy = pd.DataFrame(
        {
            "train_accuracy": sheet.published("fits").groupby("method")["train_accuracy"].mean(),
            "test_accuracy": sheet.scores.loc[PUBLISHED, "accuracy"],
            "leak-free_accuracy": sheet.scores.loc[LEAK_FREE, "accuracy"],
        }
    )
    all_bands = _beside_paper(sheet, accuracy, [None] * 4, _TRAIN_ALL_BANDS, PAPER_ALL_BANDS)
    sheet.table("all-bands", "Accuracy on all bands", all_bands, _ACCURACY)
    paper = (_TRAIN_AT_30, PAPER_AT_30) if share == 30 else ({}, {})
    whitened = accuracy.loc[[Job(name, share, whiten=True).method for name in CLASSIFIERS]]
    sheet.table(
        "pca",
        f"Accuracy on {share}% of the principal components",
        pd.concat([_beside_paper(sheet, accuracy, [share] * 4, *paper), whitened.reset_index()]),
        f"{_ACCURACY} The whitened rows are our addition; the paper's PCA is a plain projection.",
    )
    if len(study.shares) > 1:
        _describe_sweep(sheet, study, accuracy)

    with sheet.figure(
        "spectra", "Raw spectra, class means, and spectra after SNV", height=7.5
    ) as figure:
        raw, means, corrected = figure.subplots(3)
        plots.spectra(raw, sheet)
        plots.mean_spectra(means, sheet, case.y)
        plots.spectra(corrected, sheet, sheet.published("corrected"), "Standard normal variate")


def _beside_paper(
    sheet: Sheet,
    accuracy: pd.DataFrame,
    shares: Sequence[int | None],
    paper_train: Mapping[str, Sequence[float]],
    paper_test: Mapping[str, Sequence[float]],
) -> pd.DataFrame:
    """Each classifier's accuracy at a share, with the paper's if it has this lens."""
    methods = [Job(name, share).method for name, share in zip(CLASSIFIERS, shares, strict=True)]
    table = accuracy.loc[methods].reset_index()
    if (lens := sheet.case.view.upper()) in paper_test:
        table["paper_train_accuracy"] = np.divide(paper_train[lens], 100)
        table["paper_test_accuracy"] = np.divide(paper_test[lens], 100)
    return table


def _describe_sweep(sheet: Sheet, study: Pueraria, accuracy: pd.DataFrame) -> None:
    sweeps = {
        name: accuracy.loc[[Job(name, share).method for share in study.shares]].set_axis(
            study.shares
        )
        for name in CLASSIFIERS
    }
    tested = [sweep["test_accuracy"].round(9) for sweep in sweeps.values()]
    best = [int(curve.idxmax()) for curve in tested]
    table = _beside_paper(sheet, accuracy, best, _TRAIN_AT_BEST, _TEST_AT_BEST)
    table["method"] = [best_share_method(name) for name in CLASSIFIERS]
    table["leak-free_accuracy"] = table["method"].map(accuracy["leak-free_accuracy"])
    table.insert(1, "share", best)
    table["share_margin"] = [lead(1 - curve, study.task) for curve in tested]
    if (lens := sheet.case.view.upper()) in _BEST_SHARE:
        table["paper_share"] = _BEST_SHARE[lens]
    caption = (
        "The share, in percent, is the one of highest mean test accuracy, as published. The "
        "leak-free column chooses it anew in each fold, from the training rows."
    )
    sheet.table("best-share", "Accuracy at each classifier's best share", table, caption)

    near_15 = min(study.shares, key=lambda share: abs(share - 15))
    smallest = study.shares[0]
    rows: list[tuple[object, ...]] = []
    for name, curve in zip(CLASSIFIERS, tested, strict=True):
        figure_name = f"test accuracy at {near_15}% less that at the best share"
        rows.append(("About 15% is enough", figure_name, name, curve[near_15] - curve.max()))
    for name, curve in zip(CLASSIFIERS, tested, strict=True):
        if smallest < 10 and lens != "SWIR":
            gain = curve[smallest] - accuracy.loc[Job(name).method, "test_accuracy"]
            figure_name = f"test accuracy at {smallest}% less that on all bands"
            rows.append(("Under 10% is worse than all bands", figure_name, name, gain))
    sheet.descriptive(rows)

    titles = [f"Training, {PUBLISHED}", *(f"Test, {protocol}" for protocol in PROTOCOLS)]
    with sheet.figure("shares", "Accuracy against the share of components") as figure:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, column, title in zip(panels, accuracy, titles, strict=True):
            for (name, sweep), marker in zip(sweeps.items(), style.MARKERS, strict=False):
                axes.plot(100 * sweep[column], marker=marker, label=name)
            axes.set(title=title, xlabel="Components (% of bands)")
        panels[0].set_ylabel("Accuracy (%)")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
