"""Backward interval PLS."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.engine import score_subsets
from phytospec.pls.compiled.products import add_triangles, columns, kernel_of
from phytospec.pls.problem import MIN_SHARE_LEFT, Problem, kernel_is_faster
from phytospec.pls.ties import first_lowest
from phytospec.selection.base import Calibration, SupervisedSelector
from phytospec.selection.intervals import Rule, bands_of, cut_intervals, pick
from phytospec.settings import Count

MAX_KERNEL_VALUES = 64_000_000  # 512 MB for all intervals; past it the spectra are used as they are


class BiPLS(SupervisedSelector):
    """Drop, one at a time, the interval whose absence gives the lowest RMSECV.

    Leardi and Nørgaard, J. Chemom. 18 (2004) 486.

    Parameters
    ----------
    n_intervals : int
        With fewer bands than this, each band is an interval.
    max_components : int
    cv : int, splitter, or list of (train, test) rows
    stop : "lowest" or "first_rise"
        Go on to a single interval and keep the stage of lowest RMSECV, or stop before the first
        drop that raises it.
    component_rule : "lowest" or "first_rise"
        As in `IPLS`.

    Attributes
    ----------
    intervals_ : (n_intervals, 2)
        The start and stop band of each interval.
    rmsecv_ : (n_stages,)
        The error with 0, 1, 2, ... intervals dropped.
    dropped_ : (n_stages - 1,)
        Intervals in the order of dropping, also past the stage that was kept.
    best_stage_ : int
        How many of them the selection goes without.
    kept_intervals_ : (n_intervals - best_stage_,)
    """

    def __init__(
        self,
        n_intervals: Count = 20,
        max_components: Count = 10,
        cv: Any = 5,
        stop: Rule = "lowest",
        component_rule: Rule = "lowest",
    ) -> None:
        self.n_intervals = n_intervals
        self.max_components = max_components
        self.cv = cv
        self.stop = stop
        self.component_rule = component_rule

    def _select(self, data: Calibration) -> Indices:
        self.intervals_ = cut_intervals(data.X.shape[1], self.n_intervals)
        kernels = _interval_kernels(data.X, self.intervals_)
        traces = np.array([kernel.trace() for kernel in kernels])

        def score(curve: Floats) -> float:
            return curve[pick(curve, self.component_rule, data.tolerance)]

        remaining = list(range(len(self.intervals_)))
        trace = [score(data.rmsecv(bands_of(self.intervals_), self.max_components))]
        dropped = []
        while len(remaining) > 1:
            errors = [
                score(curve) for curve in self._without_each(data, remaining, kernels, traces)
            ]
            best = first_lowest(errors, data.tolerance)
            dropped.append(remaining.pop(best))
            trace.append(errors[best])
            if self.stop == "first_rise" and trace[-1] > trace[-2] + data.tolerance:
                break

        self.rmsecv_ = np.array(trace)
        self.dropped_ = np.array(dropped, dtype=np.intp)
        self.best_stage_ = pick(self.rmsecv_, self.stop, data.tolerance)
        self.kept_intervals_ = np.array(sorted(remaining + dropped[self.best_stage_ :]))
        return bands_of(self.intervals_[self.kept_intervals_])

    def _without_each(
        self, data: Calibration, remaining: list[int], kernels: list[Floats], traces: Floats
    ) -> Iterator[Floats]:
        """The RMSECV curve of the remaining intervals, with each left out in turn."""
        if kernels:
            for kernel in _sums_without_each([kernels[i] for i in remaining], traces[remaining]):
                yield Problem(kernel, True, data.y, self.max_components).rmsecv(data.folds)
            return
        bands, folds = bands_of(self.intervals_[remaining]), data.folds
        widths = np.diff(self.intervals_[remaining]).ravel()
        subsets = 1 - np.eye(len(remaining)).repeat(widths, axis=1)
        shape = len(data.y), len(bands), len(folds.train), self.max_components
        if data.fold_products is not None or kernel_is_faster(*shape):
            yield from (data.rmsecv(bands[kept > 0], self.max_components) for kept in subsets)
        else:
            X = columns(data.X, bands)
            press = score_subsets(X, data.y, folds.train, folds.test, subsets, self.max_components)
            yield from np.sqrt(press / folds.n_predictions)


def _interval_kernels(X: Floats, intervals: Indices) -> list[Floats]:
    """Each interval's XX', which add up to any union's; none if the spectra are the smaller."""
    n_samples, n_bands = X.shape
    if n_samples > 2 * n_bands or len(intervals) * n_samples**2 > MAX_KERNEL_VALUES:
        return []
    return [kernel_of(X, np.arange(start, stop)) for start, stop in intervals]


def _sums_without_each(kernels: list[Floats], traces: Floats) -> Iterator[Floats]:
    """Yield the sum of all kernels but one, for each in turn. A result lasts until the next."""
    total, rest = np.zeros_like(kernels[0]), np.zeros_like(kernels[0])
    for kernel in kernels:
        add_triangles(total, 1.0, kernel, total)
    most = (1 - MIN_SHARE_LEFT) * traces.sum()
    for left_out, trace in zip(kernels, traces, strict=True):
        if trace <= most:
            add_triangles(total, -1.0, left_out, rest)
            yield rest
        else:
            yield np.sum([kernel for kernel in kernels if kernel is not left_out], axis=0)
