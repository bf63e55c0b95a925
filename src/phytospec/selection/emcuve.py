"""An ensemble of Monte Carlo uninformative variable eliminations."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from phytospec.arrays import Indices
from phytospec.pls.ties import exceeds
from phytospec.selection.base import Calibration, SupervisedSelector, passing_or_best
from phytospec.selection.resampling import NoiseTest, subsamples
from phytospec.settings import Count, Several, Share, ZeroToOne


class EMCUVE(SupervisedSelector):
    """Keep the bands that beat added noise in enough independent MC-UVE runs.

    Han et al., Anal. Chim. Acta 612 (2008) 121. If no band has the votes, the most stable is kept.

    Parameters
    ----------
    n_runs : int
    n_draws : int
        Draws in each run.
    max_components, cv, sample_share
        As in `MCUVE`.
    threshold : float
        The least share of runs that must choose a band.
    noise_quantile : float
        As in `UVE`.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_components_ : int
    votes_ : (n_bands,)
        The share of runs that chose each band.
    stability_ : (n_bands,)
        |mean| / SD of each coefficient, averaged over the runs.
    """

    def __init__(
        self,
        n_runs: Count = 10,
        n_draws: Several = 100,
        max_components: Count = 10,
        cv: Any = 5,
        sample_share: Share = 0.8,
        threshold: ZeroToOne = 0.5,
        noise_quantile: ZeroToOne = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.n_runs = n_runs
        self.n_draws = n_draws
        self.max_components = max_components
        self.cv = cv
        self.sample_share = sample_share
        self.threshold = threshold
        self.noise_quantile = noise_quantile
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        self.n_components_ = data.best_n_components(self.max_components)
        random = check_random_state(self.random_state)
        test = NoiseTest(data, self.n_components_, self.n_runs * self.n_draws)
        votes, total = np.zeros((2, data.X.shape[1]))
        for _ in range(self.n_runs):
            weights = subsamples(data, self.n_draws, self.sample_share, random)
            stability, cutoff = test.run(weights, self.noise_quantile, random)
            votes += exceeds(stability, cutoff)
            total += stability
        self.votes_, self.stability_ = votes / self.n_runs, total / self.n_runs
        return passing_or_best(self.votes_ >= self.threshold, self.stability_)
