"""How predictions fit measurements: the panels that studies, `compare` and `evaluate` share.

Each takes a table with the columns `measured` and `prediction`, and for classes perhaps
`probability_<class>`.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import auc, confusion_matrix, roc_curve

from phytospec import drawing

MOST_CLASSES_NAMED = 15
_MOST_BINS, _FEWEST_BINS, _ROWS_A_BIN = 10, 4, 40
_POINT: dict[str, Any] = {"ls": "", "marker": "o", "ms": 3.5, "alpha": 0.7}
_DIAGONAL: dict[str, Any] = {"color": drawing.GREY, "linewidth": 0.8, "zorder": 0}


def points(axes: Axes, x: Any, y: Any, limits: tuple[float, float], **look: Any) -> None:
    """Draw points. One beyond the limits is a triangle on the edge, and crushes no others."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    axes.plot(x, y, **_POINT | look)
    for beyond, edge, marker in ((y < limits[0], limits[0], "v"), (y > limits[1], limits[1], "^")):
        if beyond.any():
            edges = np.full(beyond.sum(), edge)
            axes.plot(x[beyond], edges, marker, color=look["color"], ms=6, clip_on=False)
    axes.set_ylim(limits)


def frame_one_to_one(axes: Axes, measured: Any, target: str, unit: str) -> tuple[float, float]:
    """Label a panel of predicted against measured, and give its limits."""
    margin = 0.15 * np.ptp(measured) or 1
    limits = float(np.min(measured) - margin), float(np.max(measured) + margin)
    axes.plot(limits, limits, **_DIAGONAL)
    unit = f" ({unit})" * bool(unit)
    axes.set(xlim=limits, xlabel=f"Measured {target}{unit}", ylabel=f"Predicted{unit}")
    return limits


def values_and_residuals(
    panels: Sequence[Axes], rows: pd.DataFrame, marked: Any, label: str, target: str, unit: str
) -> None:
    """Predicted against measured, and the residuals against the prediction."""
    left, right = panels
    limits = frame_one_to_one(left, rows["measured"], target, unit)
    residuals = rows["prediction"] - rows["measured"]
    reach = min(1.1 * residuals.abs().max(), 4 * residuals.abs().quantile(0.9)) or 1
    marked = np.asarray(marked, dtype=bool)
    for chosen, look in (
        (~marked, {"color": drawing.BLUE, "mew": 0}),
        (marked, {"color": drawing.ORANGE, "marker": "s", "label": label}),
    ):
        if len(some := rows[chosen]):
            points(left, some["measured"], some["prediction"], limits, **look)
            points(
                right, some["prediction"].clip(*limits), residuals[chosen], (-reach, reach), **look
            )
    right.axhline(0, **_DIAGONAL)
    right.set(xlabel=left.get_ylabel(), ylabel="Predicted less measured")
    if marked.any():
        right.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=True)


def confusion(axes: Axes, rows: pd.DataFrame, classes: Sequence[str]) -> None:
    """Counts, shaded by their share of each measured class."""
    counts = confusion_matrix(rows["measured"], rows["prediction"], labels=classes)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set(xlabel="Predicted", ylabel="Measured")
    if len(classes) > MOST_CLASSES_NAMED:
        return
    labels = [drawing.short_label(name) for name in classes]
    axes.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else drawing.BLACK
        size = 10 if len(classes) <= 4 else 7
        axes.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=size)


def class_curves(rows: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The points `x`, `y` of each class's ROC and calibration `curve`, against the rest."""
    parts = [pd.DataFrame(columns=["curve", "class", "x", "y"])]
    for name in classes:
        stated, actual = rows[f"probability_{name}"], rows["measured"] == name
        if stated.hasnans or actual.nunique() < 2:
            continue
        false, true, _ = roc_curve(actual, stated)
        n_bins = np.clip(len(rows) // _ROWS_A_BIN, _FEWEST_BINS, _MOST_BINS)
        bins = (stated * n_bins).astype(int).clip(upper=n_bins - 1)
        means = pd.DataFrame({"x": stated, "y": actual}).groupby(bins).mean()
        for curve, xy in (("ROC", {"x": false, "y": true}), ("calibration", means)):
            parts.append(pd.DataFrame({"curve": curve, "class": name, **xy}))
    return pd.concat(parts[1:] or parts, ignore_index=True)


def roc_and_calibration(panels: Sequence[Axes], curves: pd.DataFrame) -> None:
    """Draw the table of `class_curves`."""
    left, right = panels
    by_class = curves.groupby("class", sort=False)
    for (name, own), colour in zip(by_class, cycle(drawing.COLOURS)):
        roc, calibration = (own[own["curve"] == curve] for curve in ("ROC", "calibration"))
        label = f"{drawing.short_label(name)}, AUC {auc(roc['x'], roc['y']):.3f}"
        left.plot(roc["x"], roc["y"], color=colour, label=label)
        right.plot(calibration["x"], calibration["y"], "o-", color=colour, linewidth=0.8)
    left.set(xlabel="1 - specificity", ylabel="Sensitivity")
    right.set(xlabel="Predicted probability", ylabel="Observed share")
    for axes in panels:
        axes.plot([0, 1], [0, 1], **_DIAGONAL)
    if len(by_class) <= len(drawing.COLOURS):
        left.figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)
