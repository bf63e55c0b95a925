"""Forest plots: each claim's leak-free gain, on every data set and pooled."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from phytospec import drawing

_COLOURS = {"holds": drawing.BLUE, "undecided": "#555555", "reversed": drawing.ORANGE}
_PAPER: dict[str, Any] = {"color": drawing.GREEN, "marker": "*", "ms": 9, "ls": "", "zorder": 4}
_WORST = -100


def draw_overview(claims: pd.DataFrame, pooled: pd.DataFrame, origin: str, path: Path) -> None:
    """A row a claim: the pooled interval over a tick for each result."""
    with drawing.figure(path, 7.5, 1.3 + 0.27 * len(pooled)) as figure:
        axes, names = figure.subplots(), []
        for height, claim in enumerate(pooled.itertuples()):
            gains = 100 * _results_of(claim, claims)["gain"].clip(_WORST / 100)
            axes.plot(gains, [height] * len(gains), "|", color=drawing.GREY, ms=11, clip_on=False)
            _mark(axes, height, claim, "D")
            names.append(f"{claim.study}: {claim.claim}")
        _frame(axes, names)
        _caption(figure, origin, Line2D([], [], color=drawing.GREY, marker="|", ms=9, ls=""))


def draw_study(claims: pd.DataFrame, pooled: pd.DataFrame, origin: str, path: Path) -> None:
    """A row for each result of each claim of one study, then the pooled one."""
    rows: list[tuple[str, Any, str]] = []
    for claim in pooled.itertuples():
        rows.append((str(claim.claim), None, ""))
        for result in _results_of(claim, claims).itertuples():
            case = str(result.claim).removeprefix(str(claim.claim))
            rows.append((f"{result.dataset}{case}", result, "s"))
        rows.append(("pooled", claim, "D"))
    with drawing.figure(path, 7.5, 1.3 + 0.18 * len(rows)) as figure:
        axes = figure.subplots()
        _frame(axes, [name for name, _, _ in rows])
        for height, (_, row, marker) in enumerate(rows):
            if row is None:
                axes.get_yticklabels()[height].set_fontweight("bold")
            else:
                _mark(axes, height, row, marker)
        _caption(figure, origin, Line2D([], [], color=_COLOURS["undecided"], marker="s"))


def _results_of(claim: Any, claims: pd.DataFrame) -> pd.DataFrame:
    return claims[(claims["study"] == claim.study) & (claims["pooled_as"] == claim.claim)]


def _mark(axes: Axes, height: int, row: Any, marker: str) -> None:
    gain, low, high = np.maximum(100 * np.array([row.gain, row.gain_low, row.gain_high]), _WORST)
    look: dict[str, Any] = {"color": _COLOURS[row.verdict], "clip_on": False, "zorder": 3}
    axes.plot([low, high], [height] * 2, linewidth=2 if marker == "D" else 1, **look)
    axes.plot(gain, height, marker, ms=5.5 if marker == "D" else 3.5, **look)
    if low == _WORST:
        axes.plot(low, height, "<", ms=4, **look)
    axes.plot(100 * row.gain_in_paper, height, **_PAPER)


def _frame(axes: Axes, names: list[str]) -> None:
    axes.axvline(0, color=drawing.BLACK, linewidth=0.8)
    axes.set_yticks(range(len(names)), [drawing.drawable(name) for name in names])
    axes.set(ylim=(len(names) - 0.4, -0.6), xlim=(_WORST, 100))
    axes.set_xlabel("Drop in RMSE or error rate (%), with its 95% interval")
    axes.tick_params(axis="y", length=0, pad=7)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#e6e6e6", linewidth=0.6)


def _caption(figure: Figure, origin: str, one_result: Line2D) -> None:
    handles = {name: Line2D([], [], color=colour, marker="D") for name, colour in _COLOURS.items()}
    handles |= {"one result": one_result, "in the paper": Line2D([], [], **_PAPER)}
    figure.suptitle(f"Leak-free, on {origin} data", x=0.01, ha="left", fontweight="bold")
    figure.legend(list(handles.values()), list(handles), loc="outside lower center", ncols=5)
