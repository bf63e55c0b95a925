"""The ramie paper's tables and figures."""

from itertools import cycle

import pandas as pd

from phytospec import drawing
from phytospec.evaluation.folds import LEAK_FREE
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.ramie.study import CHOSEN, UNION, Ramie
from phytospec.studies.study import ALL_BANDS

TITLE = "Ramie brown spot by screening, PCA and SVC"
CITATION = (
    "Wang, Cui, Li and Cao (Hunan Agricultural University), on identifying ramie brown spot "
    "leaves from hyperspectral data with SVC."
)

_PAPER = pd.DataFrame(
    [
        (ALL_BANDS, 2013, 2, 0.838),
        (UNION, 838, 4, 0.916),
        ("A", 126, 3, 0.852),
        ("B", 25, 4, 0.880),
        ("C", 106, 5, 0.930),
        ("D", 581, 5, 0.923),
    ],
    columns=["band_set", "paper_bands", "paper_components", "paper_test_accuracy"],
).set_index("band_set")
_MOST_SUB_BANDS_DRAWN = 6


def describe(part: Part, study: Ramie) -> None:
    sub_bands = part.published("sub_bands")
    sub_bands = sub_bands[["band_set", "from_nm", "to_nm", "bands", "passes_threshold"]]
    caption = "The paper finds four, of 126, 25, 106 and 581 bands; its best, C, is 1406-1511 nm."
    if not sub_bands["passes_threshold"].all():
        caption = f"No run passes the threshold, so the bands nearest to it stand in. {caption}"
    part.table("sub-bands", "Sub-bands", sub_bands, caption)

    components = part.published("components")
    best = components[components["turning_point"]].set_index("band_set")
    leak_free = part.scores.loc[LEAK_FREE, "accuracy"]
    table = best[["bands", "components", "train_accuracy", "test_accuracy"]]
    table = table.join(leak_free.rename("leak-free_accuracy")).join(_PAPER, how="outer")
    part.table(
        "turning-points",
        "Accuracy at the turning point",
        table.loc[best.index.union(_PAPER.index, sort=False)].reset_index(),
        "Sub-bands are lettered by wavelength, so ours need not lie where the paper's do. The "
        f"chosen sub-band's leak-free accuracy is {leak_free[CHOSEN]:.3f}. The paper prints 2,013 "
        "for all bands, though its range holds 2,031.",
    )
    for name, title, figures in (
        (
            "eigenvalues",
            "Eigenvalues and cumulative variance",
            ["eigenvalue", "cumulative_variance"],
        ),
        ("accuracy", "Accuracy by band set and count", ["train_accuracy", "test_accuracy"]),
    ):
        part.table(name, title, components[["band_set", "components", *figures]], shown=False)
    _describe_rules(part, components, best, list(sub_bands["band_set"]))

    with part.figure("class-means", "Mean spectrum of each class") as figure:
        plots.mean_spectra(figure.subplots(), part, part.case.measured)
    with part.figure("variation", "Coefficient of variation of the class means") as figure:
        axes = figure.subplots()
        plots.curve(axes, part, part.published("variation")["variation"], label="Coefficient")
        axes.axhline(study.methods.threshold, color=drawing.ORANGE, ls="--", label="Threshold")
        for run in sub_bands.itertuples():
            axes.axvspan(run.from_nm, run.to_nm, color=drawing.SKY, alpha=0.2, linewidth=0)
            middle = (run.from_nm + run.to_nm) / 2
            axes.text(middle, 1.01, run.band_set, ha="center", transform=axes.get_xaxis_transform())
        axes.set_ylabel("SD / mean")
        figure.legend(loc="outside upper right", ncols=2)
    leading = best.iloc[2:].nlargest(_MOST_SUB_BANDS_DRAWN, "test_accuracy")
    drawn = best.index[:2].union(leading.index, sort=False)
    title = "Test accuracy against the number of components"
    with part.figure("accuracy", title, "Rings mark the turning points.") as figure:
        axes = figure.subplots()
        for name, marker in zip(best.index.intersection(drawn), cycle(drawing.MARKERS)):
            rows = components[components["band_set"] == name]
            axes.plot(rows["components"], 100 * rows["test_accuracy"], marker=marker, label=name)
        turns = best.loc[drawn]
        axes.plot(turns["components"], 100 * turns["test_accuracy"], "ko", mfc="none", ms=10)
        axes.set(xlabel="Principal components", ylabel="Test accuracy (%)")
        figure.legend(loc="outside right upper")


def _describe_rules(
    part: Part, components: pd.DataFrame, best: pd.DataFrame, sub_bands: list[str]
) -> None:
    accuracy = best["test_accuracy"]
    beating = (accuracy[sub_bands] > accuracy[ALL_BANDS]).mean()
    rows: list[tuple[object, ...]] = [
        ("Every sub-band beats all bands", "share of sub-bands that do", "Sub-bands", beating, 1)
    ]
    claim = "The two usual rules give very different counts"
    for name, table in components.groupby("band_set", sort=False):
        tried = f"of the first {len(table)}"
        enough = min((table["cumulative_variance"] < 0.85).sum() + 1, len(table))
        rows.append((claim, f"eigenvalues over 1, {tried}", name, (table["eigenvalue"] > 1).sum()))
        rows.append((claim, f"components for 85% of the variance, {tried}", name, enough))
    part.descriptive(rows)
