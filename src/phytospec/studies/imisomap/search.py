"""An embedding at the neighbour count and dimension that serve PLS best."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone

from phytospec.arrays import Floats
from phytospec.embedding import Isomap, grid_rmsecv
from phytospec.pls.ties import error_tolerance, first_lowest
from phytospec.validation.splits import resolve_cv


class IsomapSearch(TransformerMixin, BaseEstimator):
    """Try each embedder at every (k, q) that the rows allow, and keep that of lowest RMSECV.

    Parameters
    ----------
    embed_once : bool
        Let the held-out spectra of each split shape their own coordinates, as the paper does.

    Attributes
    ----------
    embedder_ : Isomap
    neighbours_, dimensions_ : list of int
    rmsecv_ : (n_neighbours, n_dimensions)
        The winning embedder's error for each pair, at its best component count.
    """

    def __init__(
        self,
        embedders: Sequence[Isomap],
        neighbours: Sequence[int],
        dimensions: Sequence[int],
        max_components: int = 10,
        cv: Any = 5,
        embed_once: bool = False,
    ) -> None:
        self.embedders = embedders
        self.neighbours = neighbours
        self.dimensions = dimensions
        self.max_components = max_components
        self.cv = cv
        self.embed_once = embed_once

    def fit(self, X: Floats, y: Floats) -> Self:
        splits = resolve_cv(self.cv, X, y)
        most = min(len(train) for train, _ in splits) - 1
        k, q = (sorted({min(n, most) for n in grid}) for grid in (self.neighbours, self.dimensions))
        grid = (X, y, k, q, self.max_components, splits)
        errors = np.stack(
            [
                grid_rmsecv(one, *grid, refit=not self.embed_once).min(axis=2)
                for one in self.embedders
            ]
        )
        lowest = first_lowest(errors.ravel(), error_tolerance(y))
        best, row, column = np.unravel_index(lowest, errors.shape)
        self.neighbours_, self.dimensions_, self.rmsecv_ = k, q, errors[best]
        self.embedder_ = clone(self.embedders[int(best)])
        self.embedder_.set_params(n_neighbors=k[row], n_components=q[column]).fit(X)
        return self

    def fit_transform(self, X: Floats, y: Floats) -> Floats:
        return self.fit(X, y).embedder_.embedding_

    def transform(self, X: Floats) -> Floats:
        return self.embedder_.transform(X)
