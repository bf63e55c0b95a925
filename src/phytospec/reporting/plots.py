"""Drawings that several studies use."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from phytospec import drawing
from phytospec.evaluation.details import matrix_of, rows_to_draw
from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.grid import segments
from phytospec.reporting import fit
from phytospec.reporting.part import Part

PROTOCOL_LOOKS: dict[str, dict[str, Any]] = {
    PUBLISHED: {"color": drawing.ORANGE, "marker": "o", "markerfacecolor": "white"},
    LEAK_FREE: {"color": drawing.BLUE, "marker": "s"},
}
_LINE_STYLES = ("-", "--", "-.", ":")


def broken_at_gaps(wavelengths: NDArray[np.float64], values: ArrayLike) -> tuple[Any, Any]:
    """Put NaN into each gap between bands, so that no line is drawn across it."""
    gaps = [run.start for run in segments(wavelengths)][1:]
    padded = np.insert(np.asarray(values, dtype=float), gaps, np.nan, axis=-1)
    return np.insert(wavelengths, gaps, np.nan), padded


def curve(axes: Axes, part: Part, values: ArrayLike, **look: Any) -> None:
    """Draw one value a band."""
    axes.plot(*broken_at_gaps(part.case.wavelengths, values), **look)
    axes.set_xlabel(part.band_label)


def spectra(axes: Axes, part: Part, trace: pd.DataFrame | None = None, label: str = "") -> None:
    """Draw the case's spectra, or those of the trace `corrected`, coloured by the target."""
    case = part.case
    rows = rows_to_draw(len(case.y))
    x, values = broken_at_gaps(
        case.wavelengths, case.X[rows] if trace is None else matrix_of(trace)
    )
    # In file order, the last class would hide the others.
    order = np.random.default_rng(0).permutation(len(rows))
    rows, values = rows[order], values[order]
    lines = LineCollection([np.column_stack([x, row]) for row in values], linewidths=0.5, alpha=0.7)
    axes.add_collection(lines)
    axes.autoscale_view()
    axes.set(xlabel=part.band_label, ylabel=label or part.value_label)
    if case.task == "regression":
        lines.set(array=case.y[rows], cmap="viridis")
        axes.figure.colorbar(lines, ax=axes, label=part.with_unit(case.target), pad=0.01)
    else:
        colours = dict(zip(case.classes, cycle(drawing.COLOURS)))
        lines.set_color([colours[name] for name in case.measured[rows]])
        _legend(axes, [Line2D([], [], color=colour) for colour in colours.values()], list(colours))


def mean_spectra(axes: Axes, part: Part, labels: ArrayLike, title: str = "") -> None:
    """Draw the mean spectrum of the rows with each label."""
    means = pd.DataFrame(part.case.X).groupby(np.asarray(labels)).mean()
    for mean, line_style in zip(means.to_numpy(), cycle(_LINE_STYLES)):
        curve(axes, part, mean, linestyle=line_style)
    axes.set_ylabel(f"Mean {part.value_label.lower()}")
    _legend(axes, axes.lines, list(means.index), title)


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[Any], title: str = "") -> None:
    beside = {"bbox_to_anchor": (1, 1), "ncols": 1 + len(names) // 13}
    axes.legend(handles, map(str, names), loc="upper left", title=title, fontsize=8, **beside)


def chosen_bands(axes: Axes, part: Part, method: str, background: ArrayLike | None = None) -> None:
    """Mark a method's bands on a curve, by default the mean spectrum."""
    values = part.case.X.mean(axis=0) if background is None else np.asarray(background)
    chosen = np.isin(part.case.wavelengths, part.published("bands", method=method)["wavelength"])
    curve(axes, part, values, color=drawing.GREY, linewidth=1)
    size = 4 if chosen.sum() <= 60 else 2
    axes.plot(
        part.case.wavelengths[chosen], values[chosen], "o", color=drawing.BLUE, markersize=size
    )
    axes.set(title=f"{method}: {chosen.sum()} of {len(chosen)} bands")
    if background is None:
        axes.set_ylabel(f"Mean {part.value_label.lower()}")


def predicted_against_measured(axes: Axes, part: Part, method: str) -> None:
    limits = fit.frame_one_to_one(axes, part.case.y, part.case.target, part.case.unit)
    for protocol, look in reversed(PROTOCOL_LOOKS.items()):
        rows = part.results.first_round(protocol=protocol, method=method)
        label = f"{protocol}, RMSE {part.scores.loc[(protocol, method), 'rmse']:.3g}"
        fit.points(axes, rows["measured"], rows["predicted"], limits, label=label, **look)
    axes.set_title(method)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), fontsize=8)


def leak_free_confusion(axes: Axes, part: Part, method: str) -> None:
    rows = part.results.first_round(protocol=LEAK_FREE, method=method)
    fit.confusion(axes, rows.rename(columns={"predicted": "prediction"}), part.case.classes)
    axes.set_title(method)


def protocol_pairs(
    axes: Axes, names: Sequence[str], errors: pd.DataFrame, bounds: pd.DataFrame | None = None
) -> None:
    """A row a name, with its error under each protocol. `errors` has a column a protocol.

    `bounds` has the intervals, by protocol and name.
    """
    rows = np.arange(len(names))
    if bounds is None:
        axes.hlines(rows, errors[PUBLISHED], errors[LEAK_FREE], color=drawing.GREY, linewidth=1)
    for (protocol, look), shift in zip(PROTOCOL_LOOKS.items(), (-0.17, 0.17), strict=True):
        heights = rows if bounds is None else rows + shift
        if bounds is not None:
            low, high = bounds.loc[protocol].loc[names].to_numpy().T
            axes.hlines(heights, low, high, color=look["color"], linewidth=1)
        axes.plot(errors[protocol], heights, ls="", ms=5, label=f"{protocol} protocol", **look)
    axes.set_yticks(rows, [drawing.drawable(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlim(left=0)
    axes.grid(axis="x", color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
