"""The figures of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from phytospec.drawing import BLUE, GREY, ORANGE, drawable, short_label
from phytospec.evaluation.leaderboard import NO_SKILL
from phytospec.io.wording import natural_order
from phytospec.reporting import fit, plots
from phytospec.reporting.part import Part
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.tables import JACKKNIFE_FOLDS

NAMES = ("fit", "classes", "sensitivity", "errors", "outliers", "components", "coefficients")

_MOST_OUTLIERS_NAMED = 6


def _error_label(part: Part) -> str:
    return "Balanced error rate" if part.case.classes else part.with_unit("RMSE")


def draw_errors(part: Part, finding: Finding, caption: str) -> None:
    """Every method's error with its interval."""
    board, special = finding.leaderboard, {"baseline": ORANGE, finding.saved: BLUE}
    drawn = board[["method", "error", "error_low", "error_high"]]
    with part.figure("errors", "Leaderboard", caption, 7, 0.9 + 0.18 * len(board), drawn) as made:
        axes = made.subplots()
        colours = [special.get(name, GREY) for name in board["method"]]
        rows = np.arange(len(board))
        axes.hlines(rows, board["error_low"], board["error_high"], colors=colours)
        axes.scatter(board["error"], rows, c=colours, zorder=3)
        axes.axvline(finding.row("baseline")["error"], color=ORANGE, linewidth=0.7, ls=":")
        labels = board["method"].where(~board["saved"], board["method"] + " (saved)")
        axes.set_yticks(rows, labels.map(drawable))
        axes.set(xlabel=f"{_error_label(part)}, with 95% interval", ylim=(len(board) - 0.4, -0.6))
        # One method that fails badly must not squeeze the others together.
        axes.set_xlim(0, 1.03 * min(board["error_high"].max(), 2 * finding.row(NO_SKILL)["error"]))


def draw_fit(part: Part, finding: Finding, held_out: pd.DataFrame) -> None:
    """The saved method's held-out values and residuals, or classes and their curves."""
    case, row, sound = finding.case, finding.row(finding.saved), held_out.iloc[finding.sound]
    drawn = sound[["id", "measured", "prediction", "suspect"]]
    if not case.classes:
        caption = "Predicted with each group held out in turn. Triangles lie off the panel."
        with part.figure("fit", "Predicted against measured", caption, rows=drawn) as made:
            panels = made.subplots(1, 2)
            marked = sound["suspect"] != ""
            fit.values_and_residuals(panels, sound, marked, "suspect", case.target, case.unit)
            panels[0].set_title(
                f"RMSE {row['rmse']:.3g} ({row['percent_rmse']:.1f}%), R² {row['r2']:.3f}"
            )
        return
    classes = sorted(case.classes, key=natural_order)
    height = 2.8 + 0.15 * min(len(classes), fit.MOST_CLASSES_NAMED)
    caption = "Each sample is called while its group is held out. Shades are shares of each row."
    with part.figure("fit", "Confusion matrix", caption, 7, height, drawn) as made:
        axes = made.subplots()
        fit.confusion(axes, sound, classes)
        axes.set_title(f"Balanced accuracy {row['balanced_accuracy']:.1%}")
    shown = [finding.positive] if finding.positive and len(classes) == 2 else classes
    if len(curves := fit.class_curves(sound, shown)):
        caption = "Each class against the rest. A calibration point is one range of probabilities."
        with part.figure("classes", "ROC and calibration", caption, 7, 3.8, curves) as made:
            fit.roc_and_calibration(made.subplots(1, 2), curves)


def draw_sensitivity(part: Part, by_window: pd.DataFrame) -> None:
    """The spectra, and what the saved model responds to."""
    case, centres = part.case, by_window.iloc[:, 0].to_numpy()
    spread = np.percentile(case.X[:, np.isin(case.wavelengths, centres)], [10, 50, 90], axis=0)
    drawn = by_window.assign(value_low=spread[0], value=spread[1], value_high=spread[2])
    caption = (
        "The slope of the saved model's prediction as a spectrum rises in a narrow window, per "
        "standard deviation of the bands. Real spectra never rise in one window alone, so it can "
        "exceed the target's range. Shading spans 10 to 90% of the samples. A band can matter "
        "as a reference for others, so this shows what the model uses, not what causes the trait."
    )
    change = "Probability per SD" if case.classes else f"{case.unit or 'Change'} per SD"
    with part.figure("sensitivity", "What the saved model reads", caption, 7, 3.8, drawn) as made:
        top, bottom = made.subplots(2, sharex=True, height_ratios=[2, 3])
        _ribbon(top, centres, spread, part.value_label)
        _ribbon(bottom, centres, by_window[["low", "sensitivity", "high"]].to_numpy().T, change)
        bottom.set(xlabel=part.band_label, ylim=(0, None))


def _ribbon(axes: Axes, wavelengths: np.ndarray, spread: np.ndarray, label: str) -> None:
    grid, (low, middle, high) = plots.broken_at_gaps(wavelengths, spread)
    axes.fill_between(grid, low, high, color=BLUE, alpha=0.25, linewidth=0)
    axes.plot(grid, middle, ".-" if len(wavelengths) < 30 else "-", color=BLUE, linewidth=1)
    axes.set_ylabel(label)


def draw_outliers(part: Part, rows: pd.DataFrame) -> None:
    """The scores, and T² against Q, with the furthest samples named."""
    distances = rows[["t2", "q"]].max(axis=1)
    beyond = distances > 1
    furthest = rows.loc[distances[beyond].nlargest(_MOST_OUTLIERS_NAMED).index]
    caption = (
        "T² is the distance within the spectra's main components and Q that from them, each as a "
        f"share of the limit at which predict flags a spectrum. Beyond a limit: {beyond.sum()} of "
        f"{len(rows):,} samples. Crosses are left out of training."
    )
    pairs = [("pc1", "pc2"), ("t2", "q")]["pc2" not in rows :]
    with part.figure("outliers", "Scores and outliers", caption, rows=rows) as made:
        panels = made.subplots(1, len(pairs), squeeze=False)[0]
        for axes, (x, y) in zip(panels, pairs, strict=True):
            shown = (
                rows[[x, y]].clip(lower=1e-3) if x == "t2" else _near_the_rest(rows[[x, y]], beyond)
            )
            for chosen, marker, colour in (
                (~beyond & ~rows["left_out"], "o", BLUE),
                (beyond & ~rows["left_out"], "s", ORANGE),
                (rows["left_out"], "x", ORANGE),
            ):
                axes.plot(*shown[chosen].to_numpy().T, marker, color=colour, ms=3.5, alpha=0.7)
            axes.set(xlabel="PC 1", ylabel="PC 2")
        axes.set(xscale="log", yscale="log", xlabel="Hotelling's T² / limit", ylabel="Q / limit")
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.axhline(1, color=GREY, linewidth=0.8)
        axes.axvline(1, color=GREY, linewidth=0.8)
        # In a column beside the panel, so that no name covers another.
        for place, row in enumerate(furthest.sort_values("q", ascending=False).itertuples()):
            axes.annotate(
                short_label(row.id),
                tuple(shown.loc[row.Index]),
                (1.03, 0.95 - 0.08 * place),
                textcoords="axes fraction",
                fontsize=8,
                arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (0, 0.5)},
            )


def _near_the_rest(scores: pd.DataFrame, beyond: pd.Series) -> pd.DataFrame:
    """Scores, with far outliers drawn in to an edge."""
    reach = 2 * scores[~beyond].abs().max()
    return scores.clip(-reach, reach, axis=1)


def draw_components(part: Part, finding: Finding) -> None:
    """The baseline's cross-validated error against its component count."""
    baseline = finding.fitted("baseline")[-1]
    counts = np.arange(1, len(baseline.errors_) + 1)
    chosen = counts == baseline.n_components_
    drawn = pd.DataFrame({"components": counts, "error": baseline.errors_})
    caption = (
        "Cross-validation of all training rows, in folds of whole groups. The ring is the count "
        "chosen. As the lowest of many, its error is below the fair one on the leaderboard."
    )
    title = "The PLS baseline: error against components"
    with part.figure("components", title, caption, 7, 2.6, drawn) as made:
        axes = made.subplots()
        axes.plot(counts, baseline.errors_, "o-")
        axes.plot(counts[chosen], baseline.errors_[chosen], "o", color=ORANGE, mfc="none", ms=10)
        axes.set(xlabel="Components", ylabel=_error_label(part), ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def draw_coefficients(part: Part, by_band: pd.DataFrame) -> None:
    """The baseline's coefficients with their intervals, and its VIP."""
    bounds = by_band.filter(["interval_low", "coefficient", "interval_high"])
    drawn = by_band[[by_band.columns[0], *bounds, "vip"]]
    caption = (
        f"Shading is the 95% jackknife interval, from {JACKKNIFE_FOLDS} refits that each leave out "
        "some groups. "
    ) * (not bounds.empty) + "A VIP above 1 marks a band of more than average use."
    title = f"The PLS baseline: {'coefficients and ' * (not bounds.empty)}VIP"
    with part.figure("coefficients", title, caption, 7, 2.6 if bounds.empty else 4, drawn) as made:
        *others, bottom = made.subplots(2 - bounds.empty, sharex=True, squeeze=False)[:, 0]
        for axes in others:
            _ribbon(axes, part.case.wavelengths, bounds.to_numpy().T, "Coefficient")
            axes.axhline(0, color=GREY, linewidth=0.8)
        plots.curve(bottom, part, by_band["vip"], linewidth=1)
        bottom.axhline(1, color=GREY, linewidth=0.8)
        bottom.set(ylabel="VIP", ylim=(0, None))
