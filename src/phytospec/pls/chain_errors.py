"""SPA's two scorers. Each gives the held-out RMSE of every prefix of every chain.

Eight chains are scored side by side, as the engine's lanes.
"""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.engine import fit_gram
from phytospec.pls.folds import Folds
from phytospec.pls.lanes import (
    WIDTH,
    above,
    compiled,
    dot,
    empty_lanes,
    load,
    spread,
    store,
    subtract,
)

COLLINEAR = 1e-20  # a band with less of its sum of squares left than this adds nothing
MAX_LEVERAGE = 1 - 1e-9  # past it, the other rows cannot predict this one


def least_squares_errors(X: Floats, y: Floats, chains: Indices, folds: Folds | None) -> Floats:
    """Least squares with an intercept; without `folds`, leave-one-out."""
    every_row = np.ones((1, len(y)))
    used = folds or Folds(every_row, every_row, len(y))
    press = _least_squares_press(X, y, chains, used.train, used.test, folds is None)
    return np.sqrt(press / used.n_predictions)


def pls_errors(X: Floats, y: Floats, chains: Indices, folds: Folds, max_components: int) -> Floats:
    """PLS, with the best component count for each prefix."""
    press = _pls_press(X, y, chains, folds.train, folds.test, min(max_components, chains.shape[1]))
    return np.sqrt(press.clip(min=0) / folds.n_predictions)


@compiled
def _gather(X: Floats, y: Floats, chains: Indices, first: int) -> Floats:
    """The bands of eight chains from `first` on, and then y: (length + 1, n, WIDTH)."""
    length = chains.shape[1]
    columns = empty_lanes(length + 1, len(y))
    for i in range(len(y)):
        for lane in range(WIDTH):
            chain = min(first + lane, len(chains) - 1)
            for k in range(length):
                columns[k, i, lane] = X[i, np.uintp(chains[chain, k])]
            columns[length, i, lane] = y[i]
    return columns


@compiled
def _least_squares_press(
    X: Floats, y: Floats, chains: Indices, train: Floats, test: Floats, leave_one_out: bool
) -> Floats:
    """Gram-Schmidt under each fold's weights: one factorisation scores all prefixes."""
    n, (n_chains, length) = len(y), chains.shape
    press = np.zeros((n_chains, length))
    basis, projectors = empty_lanes(length + 1, n), empty_lanes(length + 1, n)
    work = empty_lanes(3, n)
    residuals, leverages, sums = work[0], work[1], work[2]
    for first in range(0, n_chains, WIDTH):
        columns = _gather(X, y, chains, first)
        for fold in range(len(train)):
            for i in range(n):
                store(residuals, i, spread(y[i]))
                store(leverages, i, spread(0.0))
            for k in range(length + 1):  # the intercept comes first
                axis, projector, column = basis[k], projectors[k], columns[k - 1]
                for i in range(n):
                    store(axis, i, load(column, i) if k else spread(1.0))
                size = dot(axis, axis, n)
                for earlier in range(k):
                    subtract(axis, dot(projectors[earlier], axis, n), basis[earlier], n)
                for i in range(n):
                    store(projector, i, train[fold, i] * load(axis, i))
                norm = dot(projector, axis, n)
                independent = above(norm, COLLINEAR * size)
                inverse = independent / (norm + (1.0 - independent))
                subtract(residuals, inverse * dot(projector, residuals, n), axis, n)

                total = unpredictable = spread(0.0)
                for i in range(n):
                    store(projector, i, inverse * load(projector, i))
                    error = load(residuals, i)
                    if leave_one_out:
                        leverage = load(leverages, i) + load(projector, i) * load(axis, i)
                        store(leverages, i, leverage)
                        unpredictable += above(leverage, MAX_LEVERAGE)
                        error /= 1.0 - leverage
                    total += test[fold, i] * error * error
                store(sums, 0, total)
                store(sums, 1, unpredictable)
                for lane in range(min(WIDTH, n_chains - first) if k else 0):
                    press[first + lane, k - 1] += np.inf if sums[1, lane] else sums[0, lane]
    return press


@compiled
def _pls_press(
    X: Floats, y: Floats, chains: Indices, train: Floats, test: Floats, max_components: int
) -> Floats:
    n_chains, length = chains.shape
    lowest = np.full((n_chains, length), np.inf)
    press = empty_lanes(length, max_components)
    for first in range(0, n_chains, WIDTH):
        columns = _gather(X, y, chains, first)
        press.fill(0.0)
        for fold in range(len(train)):
            _centre_on(columns, train[fold])
            gram, held_out = _gram(columns, train[fold]), _gram(columns, test[fold])
            for last in range(length):
                size = last + 1
                coefficients = fit_gram(gram, size, min(size, max_components))
                for a in range(len(coefficients)):  # y'y - 2 b'X'y + b'X'Xb on the held-out rows
                    slopes = coefficients[a]
                    total = load(held_out[length], length) - 2.0 * dot(
                        held_out[length], slopes, size
                    )
                    for j in range(size):
                        slope, row = load(slopes, j), held_out[j]
                        total += slope * (slope * load(row, j) + 2.0 * dot(row, slopes, j))
                    store(press[last], a, load(press[last], a) + total)
        for lane in range(min(WIDTH, n_chains - first)):
            for last in range(length):
                for a in range(min(last + 1, max_components)):
                    lowest[first + lane, last] = min(
                        lowest[first + lane, last], press[last, a, lane]
                    )
    return lowest


@compiled
def _centre_on(columns: Floats, weights: Floats) -> None:
    """Subtract the weighted means. A band that is constant in those rows becomes exactly zero."""
    anchor, total = weights.argmax(), weights.sum()
    for k in range(len(columns)):
        column = columns[k]
        origin, shift = load(column, anchor), spread(0.0)
        for i in range(len(weights)):
            shift += weights[i] * (load(column, i) - origin)
        mean = origin + shift / total
        for i in range(len(weights)):
            store(column, i, load(column, i) - mean)


@compiled
def _gram(columns: Floats, weights: Floats) -> Floats:
    """The weighted products of all pairs of columns, skipping rows of weight zero."""
    size = len(columns)
    gram, packed = empty_lanes(size, size), empty_lanes(size, len(weights))
    count = 0
    for i in range(len(weights)):
        if weights[i]:
            for k in range(size):
                store(packed[k], count, np.sqrt(weights[i]) * load(columns[k], i))
            count += 1
    for j in range(size):
        for k in range(j + 1):
            product = dot(packed[j], packed[k], count)
            store(gram[j], k, product)
            store(gram[k], j, product)
    return gram
