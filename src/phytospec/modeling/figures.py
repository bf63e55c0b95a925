"""The figures of a comparison."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import confusion_matrix

from phytospec.drawing import BLACK, BLUE, GREEN, GREY, ORANGE, drawable, figure
from phytospec.grid import segments
from phytospec.io.wording import natural_order
from phytospec.modeling.comparison import Comparison
from phytospec.modeling.leaderboard import NO_SKILL
from phytospec.modeling.model import Model

_MOST_LABELLED_CLASSES = 15


def with_unit(text: str, model: Model) -> str:
    return f"{text} ({model.unit})" if model.unit else text


def short_label(name: str) -> str:
    return drawable(name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}")


def draw_errors(comparison: Comparison, path: Path) -> None:
    """Every method's error with its interval."""
    board, model = comparison.leaderboard, comparison.model
    special = {"baseline": ORANGE, model.method: BLUE}
    with figure(path, 6.5, 0.9 + 0.18 * len(board)) as made:
        axes = made.subplots()
        colours = [special.get(name, GREY) for name in board["method"]]
        rows = np.arange(len(board))
        axes.hlines(rows, board["error_low"], board["error_high"], colors=colours)
        axes.scatter(board["error"], rows, c=colours, zorder=3)
        axes.axvline(comparison.row("baseline")["error"], color=ORANGE, linewidth=0.7, ls=":")
        labels = board["method"].where(~board["saved"], board["method"] + " (saved)")
        axes.set_yticks(rows, labels)
        quantity = "Share of wrong classes" if model.classes else with_unit("RMSE", model)
        axes.set(xlabel=f"{quantity}, with 95% interval", ylim=(len(board) - 0.4, -0.6))
        # One method that fails badly must not squeeze the others together.
        right = min(board["error_high"].max(), 2 * comparison.row(NO_SKILL)["error"])
        axes.set_xlim(0, 1.03 * right)


def draw_fit(comparison: Comparison, suspect: pd.Series, path: Path) -> None:
    """Predicted against measured, or the confusion matrix, of the saved method and the baseline."""
    model, measured = comparison.model, comparison.case.y
    names = [model.method, "stack" if model.method == "baseline" else "baseline"]
    height = 3.6 + 0.1 * min(len(model.classes), _MOST_LABELLED_CLASSES)
    with figure(path, 7.5, height) as made:
        panels = made.subplots(1, 2, sharex=True, sharey=True)
        for axes, name in zip(panels, names, strict=True):
            predicted = comparison.held_out[name].predicted
            row = comparison.row(name)
            if model.classes:
                classes = tuple(sorted(model.classes, key=natural_order))
                _confusion(axes, confusion_matrix(measured, predicted, labels=classes), classes)
                axes.set_title(f"{name}: accuracy {row['accuracy']:.1%}")
            else:
                marked = suspect.to_numpy() & (name == model.method)
                _scatter(axes, measured, predicted, marked, model)
                axes.set_title(f"{name}: RMSE {row['rmse']:.3g}, R² {row['r2']:.3f}")
            axes.label_outer()


def _scatter(
    axes: Axes, measured: np.ndarray, predicted: np.ndarray, marked: np.ndarray, model: Model
) -> None:
    middle = float(measured.mean())
    axes.axline((middle, middle), slope=1, color=BLACK, linewidth=0.7)
    axes.plot(measured[~marked], predicted[~marked], "o", color=BLUE, alpha=0.5, mew=0)
    if marked.any():
        axes.plot(measured[marked], predicted[marked], "^", color=ORANGE, label="suspect")
        axes.legend(loc="upper left")
    axes.set_xlabel(with_unit(f"Measured {model.target}", model))
    axes.set_ylabel(with_unit("Predicted when held out", model))


def _confusion(axes: Axes, counts: np.ndarray, classes: tuple[str, ...]) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Predicted when held out", ylabel="Measured")
    if len(classes) > _MOST_LABELLED_CLASSES:
        return
    labels = [short_label(name) for name in classes]
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    size = 11 if len(classes) <= 4 else 7
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else BLACK
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)


def draw_bands(comparison: Comparison, by_band: pd.DataFrame, path: Path) -> None:
    """The spectra with the ten filters, and three measures of what each band is worth."""
    case, model = comparison.case, comparison.model
    grid = case.wavelengths
    low, middle, high = np.percentile(case.X, [5, 50, 95], axis=0)
    measures = {
        "stack_weight": "Stack's weight",
        "vip": "Baseline's VIP",
        "selected_share": "Share of selections",
    }
    measures = {column: label for column, label in measures.items() if column in by_band}
    with figure(path, 7.0, 1.2 + 1.3 * (1 + len(measures))) as made:
        top, *others = made.subplots(1 + len(measures), sharex=True)
        for run in segments(grid):
            top.fill_between(grid[run], low[run], high[run], color=BLUE, alpha=0.2, linewidth=0)
            top.plot(grid[run], middle[run], color=BLUE)
            for axes, column in zip(others, measures, strict=True):
                axes.plot(grid[run], by_band[column].to_numpy()[run], color=BLUE, linewidth=1)
        for centre in comparison.filter_centres:
            top.axvline(centre, color=GREEN, linewidth=0.9)
        top.set_ylabel("Value" if model.quantity == "unknown" else model.quantity.capitalize())
        top.set_title("Median spectrum and 5-95% range; green lines are the ten-band filters")
        for axes, label in zip(others, measures.values(), strict=True):
            axes.set(ylabel=label, ylim=(0, None))
        others[-1].set_xlabel("Wavelength (nm)" if model.has_wavelengths else "Band number")
