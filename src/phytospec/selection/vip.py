"""Selection by variable importance in projection."""

from typing import Any

from phytospec.arrays import Indices
from phytospec.pls.compiled.engine import fit_once
from phytospec.pls.problem import vip_scores
from phytospec.pls.ties import exceeds
from phytospec.selection.base import Calibration, SupervisedSelector, passing_or_best
from phytospec.settings import Count, NotNegative


class VIP(SupervisedSelector):
    """Keep the bands whose VIP exceeds a threshold (Chong and Jun, CILS 78 (2005) 103).

    Parameters
    ----------
    max_components : int
        The model has the component count of lowest RMSECV, up to this.
    cv : int, splitter, or list of (train, test) rows
    threshold : float
        Squared scores average 1. If no band passes, the best one is kept.

    Attributes
    ----------
    n_components_ : int
    scores_ : (n_bands,)
    """

    def __init__(
        self, max_components: Count = 10, cv: Any = 5, threshold: NotNegative = 1.0
    ) -> None:
        self.max_components = max_components
        self.cv = cv
        self.threshold = threshold

    def _select(self, data: Calibration) -> Indices:
        self.n_components_ = data.best_n_components(self.max_components)
        _, directions, explained, _, _ = fit_once(data.X, data.y, self.n_components_)
        self.scores_ = vip_scores(directions, explained)
        return passing_or_best(exceeds(self.scores_, self.threshold), self.scores_)
