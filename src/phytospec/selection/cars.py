"""Competitive adaptive reweighted sampling."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from phytospec.arrays import Floats, Indices
from phytospec.pls.ties import first_lowest, largest_first
from phytospec.selection.base import Calibration, SupervisedSelector
from phytospec.selection.resampling import subsamples
from phytospec.selection.subsets import SubsetModels
from phytospec.settings import Count, Several, ZeroToOne


class CARS(SupervisedSelector):
    """Shrink the bands run by run, favouring large coefficients; keep the run of lowest RMSECV.

    Li et al., Anal. Chim. Acta 648 (2009) 77. Each run fits PLS to a random share of the rows,
    keeps the largest coefficients under a ceiling that falls exponentially from all bands to two,
    and draws from those, as often as there are bands in all, in proportion to their size.

    Parameters
    ----------
    n_runs : int
    max_components : int
    cv : int, splitter, or list of (train, test) rows
    sample_share : float
        The share of rows (or groups) that each run fits to.
    random_state : int, RandomState or None

    Attributes
    ----------
    rmsecv_, subset_sizes_ : (n_runs,)
    subsets_ : (n_runs, n_bands) bool
    best_run_ : int
        An index into those; run 0 has all bands.
    """

    def __init__(
        self,
        n_runs: Several = 50,
        max_components: Count = 10,
        cv: Any = 5,
        sample_share: ZeroToOne = 0.9,
        random_state: Any = 0,
    ) -> None:
        self.n_runs = n_runs
        self.max_components = max_components
        self.cv = cv
        self.sample_share = sample_share
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        n_bands = data.X.shape[1]
        random = check_random_state(self.random_state)
        rows = subsamples(data, self.n_runs, self.sample_share, random)
        draws = np.sort(random.random_sample((self.n_runs - 1, n_bands)), axis=1)
        ceilings = np.geomspace(n_bands, 2, self.n_runs).round().astype(int)
        models = SubsetModels(data, self.max_components)

        self.rmsecv_ = np.empty(self.n_runs)
        self.subsets_ = np.zeros((self.n_runs, n_bands), dtype=bool)
        bands = np.arange(n_bands)
        for run in range(self.n_runs):
            self.subsets_[run, bands] = True
            self.rmsecv_[run], weights = models.score(bands, rows[run])
            if run + 1 < self.n_runs:
                bands = bands[_survivors(weights, ceilings[run + 1], draws[run])]
        self.subset_sizes_ = self.subsets_.sum(axis=1)
        self.best_run_ = first_lowest(self.rmsecv_, data.tolerance)
        return np.flatnonzero(self.subsets_[self.best_run_])


def _survivors(weights: Floats, ceiling: int, sorted_draws: Floats) -> Indices:
    """Which of the `ceiling` largest weights the uniform draws land on."""
    largest = np.sort(largest_first(weights)[:ceiling])
    edges = np.zeros(len(largest) + 1)
    weights[largest].cumsum(out=edges[1:])
    if not edges[-1]:
        return largest
    below = sorted_draws.searchsorted(edges / edges[-1])
    return largest[below[1:] > below[:-1]]
