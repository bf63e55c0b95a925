"""Interval PLS."""

from typing import Any

import numpy as np

from phytospec.arrays import Indices
from phytospec.pls.ties import first_lowest
from phytospec.selection.base import Calibration, SupervisedSelector
from phytospec.selection.intervals import Rule, cut_intervals, pick
from phytospec.settings import Count


class IPLS(SupervisedSelector):
    """Keep the one interval of lowest RMSECV (Nørgaard et al., Appl. Spectrosc. 54 (2000) 413).

    Parameters
    ----------
    n_intervals : int
        With fewer bands than this, each band is an interval.
    max_components : int
    cv : int, splitter, or list of (train, test) rows
    component_rule : "lowest" or "first_rise"
        Score an interval by its lowest RMSECV over component counts or, as the iToolbox does, by
        the first local minimum.

    Attributes
    ----------
    intervals_ : (n_intervals, 2)
        The start and stop band of each interval.
    rmsecv_ : (n_intervals,)
    best_interval_ : int
    """

    def __init__(
        self,
        n_intervals: Count = 20,
        max_components: Count = 10,
        cv: Any = 5,
        component_rule: Rule = "lowest",
    ) -> None:
        self.n_intervals = n_intervals
        self.max_components = max_components
        self.cv = cv
        self.component_rule = component_rule

    def _select(self, data: Calibration) -> Indices:
        self.intervals_ = cut_intervals(data.X.shape[1], self.n_intervals)
        curves = [data.rmsecv(np.arange(*ends), self.max_components) for ends in self.intervals_]
        self.rmsecv_ = np.array(
            [curve[pick(curve, self.component_rule, data.tolerance)] for curve in curves]
        )
        self.best_interval_ = first_lowest(self.rmsecv_, data.tolerance)
        return np.arange(*self.intervals_[self.best_interval_])
