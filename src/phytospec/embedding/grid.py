"""The error of PLS on an embedding, over a grid of neighbour counts and dimensions."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar, check_X_y

from phytospec.arrays import Floats
from phytospec.embedding.geodesic import Manifold
from phytospec.embedding.isomap import Isomap
from phytospec.errors import InputError
from phytospec.pls.compiled.chain_errors import pls_press
from phytospec.pls.folds import Folds
from phytospec.pls.problem import centred
from phytospec.settings import check_settings
from phytospec.validation.splits import resolve_cv


def grid_rmsecv(
    embedder: Isomap,
    X: ArrayLike,
    y: ArrayLike,
    neighbours: Iterable[int],
    dimensions: Iterable[int],
    max_components: int,
    cv: Any,
    groups: ArrayLike | None = None,
    refit: bool = True,
) -> Floats:
    """Cross-validate PLS on the embedding for every neighbour count k and dimension q.

    Classes and distances are computed once for all k, and one decomposition serves all q.

    Parameters
    ----------
    embedder : Isomap or ImIsomap
        Left unfitted. Its own `n_neighbors` and `n_components` are not used.
    X : array-like of shape (n_samples, n_bands)
    y : array-like of shape (n_samples,)
    neighbours, dimensions : iterables of int
    max_components : int
    cv : int, splitter or list of (train, test) rows
    groups : array-like of shape (n_samples,), optional
        With groups, an integer `cv` means folds that keep each group whole.
    refit : bool
        If true, each fold embeds its training rows and places the held-out ones as new spectra.
        If false, all rows are embedded once, so the held-out spectra shape their own coordinates.

    Returns
    -------
    ndarray of shape (n_neighbours, n_dimensions, max_components)
        RMSECV in the unit of y. Component counts past q repeat the error at q.
    """
    spectra, target = check_X_y(X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
    neighbours, dimensions = _counts(neighbours, "neighbours"), _counts(dimensions, "dimensions")
    check_scalar(max_components, "max_components", Integral, min_val=1)
    check_settings(embedder)
    if refit:
        splits = resolve_cv(cv, spectra, target, groups)
    else:
        splits = [(np.arange(len(target)), np.arange(0))]

    squares = np.zeros((len(neighbours), len(dimensions), max_components))
    columns = np.arange(len(neighbours) * max(dimensions)).reshape(len(neighbours), -1)
    sizes, n_predictions = np.array(dimensions), 0.0
    for embedded, placed in splits:
        model = clone(embedder)
        edges = model._fit_edges(spectra[embedded])
        new_edges = model._edges(spectra[placed]) if len(placed) else None
        rows = np.concatenate([embedded, placed])
        pls_cv = [np.split(np.arange(len(rows)), [len(embedded)])] if refit else cv
        folds = Folds.from_cv(pls_cv, spectra[rows], target[rows], groups)
        coordinates = np.empty((len(rows), *columns.shape))
        for i, n_neighbors in enumerate(neighbours):
            manifold = Manifold.fit(edges, n_neighbors, max(dimensions))
            coordinates[: len(embedded), i] = manifold.coordinates
            if new_edges:
                coordinates[len(embedded) :, i] = manifold.place(new_edges)
        table, response = coordinates.reshape(len(rows), -1), centred(target[rows])
        squares += pls_press(
            table, response, columns, folds.train, folds.test, sizes, int(max_components)
        )
        n_predictions += folds.n_predictions
    return np.sqrt(squares / n_predictions)


def _counts(values: Iterable[int], name: str) -> list[int]:
    counts = [int(check_scalar(value, name, Integral, min_val=1)) for value in values]
    if not counts:
        raise InputError(f"{name}: the grid needs at least one value")
    return counts
