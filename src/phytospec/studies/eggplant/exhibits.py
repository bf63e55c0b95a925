"""The eggplant paper's tables and figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phytospec import drawing
from phytospec.case import Case
from phytospec.evaluation.details import matrix_of, rows_to_draw
from phytospec.evaluation.folds import LEAK_FREE, PROTOCOLS, PUBLISHED
from phytospec.evaluation.scores import lead
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.eggplant.study import CAE, FROG, PAPER, Eggplant, depth_method

TITLE = "Eggplant nitrogen by convolutional autoencoder and PLSR"
CITATION = (
    "Wang et al. (2024), Estimation of eggplant leaf nitrogen content based on hyperspectral "
    "imaging and convolutional auto-encoders networks, Spectroscopy and Spectral Analysis "
    "44(8):2208-2215, doi:10.3964/j.issn.1000-0593(2024)08-2208-08."
)

_PAPER_EPOCHS = 600
_COLUMNS = ["features", "train_r2", "train_rmse", "test_r2", "test_rmse"]


def notes(study: Eggplant, cases: Sequence[Case]) -> list[str]:
    said = []
    if (epochs := study.autoencoder.epochs) < _PAPER_EPOCHS:
        said.append(
            f"Scaled down: the autoencoder trains for {epochs} epochs. The paper runs "
            f"{_PAPER_EPOCHS} and converges after about 100."
        )
    if any(case.pixels is None for case in cases):
        said.append("There are no pixels, so the autoencoder trains on the samples' own spectra.")
    return said


def describe(part: Part, study: Eggplant) -> None:
    _tabulate(part, study)
    _draw_data(part)
    _draw_selectors(part, study)
    _draw_autoencoders(part, [depth_method(depth) for depth in study.depths])


def _tabulate(part: Part, study: Eggplant) -> None:
    encoders = [depth_method(depth) for depth in study.depths]
    tested = part.scores.loc[PUBLISHED].add_prefix("test_")
    paper = pd.DataFrame(PAPER, index=_COLUMNS).T.add_prefix("paper_")
    table = part.published("fits").set_index("method").join(tested)[_COLUMNS]
    table = table.join(part.scores.loc[LEAK_FREE, "rmse"].rename("leak-free_rmse")).join(paper)
    caption = (
        f"{part.with_unit('Errors')} are under the published protocol unless marked; the paper's "
        "are in mg/g."
    )
    misprint = " Its test R2 and RMSE at depth 5 disagree with each other."
    depths = table.loc[encoders].reset_index()
    part.table("depths", "PLSR on the features of each depth", depths, caption + misprint)
    # How many features the best depth has is in the table above.
    table.loc[CAE, "features"] = np.nan
    table.loc[CAE, paper.columns] = paper.loc[depth_method(4)]
    depth = part.published("choices", setting="depth").set_index("method")
    table.insert(0, "depth", part.chosen("depth"))
    table["depth_margin"] = depth["value_margin"]
    methods = table.drop(encoders).reset_index()
    part.table(
        "methods", "PLSR on each kind of input", methods, f"CAE is the chosen depth. {caption}"
    )

    rows: list[tuple[object, ...]] = []
    for protocol in PROTOCOLS:
        errors = part.scores.loc[protocol].loc[encoders, "rmse"].to_numpy()
        best, margin = study.depths[errors.argmin()], lead(errors, study.task)
        rows.append(
            ("Depth 4 is best", f"depth of lowest {protocol} test RMSE", CAE, best, 4, margin)
        )
    part.descriptive(rows)


def _draw_data(part: Part) -> None:
    case = part.case
    tested = np.isin(np.arange(len(case.y)), part.published("predictions")["row"])
    with part.figure("split", "The target in each part of the SPXY split", width=4.5) as figure:
        axes = figure.subplots()
        parts = {"All": case.y, "Training": case.y[~tested], "Test": case.y[tested]}
        labels = [f"{name} ({len(values)})" for name, values in parts.items()]
        axes.boxplot(
            list(parts.values()), tick_labels=labels, medianprops={"color": drawing.ORANGE}
        )
        axes.set_ylabel(part.with_unit(f"Measured {case.target}"))
    with part.figure(
        "spectra", "Raw spectra, their means, and corrected spectra", height=7.5
    ) as figure:
        raw, means, corrected = figure.subplots(3)
        plots.spectra(raw, part)
        treatments = [name for name in case.meta if name.lower() in ("treatment", "dose")]
        if treatments and case.meta[treatments[0]].nunique() <= len(drawing.COLOURS):
            plots.mean_spectra(means, part, case.meta[treatments[0]], treatments[0].capitalize())
        else:
            quarter = pd.qcut(pd.Series(case.y).rank(method="first"), 4, labels=False) + 1
            plots.mean_spectra(means, part, quarter, f"Quartile of {case.target}")
        plots.spectra(
            corrected, part, part.published("corrected"), f"Corrected {part.value_label.lower()}"
        )


def _draw_selectors(part: Part, study: Eggplant) -> None:
    caption = "The paper keeps 24 bands, at run 27, with an RMSECV of 3.077 mg/g."
    with part.figure("cars", "CARS: error by run, and the chosen bands", caption) as figure:
        left, right = figure.subplots(1, 2)
        runs = part.published("cars")
        best = int(runs["best"].to_numpy(dtype=bool).argmax()) + 1
        left.plot(np.arange(1, len(runs) + 1), runs["rmsecv"])
        left.axvline(best, color=drawing.ORANGE, linestyle="--")
        left.set(xlabel="Run", ylabel=part.with_unit("RMSECV"), title=f"Lowest at run {best}")
        plots.chosen_bands(right, part, "CARS")
    title = "Random Frog: selection probabilities, and the chosen bands"
    with part.figure("frog", title, "The paper keeps 30 bands.") as figure:
        left, right = figure.subplots(1, 2)
        plots.curve(left, part, part.published("frog")["probability"], linewidth=0.8)
        left.axhline(study.methods.frog.threshold, color=drawing.ORANGE, ls="--", label="Threshold")
        left.set(ylabel="Selection probability", ylim=(0, 1.12))
        left.legend(loc="upper right")
        plots.chosen_bands(right, part, FROG)


def _panels(figure: Figure, methods: list[str]) -> dict[str, Axes]:
    grid = figure.add_gridspec((len(methods) + 1) // 2, min(2, len(methods)))
    return {name: figure.add_subplot(grid[place], title=name) for place, name in enumerate(methods)}


def _draw_autoencoders(part: Part, encoders: list[str]) -> None:
    height = 0.4 + 2.2 * ((len(encoders) + 1) // 2)
    caption = "The paper's validation loss ends at 0.046 at depth 4."
    with part.figure("losses", "Autoencoder loss", caption, height=height) as figure:
        for method, axes in _panels(figure, encoders).items():
            losses = part.published("losses", method=method)
            axes.plot(losses["epoch"], losses["training"], label="Training")
            final = losses["validation"].iloc[-1]
            axes.plot(
                losses["epoch"],
                losses["validation"],
                "--",
                label=f"Validation, ends at {final:.3f}",
            )
            axes.set(xlabel="Epoch", ylabel="MSE, standardised", ylim=(0, None))
            restarts = losses["restarts"].iloc[0]
            axes.legend(title=f"After {restarts} dead start(s)" if restarts else None)
    title = "The most unusual spectrum and its reconstruction"
    caption = "The paper shows the mean, which any network rebuilds from standardised bands."
    with part.figure("reconstruction", title, caption, height=height + 0.3) as figure:
        for method, axes in _panels(figure, encoders).items():
            spectra = part.published("reconstruction", method=method)
            plots.curve(axes, part, spectra["mean"], color=drawing.GREY, lw=0.8, label="Mean")
            plots.curve(axes, part, spectra["original"], label="Furthest from the mean")
            plots.curve(axes, part, spectra["reconstructed"], ls="--", label="Reconstructed")
            axes.set_ylabel(part.value_label)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with part.figure("features", "Encoder features of the samples", height=height) as figure:
        for method, axes in _panels(figure, encoders).items():
            features = matrix_of(part.published("encoded", method=method))
            shown = features[rows_to_draw(len(features))].T
            axes.plot(np.arange(1, len(shown) + 1), shown, color=drawing.BLUE, lw=0.5, alpha=0.4)
            axes.set(xlabel="Feature", ylabel="Activation")
