"""Cross-validation from X'X, for many more rows than bands.

Each row enters one fold's cross-product, and a training set's is the sum of the other folds'
(Engstrøm and Jensen, doi:10.1002/cem.70008). Subsets of bands then cost nothing per row.
"""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.engine import PRODUCT_FLOOR, fit_gram
from phytospec.pls.folds import Folds
from phytospec.pls.lanes import WIDTH, above, compiled, empty_lanes, load, spread, store
from phytospec.pls.products import CHUNK, add_products

MIN_ROWS = 1000  # with fewer, the steps here cost more than they save


def is_tall(X: Floats, folds: Folds) -> bool:
    """Whether the folds divide the rows, and their cross-products are much smaller than `X`."""
    return len(X) >= max(MIN_ROWS, 2 * len(folds.train) * X.shape[1]) and bool(folds.parts)


class FoldProducts:
    """[X y 1]'[X y 1] of each fold's rows, for centred data that `is_tall`."""

    def __init__(self, X: Floats, y: Floats, folds: Folds) -> None:
        self.n_samples = len(y)
        X = np.ascontiguousarray(X)
        self.products = np.zeros((len(folds.parts), X.shape[1] + 2, X.shape[1] + 2))
        for product, rows in zip(self.products, folds.parts, strict=True):
            for start in range(0, len(rows), CHUNK):
                add_products(_transposed(X, y, rows[start : start + CHUNK]), 1.0, product)
            product += np.tril(product, -1).T

    def fit(self, bands: Indices | slice, n_components: int) -> tuple[Floats, Floats]:
        """RMSECV for 1, 2, ... components, and the last coefficients of a fit to all rows."""
        size = self.products.shape[1]
        columns = np.append(np.arange(size - 2)[bands], [size - 2, size - 1])
        n_folds, press = len(self.products), np.zeros(n_components)
        for first in range(0, n_folds + 1, WIDTH):  # lanes past the last fold leave nothing out
            trains_on = np.arange(n_folds)[:, None] != np.arange(first, first + WIDTH)
            means, gram = _training_gram(self.products, columns, trains_on.astype(np.float64))
            coefficients = fit_gram(gram, len(columns) - 2, n_components)
            # [X y 1] times these is the error of each row, so a fold's products sum its squares.
            terms = np.zeros((WIDTH, n_components, size))
            terms[:, :, columns[:-2]] = coefficients.transpose(2, 0, 1)
            terms[:, :, -2] = -1.0
            terms[:, :, -1] = means[-1, :, None] - np.einsum("ajf,jf->fa", coefficients, means[:-1])
            terms = terms[: n_folds - first]
            press += np.einsum("faj,faj->a", terms @ self.products[first : first + WIDTH], terms)
        return np.sqrt(press.clip(min=0) / self.n_samples), coefficients[-1, :, -1]


@compiled
def _transposed(X: Floats, y: Floats, rows: Indices) -> Floats:
    """[X y 1]' of these rows."""
    n_bands = X.shape[1]
    out = np.empty((n_bands + 2, len(rows)))
    for j in range(n_bands):
        for i in range(len(rows)):
            out[j, i] = X[np.uintp(rows[i]), j]
    for i in range(len(rows)):
        out[n_bands, i], out[n_bands + 1, i] = y[rows[i]], 1.0
    return out


@compiled
def _training_gram(products: Floats, columns: Indices, trains_on: Floats) -> tuple[Floats, Floats]:
    """As lanes, the means of [X y] over the folds trained on, and its products about them."""
    size = len(columns) - 1
    gram, work = empty_lanes(size, size), empty_lanes(2, size)
    means, varies = work[0], work[1]
    one = columns[size]
    count = _sum_over_folds(products, one, one, trains_on)
    for j in range(size):
        mean = _sum_over_folds(products, one, columns[j], trains_on) / count
        squares = _sum_over_folds(products, columns[j], columns[j], trains_on)
        store(means, j, mean)
        # Centring leaves rounding error in a band that is constant in the training rows.
        store(varies, j, above(squares - count * mean * mean, 10 * PRODUCT_FLOOR * squares))
        for k in range(j + 1):
            total = _sum_over_folds(products, columns[j], columns[k], trains_on)
            entry = (total - count * mean * load(means, k)) * load(varies, j) * load(varies, k)
            store(gram[j], k, entry)
            store(gram[k], j, entry)
    return means, gram


@compiled
def _sum_over_folds(products: Floats, j: int, k: int, trains_on: Floats) -> Any:
    total = spread(0.0)
    for fold in range(len(products)):
        total += products[fold, j, k] * load(trains_on, fold)
    return total
