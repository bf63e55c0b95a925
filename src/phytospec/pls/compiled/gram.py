"""PLS from X'X, at no cost per row (Dayal and MacGregor, J. Chemom. 11 (1997) 73).

A training set's cross-products are those of all rows less those held out (Engstrøm and Jensen,
doi:10.1002/cem.70008). As lanes, the products of [X y 1] are a lower triangle packed row after
row, so those of the leading bands come first.
"""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.engine import PRODUCT_FLOOR
from phytospec.pls.compiled.lanes import (
    WIDTH,
    above,
    compiled,
    dot,
    empty_lanes,
    inner_loop,
    load,
    smaller,
    spread,
    store,
    subtract,
)


@compiled
def score_folds(
    products: Floats, n_folds: int, bands: Indices, n_components: int
) -> tuple[Floats, Floats, float]:
    """Fit a model to rising `bands` for each of the `products` of [X y 1], without its rows.

    The first `n_folds` have every row once, and are the ones that are scored.

    Returns
    -------
    press, coefficients
        As in `score_weighted`.
    weakest : float
        The least share that any component has of the sum of squares in `products`.
    """
    m, n_models = len(bands), len(products)
    columns, totals = np.empty(m + 2, np.uintp), np.empty(m + 2)
    for j in range(m + 2):
        columns[j] = bands[j] if j < m else products.shape[1] - 2 + j - m
    grams, work = empty_lanes(2, row_start(m + 2)), empty_lanes(2 * n_components + 2, m + 2)
    train, held_out = grams[0], grams[1]
    errors = empty_lanes(1, n_components + 1)[0]
    press, coefficients, weakest = np.zeros(n_components), np.empty(m), 1.0
    for first in range(0, n_models, WIDTH):
        n_lanes = min(WIDTH, n_models - first)
        for j in range(m + 2):
            start = row_start(j)
            for k in range(j + 1):
                store(held_out, start + k, spread(0.0))
                totals[k] = 0.0
            for model in range(n_models):
                row, lane, is_fold = products[model, columns[j]], model - first, model < n_folds
                if 0 <= lane < WIDTH:
                    for k in range(j + 1):
                        held_out[np.uintp(start + k), lane] = row[columns[k]]
                for k in range(j + 1 if is_fold else 0):
                    totals[k] += row[columns[k]]
            for k in range(j + 1):
                store(train, start + k, spread(totals[k]))
        size = _trace(train, m) + 1e-300
        hold_out(train, held_out, m, work)
        errors.fill(0.0)
        weakness = fit_gram(train, held_out, m, m, work, errors[:-1])
        store(errors, n_components, weakness * _trace(train, m) / size)
        for lane in range(n_lanes):
            weakest = min(weakest, errors[n_components, lane])
            for a in range(n_components if first + lane < n_folds else 0):
                press[a] += max(errors[a, lane], 0.0)
        for j in range(m):
            coefficients[j] = work[0, j, n_lanes - 1]
    return press, coefficients, weakest


@inner_loop
def row_start(row: int) -> int:
    """Where a row of a packed triangle starts, which is the size of the triangle before it."""
    return row * (row + 1) >> 1


@inner_loop
def hold_out(train: Floats, held_out: Floats, n_bands: int, work: Floats) -> None:
    """Take `held_out` from `train`, which has all rows, and centre both on the rows left."""
    ones, means, varies = row_start(n_bands + 1), work[0], work[1]
    n_held_out = load(held_out, ones + n_bands + 1)
    count = load(train, ones + n_bands + 1) - n_held_out
    inverse = 1.0 / (count + above(0.5, count))
    for j in range(n_bands + 1):
        start, held_sum = row_start(j), load(held_out, ones + j)
        train_sum, squares = load(train, ones + j) - held_sum, load(train, start + j)
        mean = inverse * train_sum
        # Subtracting leaves rounding error in a band that is constant in the training rows.
        left = squares - load(held_out, start + j) - train_sum * mean
        kept, excess = above(left, 10 * PRODUCT_FLOOR * squares), held_sum - n_held_out * mean
        store(means, j, mean)
        store(varies, j, kept)
        for k in range(j + 1):
            held, other = load(held_out, start + k), load(means, k)
            entry = load(train, start + k) - held - train_sum * other
            store(train, start + k, entry * kept * load(varies, k))
            store(held_out, start + k, held - mean * load(held_out, ones + k) - excess * other)


@inner_loop
def fit_gram(
    train: Floats, held_out: Floats, n_bands: int, m: int, work: Floats, press: Floats
) -> Any:
    """Fit eight models to their first `m` bands, and add to the `press` of each component count.

    `work` is (2 n_components + 2, m or more, WIDTH), and its first entry gets the coefficients.
    Returns the weakest component's share of X's sum of squares.
    """
    coefficients, covariances = work[0], work[1]  # the second is X' times the current residual
    target = row_start(n_bands)
    size, zero = _trace(train, m), spread(0.0)
    for j in range(m):
        store(coefficients, j, zero)
        store(covariances, j, load(train, target + j))
    noise = PRODUCT_FLOOR**2 * size * load(train, target + n_bands)

    alive = weakest = spread(1.0)
    error = zero
    for a in range(min(len(press), m)):
        rotation, loading = work[2 * a + 2], work[2 * a + 3]
        for j in range(m):
            store(rotation, j, load(covariances, j))
        alive *= above(dot(rotation, rotation, m), noise)
        for earlier in range(a, 0, -1):
            subtract(rotation, dot(work[2 * earlier + 1], rotation, m), work[2 * earlier], m)
        _multiply_packed(train, rotation, loading, m)

        score_norm = dot(rotation, loading, m)
        share = score_norm / (size * dot(rotation, rotation, m) + (1.0 - alive))
        weakest = smaller(share + (1.0 - alive), weakest)
        alive *= above(share, PRODUCT_FLOOR)
        inverse = alive / (alive * score_norm + (1.0 - alive))
        step = inverse * dot(rotation, covariances, m)
        for j in range(m):
            store(coefficients, j, load(coefficients, j) + step * load(rotation, j))
            store(covariances, j, load(covariances, j) - step * load(loading, j))
            store(loading, j, inverse * load(loading, j))
        error = _squared_error(held_out, target, coefficients, m) + load(held_out, target + n_bands)
        store(press, a, load(press, a) + error)
    for a in range(m, len(press)):
        store(press, a, load(press, a) + error)
    return weakest


@inner_loop
def _trace(gram: Floats, m: int) -> Any:
    total = spread(0.0)
    for j in range(m):
        total += load(gram, row_start(j) + j)
    return total


@inner_loop
def _multiply_packed(matrix: Floats, vector: Floats, out: Floats, m: int) -> None:
    """out = matrix @ vector, three rows at a time, using each entry twice."""
    for i in range(m % 3):
        total = spread(0.0)
        for j in range(m % 3):
            total += load(matrix, row_start(max(i, j)) + min(i, j)) * load(vector, j)
        store(out, i, total)
    for i in range(m % 3, m, 3):
        r0, r1, r2 = row_start(i), row_start(i + 1), row_start(i + 2)
        v0, v1, v2 = load(vector, i), load(vector, i + 1), load(vector, i + 2)
        a, b, c = load(matrix, r1 + i), load(matrix, r2 + i), load(matrix, r2 + i + 1)
        s0 = load(matrix, r0 + i) * v0 + a * v1 + b * v2
        s1 = a * v0 + load(matrix, r1 + i + 1) * v1 + c * v2
        s2 = b * v0 + c * v1 + load(matrix, r2 + i + 2) * v2
        for j in range(i):
            a, b, c = load(matrix, r0 + j), load(matrix, r1 + j), load(matrix, r2 + j)
            v = load(vector, j)
            s0, s1, s2 = s0 + a * v, s1 + b * v, s2 + c * v
            store(out, j, load(out, j) + a * v0 + b * v1 + c * v2)
        store(out, i, s0)
        store(out, i + 1, s1)
        store(out, i + 2, s2)


@inner_loop
def _squared_error(gram: Floats, target: int, slopes: Floats, m: int) -> Any:
    """b'X'Xb - 2 b'X'y, where X'y starts at `target`; two rows of X'X at a time."""
    total = spread(0.0)
    if m % 2:
        total = load(slopes, 0) * (0.5 * load(gram, 0) * load(slopes, 0) - load(gram, target))
    for i in range(m % 2, m, 2):
        r0, r1, b0, b1 = row_start(i), row_start(i + 1), load(slopes, i), load(slopes, i + 1)
        s0 = 0.5 * load(gram, r0 + i) * b0 - load(gram, target + i)
        s1 = 0.5 * load(gram, r1 + i + 1) * b1 - load(gram, target + i + 1)
        s1 += load(gram, r1 + i) * b0
        for j in range(i):
            slope = load(slopes, j)
            s0, s1 = s0 + load(gram, r0 + j) * slope, s1 + load(gram, r1 + j) * slope
        total += s0 * b0 + s1 * b1
    return 2.0 * total
