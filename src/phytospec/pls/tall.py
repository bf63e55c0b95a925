"""Cross-validation from X'X, for many more rows than bands.

Each row enters one fold's cross-product, and a training set's is the sum of the other folds'
(Engstrøm and Jensen, doi:10.1002/cem.70008).
"""

import numpy as np

from phytospec.pls.engine import PRODUCT_FLOOR, fit_gram
from phytospec.pls.folds import Folds
from phytospec.pls.lanes import WIDTH, Floats

MIN_ROWS = 1000  # with fewer, the steps here cost more than they save


def gram_is_faster(n_samples: int, n_bands: int, n_components: int, folds: Folds) -> bool:
    n_folds = len(folds.train)
    passes = -(-n_folds // WIDTH) * n_components
    tall = n_samples >= max(MIN_ROWS, 2 * n_folds * n_bands)
    return tall and n_bands < 10 * passes and bool(folds.parts)


def gram_press(X: Floats, y: Floats, n_components: int, folds: Folds) -> Floats:
    """The summed squared error of held-out rows for 1, 2, ... components, of centred data."""
    n_folds, n_bands = len(folds.parts), X.shape[1]
    products = np.empty((n_folds, n_bands + 2, n_bands + 2))  # of [X y 1]
    for product, rows in zip(products, folds.parts, strict=True):
        block = np.column_stack([X[rows], y[rows], np.ones(len(rows))])
        product[:] = block.T @ block

    press = np.zeros(n_components)
    for first in range(0, n_folds, WIDTH):
        some = np.arange(first, first + WIDTH).clip(max=n_folds - 1)
        sums = np.tensordot(products, np.arange(n_folds)[:, None] != some, axes=(0, 0))
        means = sums[-1, :-1] / sums[-1, -1]
        gram = sums[:-1, :-1] - means * sums[:-1, -1:]
        # Centring leaves rounding error in a band that is constant in the training rows.
        varies = np.einsum("jjf->jf", gram) > 10 * PRODUCT_FLOOR * np.einsum("jjf->jf", sums)[:-1]
        gram *= varies & varies[:, None]
        coefficients = fit_gram(np.ascontiguousarray(gram), n_bands, n_components)
        for lane, product in enumerate(products[first : first + WIDTH]):
            # [X y 1] times these is the error of each row, so `product` sums its squares.
            slopes = np.column_stack([coefficients[:, :, lane], -np.ones(n_components)])
            terms = np.column_stack([slopes, -slopes @ means[:, lane]])
            press += np.einsum("aj,aj->a", terms @ product, terms)
    return press.clip(min=0)
