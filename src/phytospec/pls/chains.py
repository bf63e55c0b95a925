"""SPA's projections: a chain of bands from every start."""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.lanes import compiled

RESIDUAL_FLOOR = 1e-13  # of a band's own sum of squares; what X'X holds below this is rounding
LOW_BITS = 2**28 - 1  # leaves a float64 about seven digits


@compiled
def grow_chains(gram: Floats, length: int) -> Indices:
    """(n_bands, length) chains from X'X, padded with -1 where nothing independent is left.

    Projecting out a band is one step of a pivoted Cholesky factorisation, whatever the row count.
    """
    n_bands = len(gram)
    chains = np.full((n_bands, length), -1)
    factor = np.empty((length, n_bands))
    diagonal, residuals = np.empty(n_bands), np.empty(n_bands)
    for j in range(n_bands):
        diagonal[j] = gram[j, j]

    for start in range(n_bands):
        for j in range(n_bands):
            residuals[j] = diagonal[j]
        pivot = start
        for step in range(length):
            if residuals[pivot] <= RESIDUAL_FLOOR * diagonal[pivot]:
                break
            chains[start, step] = pivot
            if step == length - 1:
                break
            row = factor[step]
            for j in range(n_bands):
                row[j] = gram[pivot, j]
            for k in range(0, step - 3, 4):  # four at a time, to load and store `row` less often
                a, b, c, d = factor[k], factor[k + 1], factor[k + 2], factor[k + 3]
                wa, wb, wc, wd = a[pivot], b[pivot], c[pivot], d[pivot]
                for j in range(n_bands):
                    row[j] -= wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
            for k in range(step - step % 4, step):
                weight = factor[k, pivot]
                for j in range(n_bands):
                    row[j] -= weight * factor[k, j]

            # Positive floats sort as their bits do. With the low bits replaced by the reversed
            # index, one integer maximum finds the longest residual and gives ties to the first.
            scale = 1.0 / np.sqrt(residuals[pivot])
            residuals[pivot] = 0.0
            best = 0
            for j in range(n_bands):
                entry = row[j] * scale
                residual = residuals[j] - entry * entry
                row[j], residuals[j] = entry, residual
                bits: Any = np.float64(residual).view(np.int64) + LOW_BITS // 2
                best = max(best, (bits | LOW_BITS) - j)
            pivot = LOW_BITS - (best & LOW_BITS) if best else pivot
    return chains
