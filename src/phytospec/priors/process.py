"""A Gaussian process over a library: what its campaigns share, and what is left in doubt.

A sample's score is ``f(x) + g(x) + noise``, where all campaigns share f and each has its own g.
See Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), chapters 2 and 5.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from phytospec.arrays import Floats
from phytospec.prediction.carried import Carried, Embedding
from phytospec.prediction.predictor import in_blocks, matern
from phytospec.priors.library import ONE_CAMPAIGN, Grain, Library
from phytospec.priors.metric import spread_of

# Variances of scores: f's linear part beside a Matérn part of 1, and g's parts.
_LINEAR, _OWN_SHAPE, _OWN_OFFSET = 0.7, 0.15, 1.0
# A new campaign's own Matérn part, beside the doubt that remains about f.
_NEW_CURVE = 0.05


def kernel(points: Floats, others: Floats, grain: Grain) -> Floats:
    """The covariance of f before any sample is seen."""
    return _LINEAR * points @ others.T + matern(points, others, grain.squared_length) + 1


def uninformed(features: Floats) -> Floats:
    """The covariance of f among (n_samples, n_features) samples, without any library."""
    points = (features - features.mean(axis=0)) / spread_of(features) / features.shape[1] ** 0.5
    return kernel(points, points, ONE_CAMPAIGN)


@dataclass(frozen=True, eq=False)
class Process:
    """The process, given a library.

    Attributes
    ----------
    anchors : (n_samples, n_dimensions)
        The library's points in the embedding.
    root : (n_samples, n_samples)
        The lower Cholesky factor of the scores' covariance.
    dual : (n_samples,)
    """

    library: Library
    embedding: Embedding
    anchors: Floats
    root: Floats
    dual: Floats

    @classmethod
    def fit(cls, library: Library, embedding: Embedding, anchors: Floats) -> Self:
        covariance = in_blocks(lambda points: kernel(points, anchors, library.grain), anchors)
        campaigns = np.unique(library.campaigns)
        for campaign in campaigns if len(campaigns) > 1 else ():
            rows = np.flatnonzero(library.campaigns == campaign)
            own, shared = anchors[rows], covariance[np.ix_(rows, rows)]
            shape = shared - 1 + (1 - _LINEAR) * own @ own.T
            covariance[np.ix_(rows, rows)] += _OWN_SHAPE * shape + _OWN_OFFSET
        covariance[np.diag_indices_from(covariance)] += library.grain.noise
        root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        dual = cho_solve((root, True), library.scores, check_finite=False)
        return cls(library, embedding, anchors, root, dual)

    def scores(self, points: Floats) -> Floats:
        return in_blocks(lambda some: self._kernel(some, self.anchors) @ self.dual, points)

    def covariance(self, points: Floats) -> Floats:
        """How a new campaign's scores at (n_samples, n_dimensions) points vary around `scores`."""
        known = self._whiten(self._kernel(self.anchors, points))
        own = _NEW_CURVE * matern(points, points, self.library.grain.squared_length)
        return self._kernel(points, points) + own - known.T @ known

    def errors_without(self, campaign: int) -> Floats:
        """The errors in a campaign's scores when it is predicted from the other campaigns."""
        rows = np.flatnonzero(self.library.campaigns == campaign)
        # Columns of a lower triangular inverse are zero above the diagonal.
        first = rows[0]
        picks = (np.arange(first, len(self.dual))[:, None] == rows).astype(float)
        columns = solve_triangular(self.root[first:, first:], picks, lower=True, check_finite=False)
        return np.linalg.solve(columns.T @ columns, self.dual[rows])

    def carry(
        self, points: Floats, weights: Floats, usual: float, offset: float, slope: float
    ) -> Carried:
        """As plain arrays, with the corrections ``covariance(x, points) @ weights``."""
        whitened = self._whiten(self._kernel(self.anchors, points) @ weights)
        explained = solve_triangular(self.root.T, whitened, check_finite=False)
        old, new = np.column_stack([self.dual, -explained]), np.pad(weights, [(0, 0), (1, 0)])
        return Carried(
            embedding=self.embedding,
            link=self.library.link,
            squared_length=self.library.grain.squared_length,
            anchors=np.vstack([self.anchors, points]),
            coef=_LINEAR * (self.anchors.T @ old + points.T @ new),
            dual=np.vstack([old, (1 + _NEW_CURVE) * new]),
            intercept=old.sum(axis=0) + new.sum(axis=0),
            usual=usual,
            offset=offset,
            slope=slope,
        )

    def _kernel(self, points: Floats, others: Floats) -> Floats:
        return kernel(points, others, self.library.grain)

    def _whiten(self, columns: Floats) -> Floats:
        return solve_triangular(self.root, columns, lower=True, check_finite=False)
