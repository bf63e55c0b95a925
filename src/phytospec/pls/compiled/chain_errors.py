"""The held-out sum of squares of a model on each prefix of each chain of columns.

Eight chains are scored side by side, as lanes. `X` and `y` are centred, and `train` and `test` are
the folds' row weights.
"""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.gram import fit_gram, hold_out, row_start
from phytospec.pls.compiled.lanes import (
    WIDTH,
    above,
    compiled,
    dot,
    empty_lanes,
    inner_loop,
    load,
    spread,
    store,
    subtract,
)

COLLINEAR = 1e-20  # a band with less of its sum of squares left than this adds nothing
MAX_LEVERAGE = 1 - 1e-9  # past it, the other rows cannot predict this one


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
def least_squares_press(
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
def pls_press(
    X: Floats,
    y: Floats,
    chains: Indices,
    train: Floats,
    test: Floats,
    sizes: Indices,
    n_components: int,
) -> Floats:
    """(n_chains, n_sizes, n_components), of PLS on the prefixes of the given `sizes`."""
    n, (n_chains, length) = len(y), chains.shape
    press = np.empty((n_chains, len(sizes), n_components))
    sums = empty_lanes(len(sizes), n_components)
    grams = empty_lanes(3, row_start(length + 2))
    work = empty_lanes(2 * n_components + 2, length + 2)
    total, own, held_out = grams[0], grams[1], grams[2]
    packed, used = empty_lanes(length + 2, n), np.zeros(n)
    for first in range(0, n_chains, WIDTH):
        columns = _gather(X, y, chains, first)
        sums.fill(0.0)
        for fold in range(len(train)):
            is_new = fold == 0
            for i in range(n):
                is_new |= used[i] != train[fold, i] + test[fold, i]
                used[i] = train[fold, i] + test[fold, i]
            if is_new:  # most often, all folds use the same rows
                _cross_products(columns, used, packed, total)
            _cross_products(columns, test[fold], packed, held_out)
            for entry in range(len(total)):
                store(own, entry, load(total, entry))
            hold_out(own, held_out, length, work)
            for s in range(len(sizes)):
                fit_gram(own, held_out, length, sizes[s], work, sums[s])
        for lane in range(min(WIDTH, n_chains - first)):
            for s in range(len(sizes)):
                for a in range(n_components):
                    press[first + lane, s, a] = max(sums[s, a, lane], 0.0)
    return press


@inner_loop
def _cross_products(columns: Floats, weights: Floats, packed: Floats, out: Floats) -> None:
    """The weighted products of the columns and one of ones; `packed` takes the rows that count."""
    count = 0
    for i in range(len(weights)):
        if weights[i]:
            root = np.sqrt(weights[i])
            for k in range(len(columns)):
                store(packed[k], count, root * load(columns[k], i))
            store(packed[-1], count, spread(root))
            count += 1
    for j in range(len(packed)):
        for k in range(j + 1):
            store(out, row_start(j) + k, dot(packed[j], packed[k], count))
