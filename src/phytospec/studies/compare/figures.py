"""The figures of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import confusion_matrix

from phytospec.drawing import BLACK, BLUE, GREEN, GREY, ORANGE, drawable
from phytospec.evaluation.leaderboard import NO_SKILL
from phytospec.io.wording import natural_order
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.compare.finding import Finding

_MOST_LABELLED_CLASSES = 15


def _short_label(name: str) -> str:
    return drawable(name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}")


def draw_errors(part: Part, finding: Finding, caption: str) -> None:
    """Every method's error with its interval."""
    board, special = finding.leaderboard, {"baseline": ORANGE, finding.saved: BLUE}
    with part.figure("errors", "Leaderboard", caption, 6.5, 0.9 + 0.18 * len(board)) as made:
        axes = made.subplots()
        colours = [special.get(name, GREY) for name in board["method"]]
        rows = np.arange(len(board))
        axes.hlines(rows, board["error_low"], board["error_high"], colors=colours)
        axes.scatter(board["error"], rows, c=colours, zorder=3)
        axes.axvline(finding.row("baseline")["error"], color=ORANGE, linewidth=0.7, ls=":")
        labels = board["method"].where(~board["saved"], board["method"] + " (saved)")
        axes.set_yticks(rows, labels.map(drawable))
        quantity = "Balanced error rate" if part.case.classes else part.with_unit("RMSE")
        axes.set(xlabel=f"{quantity}, with 95% interval", ylim=(len(board) - 0.4, -0.6))
        # One method that fails badly must not squeeze the others together.
        axes.set_xlim(0, 1.03 * min(board["error_high"].max(), 2 * finding.row(NO_SKILL)["error"]))


def draw_fit(part: Part, finding: Finding, suspect: np.ndarray) -> None:
    """Predicted against measured, or the confusion matrix, of the saved method and the baseline."""
    case, sound = finding.case, finding.sound
    names = [finding.saved, "stack" if finding.saved == "baseline" else "baseline"]
    title = "Confusion matrix" if case.classes else "Predicted against measured"
    height = 3.6 + 0.1 * min(case.n_classes, _MOST_LABELLED_CLASSES)
    with part.figure("fit", title, "", 7.5, height) as made:
        for axes, name in zip(made.subplots(1, 2, sharex=True, sharey=True), names, strict=True):
            measured = case.measured[sound]
            predicted = finding.held_out[name]["predicted"].to_numpy()[sound]
            row = finding.row(name)
            if case.classes:
                classes = tuple(sorted(case.classes, key=natural_order))
                _confusion(axes, confusion_matrix(measured, predicted, labels=classes), classes)
                axes.set_title(f"{name}: balanced accuracy {row['balanced_accuracy']:.1%}")
            else:
                _scatter(axes, measured, predicted, suspect[sound] & (name == finding.saved), part)
                axes.set_title(f"{name}: RMSE {row['rmse']:.3g}, R² {row['r2']:.3f}")
            axes.label_outer()


def _scatter(
    axes: Axes, measured: np.ndarray, predicted: np.ndarray, marked: np.ndarray, part: Part
) -> None:
    middle = float(measured.mean())
    axes.axline((middle, middle), slope=1, color=BLACK, linewidth=0.7)
    axes.plot(measured[~marked], predicted[~marked], "o", color=BLUE, alpha=0.5, mew=0)
    if marked.any():
        axes.plot(measured[marked], predicted[marked], "^", color=ORANGE, label="suspect")
        axes.legend(loc="upper left")
    axes.set_xlabel(part.with_unit(f"Measured {part.case.target}"))
    axes.set_ylabel(part.with_unit("Predicted when held out"))


def _confusion(axes: Axes, counts: np.ndarray, classes: tuple[str, ...]) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Predicted when held out", ylabel="Measured")
    if len(classes) > _MOST_LABELLED_CLASSES:
        return
    labels = [_short_label(name) for name in classes]
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    size = 11 if len(classes) <= 4 else 7
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else BLACK
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)


def draw_bands(part: Part, finding: Finding, by_band: pd.DataFrame) -> None:
    """The spectra with the ten filters, and three measures of what each band is worth."""
    spread = np.percentile(part.case.X, [5, 50, 95], axis=0)
    grid, (low, middle, high) = plots.broken_at_gaps(part.case.wavelengths, spread)
    measures = {
        "stack_weight": "Stack's weight",
        "vip": "Baseline's VIP",
        "selected_share": "Share of selections",
    }
    measures = {column: label for column, label in measures.items() if column in by_band}
    caption = (
        "The stack's weight is that of the members that read a band. A VIP above 1 marks a band of "
        "more than average use to the baseline. Selections are counted over folds and over the "
        "methods that select bands."
    )
    with part.figure(
        "bands", "The bands that matter", caption, 7, 2.5 + 1.3 * len(measures)
    ) as made:
        top, *others = made.subplots(1 + len(measures), sharex=True)
        top.fill_between(grid, low, high, color=BLUE, alpha=0.2, linewidth=0)
        top.plot(grid, middle, color=BLUE)
        for centre in finding.filter_centres:
            top.axvline(centre, color=GREEN, linewidth=0.9)
        top.set_ylabel(part.value_label)
        top.set_title("Median spectrum and 5-95% range; green lines are the ten-band filters")
        for axes, (column, label) in zip(others, measures.items(), strict=True):
            plots.curve(axes, part, by_band[column], color=BLUE, linewidth=1)
            axes.set(ylabel=label, ylim=(0, None))
            axes.label_outer()
