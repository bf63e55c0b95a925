"""Monte Carlo uninformative variable elimination."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from phytospec.arrays import Indices
from phytospec.pls.ties import first_lowest, largest_first
from phytospec.selection.base import Calibration, SupervisedSelector
from phytospec.selection.resampling import stability, subsamples
from phytospec.selection.subsets import SubsetModels
from phytospec.settings import Count, Several, Share


class MCUVE(SupervisedSelector):
    """Rank bands by the stability of their coefficients, and keep the count of lowest RMSECV.

    Cai, Li and Shao, CILS 90 (2008) 188.

    Parameters
    ----------
    n_draws : int
    max_components : int
        Every draw uses the component count of lowest RMSECV on all bands, up to this.
    cv : int, splitter, or list of (train, test) rows
    sample_share : float
        The share of rows (or groups) in a draw, without replacement.
    n_sizes : int
        How many band counts to try, spaced geometrically from all bands to one.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_components_ : int
    stability_ : (n_bands,)
        |mean| / SD of each coefficient.
    subset_sizes_, rmsecv_ : (at most n_sizes,)
        The band counts tried, rising, and their errors.
    """

    def __init__(
        self,
        n_draws: Several = 1000,
        max_components: Count = 10,
        cv: Any = 5,
        sample_share: Share = 0.8,
        n_sizes: Several = 30,
        random_state: Any = 0,
    ) -> None:
        self.n_draws = n_draws
        self.max_components = max_components
        self.cv = cv
        self.sample_share = sample_share
        self.n_sizes = n_sizes
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        self.n_components_ = data.best_n_components(self.max_components)
        random = check_random_state(self.random_state)
        weights = subsamples(data, self.n_draws, self.sample_share, random)
        self.stability_ = stability(data.X, data.y, weights, self.n_components_)

        ranking = largest_first(self.stability_)
        sizes = np.geomspace(1, len(ranking), self.n_sizes)
        self.subset_sizes_ = np.unique(sizes.round().astype(np.intp))
        models = SubsetModels(data, self.max_components)
        subsets = [np.sort(ranking[:size]) for size in self.subset_sizes_]
        self.rmsecv_ = np.array([models.error(bands) for bands in subsets])
        return subsets[first_lowest(self.rmsecv_, data.tolerance)]
