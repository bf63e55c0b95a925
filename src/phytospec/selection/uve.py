"""Uninformative variable elimination."""

from typing import Any

from sklearn.utils import check_random_state

from phytospec.arrays import Indices
from phytospec.pls.ties import exceeds
from phytospec.selection.base import Calibration, SupervisedSelector, passing_or_best
from phytospec.selection.resampling import NoiseTest, jackknife
from phytospec.settings import Count, Several, ZeroToOne


class UVE(SupervisedSelector):
    """Keep the bands whose coefficients are more stable under leave-one-out than added noise's.

    Centner et al., Anal. Chem. 68 (1996) 3851. If no band passes, the most stable one is kept.

    Parameters
    ----------
    max_components : int
        Every fit uses the component count of lowest RMSECV on all bands, up to this.
    cv : int, splitter, or list of (train, test) rows
    noise_quantile : float
        The cutoff among the noise bands: 1 is their maximum, 0.99 a common variant.
    max_draws : int
        With more rows (or groups) than this, they are left out in this many interleaved blocks.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_components_ : int
    stability_ : (n_bands,)
        |mean| / SD of each coefficient.
    cutoff_ : float
    """

    def __init__(
        self,
        max_components: Count = 10,
        cv: Any = 5,
        noise_quantile: ZeroToOne = 1.0,
        max_draws: Several = 500,
        random_state: Any = 0,
    ) -> None:
        self.max_components = max_components
        self.cv = cv
        self.noise_quantile = noise_quantile
        self.max_draws = max_draws
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        self.n_components_ = data.best_n_components(self.max_components)
        weights = jackknife(data, self.max_draws)
        self.stability_, self.cutoff_ = NoiseTest(data, self.n_components_, len(weights)).run(
            weights, self.noise_quantile, check_random_state(self.random_state)
        )
        return passing_or_best(exceeds(self.stability_, self.cutoff_), self.stability_)
