"""The Pueraria paper's tables and figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from phytospec import drawing
from phytospec.case import Case
from phytospec.evaluation.folds import LEAK_FREE, PROTOCOLS, PUBLISHED
from phytospec.evaluation.scores import lead
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.pueraria.study import (
    CLASSIFIERS,
    PAPER_ALL_BANDS,
    PAPER_AT_30,
    Pueraria,
    best_share_method,
    method_name,
)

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
            "Under the published protocol the SVM's gamma of 'scale' divides by the variance of "
            "all its inputs together. On all bands that includes the shape of the mean spectrum, "
            "which PCA removes, so part of PCA's gain there is a narrower kernel."
        )
    if (rounds := getattr(study.validation.rounds, cases[0].origin)) > 1:
        said.append(
            f"Of the {rounds} rounds of folds, methods outside the claims run in the first."
        )
    if (repeats := study.validation.repeats) < _PAPER_REPEATS:
        said.append(f"Scaled down: {repeats} of the paper's {_PAPER_REPEATS} random splits.")
    if len(study.shares) < _PAPER_SHARES:
        shares = ", ".join(map(str, study.shares))
        said.append(f"Scaled down: PCA shares of {shares}%, where the paper steps by 5%.")
    return said


def describe(part: Part, study: Pueraria) -> None:
    case, share = part.case, study.methods.share
    counts = pd.DataFrame({"class": case.measured, "group": case.groups}).groupby("class")["group"]
    tiles = _PAPER_TILES.get(case.view.upper())
    caption = f"The paper has {tiles} tiles from 245, 292 and 301 slices." if tiles else ""
    table = counts.agg(spectra="size", groups="nunique").reset_index()
    part.table("counts", "Spectra and groups in each class", table, caption)

    accuracy = pd.DataFrame(
        {
            "train_accuracy": part.published("fits").groupby("method")["train_accuracy"].mean(),
            "test_accuracy": part.scores.loc[PUBLISHED, "accuracy"],
            "leak-free_accuracy": part.scores.loc[LEAK_FREE, "accuracy"],
        }
    )
    all_bands = _beside_paper(part, accuracy, [None] * 4, _TRAIN_ALL_BANDS, PAPER_ALL_BANDS)
    part.table("all-bands", "Accuracy on all bands", all_bands, _ACCURACY)
    paper = (_TRAIN_AT_30, PAPER_AT_30) if share == 30 else ({}, {})
    whitened = accuracy.loc[[method_name(name, share, whiten=True) for name in CLASSIFIERS]]
    part.table(
        "pca",
        f"Accuracy on {share}% of the principal components",
        pd.concat([_beside_paper(part, accuracy, [share] * 4, *paper), whitened.reset_index()]),
        f"{_ACCURACY} The whitened rows are our addition; the paper's PCA is a plain projection.",
    )
    if len(study.shares) > 1:
        _describe_sweep(part, study, accuracy)

    with part.figure(
        "spectra", "Raw spectra, class means, and spectra after preprocessing", height=7.5
    ) as figure:
        raw, means, corrected = figure.subplots(3)
        plots.spectra(raw, part)
        plots.mean_spectra(means, part, case.measured)
        plots.spectra(corrected, part, part.published("corrected"), "Corrected value")


def _beside_paper(
    part: Part,
    accuracy: pd.DataFrame,
    shares: Sequence[int | None],
    paper_train: Mapping[str, Sequence[float]],
    paper_test: Mapping[str, Sequence[float]],
) -> pd.DataFrame:
    """Each classifier's accuracy at a share, with the paper's if it has this lens."""
    methods = [method_name(name, share) for name, share in zip(CLASSIFIERS, shares, strict=True)]
    table = accuracy.loc[methods].reset_index()
    if (lens := part.case.view.upper()) in paper_test:
        table["paper_train_accuracy"] = np.divide(paper_train[lens], 100)
        table["paper_test_accuracy"] = np.divide(paper_test[lens], 100)
    return table


def _describe_sweep(part: Part, study: Pueraria, accuracy: pd.DataFrame) -> None:
    sweeps = {
        name: accuracy.loc[[method_name(name, share) for share in study.shares]].set_axis(
            study.shares
        )
        for name in CLASSIFIERS
    }
    tested = [sweep["test_accuracy"].round(9) for sweep in sweeps.values()]
    best = [int(curve.idxmax()) for curve in tested]
    table = _beside_paper(part, accuracy, best, _TRAIN_AT_BEST, _TEST_AT_BEST)
    table["method"] = [best_share_method(name) for name in CLASSIFIERS]
    table["leak-free_accuracy"] = table["method"].map(accuracy["leak-free_accuracy"])
    table.insert(1, "share", best)
    table["share_margin"] = [lead(1 - curve, study.task) for curve in tested]
    if (lens := part.case.view.upper()) in _BEST_SHARE:
        table["paper_share"] = _BEST_SHARE[lens]
    caption = (
        "The share, in percent, is the one of highest mean test accuracy, as published. The "
        "leak-free column chooses it anew in each fold, from the training rows."
    )
    part.table("best-share", "Accuracy at each classifier's best share", table, caption)

    near_15 = min(study.shares, key=lambda share: abs(share - 15))
    smallest = study.shares[0]
    rows: list[tuple[object, ...]] = []
    for name, curve in zip(CLASSIFIERS, tested, strict=True):
        figure_name = f"test accuracy at {near_15}% less that at the best share"
        method = method_name(name, near_15)
        rows.append(("About 15% is enough", figure_name, method, curve[near_15] - curve.max()))
    for name, curve in zip(CLASSIFIERS, tested, strict=True):
        if smallest < 10 and lens != "SWIR":
            gain = curve[smallest] - accuracy.loc[method_name(name), "test_accuracy"]
            figure_name = f"test accuracy at {smallest}% less that on all bands"
            method = method_name(name, smallest)
            rows.append(("Under 10% is worse than all bands", figure_name, method, gain))
    part.descriptive(rows)

    titles = [f"Training, {PUBLISHED}", *(f"Test, {protocol}" for protocol in PROTOCOLS)]
    # One share runs in more rounds than the others, which would put a kink into the curves.
    first = part.results.table("predictions", protocol=LEAK_FREE).drop_duplicates(["method", "row"])
    right = (first["measured"] == first["predicted"]).groupby(first["method"]).mean()
    for name, sweep in sweeps.items():
        sweep["leak-free_accuracy"] = [right[method_name(name, share)] for share in study.shares]
    caption = "The leak-free accuracies are from the first round of folds."
    with part.figure("shares", "Accuracy against the share of components", caption) as figure:
        panels = figure.subplots(1, 3, sharey=True)
        for axes, column, title in zip(panels, accuracy, titles, strict=True):
            for (name, sweep), marker in zip(sweeps.items(), drawing.MARKERS, strict=False):
                axes.plot(100 * sweep[column], marker=marker, label=name)
            axes.set(title=title, xlabel="Components (% of bands)")
        panels[0].set_ylabel("Accuracy (%)")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
