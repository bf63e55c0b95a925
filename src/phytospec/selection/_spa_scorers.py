"""SPA's two scorers. Each gives the held-out RMSE of every prefix of every chain."""

import numpy as np

from phytospec.pls.engine import Floats, compiled
from phytospec.pls.folds import Folds
from phytospec.pls.gram import fit_grams
from phytospec.selection._base import Indices

COLLINEAR = 1e-20  # a band with less of its sum of squares left than this adds nothing
MAX_LEVERAGE = 1 - 1e-9  # past it, the other rows cannot predict this one
MODELS_PER_BLOCK = 64


def least_squares_errors(X: Floats, y: Floats, chains: Indices, folds: Folds | None) -> Floats:
    """Least squares with an intercept; without `folds`, leave-one-out."""
    bands = np.ascontiguousarray(X.T)
    if folds is None:
        every_row = np.ones((1, len(y)))
        squares = _least_squares_press(bands, y, chains, every_row, every_row, True)
        return np.sqrt(squares / len(y))
    squares = _least_squares_press(bands, y, chains, folds.train, folds.test, False)
    return np.sqrt(squares / folds.n_predictions)


def pls_errors(X: Floats, y: Floats, chains: Indices, folds: Folds, max_components: int) -> Floats:
    """PLS, with the best component count for each prefix."""
    n_folds, length = len(folds.train), chains.shape[1]
    columns = np.vstack([X.T, y])
    block = max(1, MODELS_PER_BLOCK // n_folds)
    squares = np.empty(chains.shape)
    for start in range(0, len(chains), block):
        some = chains[start : start + block]
        train, test = _cross_products(columns, some, folds.train, folds.test)
        for size in range(1, length + 1):
            coefficients = fit_grams(train, train[length], size, min(size, max_components))
            squares[start : start + block, size - 1] = _lowest_press(coefficients, test, n_folds)
    return np.sqrt(squares.clip(min=0) / folds.n_predictions)


@compiled
def _least_squares_press(
    bands: Floats, y: Floats, chains: Indices, train: Floats, test: Floats, leave_one_out: bool
) -> Floats:
    """Gram-Schmidt under each fold's weights: one factorisation scores all prefixes."""
    n_chains, length = chains.shape
    n = len(y)
    press = np.zeros((n_chains, length))
    basis, weighted = np.empty((length + 1, n)), np.empty((length + 1, n))
    residuals, leverages = np.empty(n), np.empty(n)
    for chain in range(n_chains):
        for fold in range(len(train)):
            for i in range(n):
                residuals[i], leverages[i] = y[i], 0.0
            for k in range(length + 1):  # the intercept comes first
                size = 0.0
                for i in range(n):
                    basis[k, i] = bands[chains[chain, k - 1], i] if k else 1.0
                    size += basis[k, i] * basis[k, i]
                for earlier in range(k):
                    overlap = 0.0
                    for i in range(n):
                        overlap += weighted[earlier, i] * basis[k, i]
                    for i in range(n):
                        basis[k, i] -= overlap * basis[earlier, i]
                norm, slope = 0.0, 0.0
                for i in range(n):
                    norm += train[fold, i] * basis[k, i] * basis[k, i]
                    slope += train[fold, i] * basis[k, i] * residuals[i]
                inverse = 1.0 / norm if norm > COLLINEAR * size else 0.0
                for i in range(n):
                    weighted[k, i] = inverse * train[fold, i] * basis[k, i]
                    residuals[i] -= inverse * slope * basis[k, i]
                total = 0.0
                if leave_one_out:
                    for i in range(n):
                        leverages[i] += weighted[k, i] * basis[k, i]
                        error = residuals[i] / (1.0 - leverages[i])
                        total += error * error if leverages[i] < MAX_LEVERAGE else np.inf
                else:
                    for i in range(n):
                        total += test[fold, i] * residuals[i] * residuals[i]
                if k:
                    press[chain, k - 1] += total
    return press


@compiled
def _cross_products(
    columns: Floats, chains: Indices, train: Floats, test: Floats
) -> tuple[Floats, Floats]:
    """[X y]'[X y] of training and of held-out rows, both about the training means.

    `columns` holds the bands and then y as rows. The last axis of the results runs over chains and,
    within a chain, over folds.
    """
    n_chains, length = chains.shape
    n_folds, n = train.shape
    size = length + 1
    products = np.empty((2, size, size, n_chains * n_folds))
    values, scaled, product = np.empty((size, n)), np.empty((size, n)), np.empty((size, size))
    for chain in range(n_chains):
        for fold in range(n_folds):
            for k in range(size):
                column = columns[chains[chain, k] if k < length else len(columns) - 1]
                total, mean, squares, spread = 0.0, 0.0, 0.0, 0.0
                for i in range(n):
                    total += train[fold, i]
                    mean += train[fold, i] * column[i]
                    squares += column[i] * column[i]
                mean /= total
                for i in range(n):
                    values[k, i] = column[i] - mean
                    spread += train[fold, i] * values[k, i] * values[k, i]
                if k < length and spread <= COLLINEAR * squares:  # constant in the training rows
                    values[k].fill(0.0)
            for side in range(2):
                weights = test[fold] if side else train[fold]
                for k in range(size):
                    for i in range(n):
                        scaled[k, i] = weights[i] * values[k, i]
                np.dot(scaled, values.T, product)
                for j in range(size):
                    for k in range(size):
                        products[side, j, k, chain * n_folds + fold] = product[j, k]
    return products[0], products[1]


@compiled
def _lowest_press(coefficients: Floats, test: Floats, n_folds: int) -> Floats:
    """Each chain's y'y - 2 b'X'y + b'X'Xb, summed over its folds, at the best component count."""
    n_components, size, n_models = coefficients.shape
    last = len(test) - 1
    lowest = np.full(n_models // n_folds, np.inf)
    press, inner = np.empty(n_models), np.empty(n_models)
    for a in range(n_components):
        for f in range(n_models):
            press[f] = test[last, last, f]
        for j in range(size):
            for f in range(n_models):
                inner[f] = 0.5 * test[j, j, f] * coefficients[a, j, f] - test[last, j, f]
            for k in range(j):
                for f in range(n_models):
                    inner[f] += test[j, k, f] * coefficients[a, k, f]
            for f in range(n_models):
                press[f] += 2.0 * coefficients[a, j, f] * inner[f]
        for chain in range(len(lowest)):
            total = 0.0
            for fold in range(n_folds):
                total += press[chain * n_folds + fold]
            lowest[chain] = min(lowest[chain], total)
    return lowest
