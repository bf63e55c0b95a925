"""Intervals of neighbouring bands, and the rules that pick a point on an error curve."""

from typing import Literal

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.ties import first_lowest

Rule = Literal["lowest", "first_rise"]


def cut_intervals(n_bands: int, n_intervals: int) -> Indices:
    """(start, stop) of each interval. The first ones take the spare bands; none is empty."""
    count = min(n_intervals, n_bands)
    width, spare = divmod(n_bands, count)
    steps = np.arange(count + 1)
    edges = steps * width + np.minimum(steps, spare)
    return np.column_stack([edges[:-1], edges[1:]])


def bands_of(intervals: Indices) -> Indices:
    return np.concatenate([np.arange(start, stop) for start, stop in intervals])


def pick(errors: Floats, rule: Rule, tolerance: float) -> int:
    """The index of the lowest error, or of the last one before the first rise."""
    if rule == "lowest":
        return first_lowest(errors, tolerance)
    rises = np.flatnonzero(np.diff(errors) > tolerance)
    return int(rises[0]) if len(rises) else len(errors) - 1
