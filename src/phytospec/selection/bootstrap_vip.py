"""Selection by VIP scores that hold up under the bootstrap."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from phytospec.arrays import Indices
from phytospec.pls.problem import Problem, vip_scores
from phytospec.pls.ties import exceeds
from phytospec.selection.base import Calibration, SupervisedSelector, passing_or_best
from phytospec.selection.resampling import bootstraps
from phytospec.settings import Count, NotNegative, Several


class BootstrapVIP(SupervisedSelector):
    """Keep the bands whose mean VIP over bootstrap draws, less one SD, exceeds a threshold.

    Gosselin, Rodrigue and Duchesne, CILS 100 (2010) 12.

    Parameters
    ----------
    n_draws : int
    max_components : int
        Every draw uses the component count of lowest RMSECV on all bands, up to this.
    cv : int, splitter, or list of (train, test) rows
    threshold : float
        If no band passes, the nearest one is kept.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_components_ : int
    scores_, scores_sd_ : (n_bands,)
        The mean and SD of VIP over the draws.
    """

    def __init__(
        self,
        n_draws: Several = 500,
        max_components: Count = 10,
        cv: Any = 5,
        threshold: NotNegative = 1.0,
        random_state: Any = 0,
    ) -> None:
        self.n_draws = n_draws
        self.max_components = max_components
        self.cv = cv
        self.threshold = threshold
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        self.n_components_ = data.best_n_components(self.max_components)
        weights = bootstraps(data, self.n_draws, check_random_state(self.random_state))
        scores = np.empty((self.n_draws, data.X.shape[1]))
        for fits in Problem.of(data.X, data.y, self.n_components_, self.n_draws).fit(weights):
            # A component's NIPALS weights are X' times the residual that it starts from.
            residuals = fits.residuals[:, :-1] * weights[fits.models, None]
            directions = (residuals.reshape(-1, len(data.y)) @ data.X).reshape(
                *fits.explained.shape, -1
            )
            scores[fits.models] = vip_scores(directions, fits.explained)
        self.scores_, self.scores_sd_ = scores.mean(axis=0), scores.std(axis=0, ddof=1)
        lower = self.scores_ - self.scores_sd_
        return passing_or_best(exceeds(lower, self.threshold), lower.clip(min=0))
