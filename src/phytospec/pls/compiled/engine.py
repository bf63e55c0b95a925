"""The compiled PLS loops: every fold or resample and every component count in one pass.

A model is a weight for each row: 0 or 1 for a fold, a count for a bootstrap draw. Scores are formed
for all rows but centred and orthogonalised under those weights, so the rows of weight zero receive
that model's predictions and no row is ever copied. Eight models run side by side (see `lanes`).

They work on the spectra or their kernel XX' (Rännar et al., J. Chemom. 8 (1994) 111).
"""

from typing import Any

import numpy as np

from phytospec.arrays import Floats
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
    to_lanes,
)
from phytospec.pls.compiled.products import multiply_symmetric, multiply_twice

# Relative sizes below which a vector is rounding error, and its model has no more components.
TARGET_FLOOR = 1e-14
PRODUCT_FLOOR = 2e-14
SINGULAR_VALUE_FLOOR = 1e-11
NO_KERNEL: Any = np.False_  # for a plain False, numba would compile the callee once more


@compiled
def fit_weighted(
    matrix: Floats, is_kernel: bool, y: Floats, weights: Floats, n_components: int
) -> tuple[Floats, Floats, Floats]:
    """Fit one PLS model for each row of `weights`.

    Parameters
    ----------
    matrix : (n, p) spectra or, if `is_kernel`, the lower triangle of XX'; centred on all rows.
    y : (n,) target, centred on all rows.
    weights : (n_models, n)

    Returns
    -------
    residuals : (n_models, n_components + 1, n), of every row, from no component upward.
    coefficients : (n_models, n_components, m), for the m columns of `matrix`.
    explained : (n_models, n_components), each component's sum of squares of y; 0 past the rank.
    """
    n_models, n = weights.shape
    residuals = np.empty((n_models, n_components + 1, n))
    coefficients = np.empty((n_models, n_components, matrix.shape[1]))
    explained = np.empty((n_models, 1, n_components))
    lanes = empty_lanes(n_components, matrix.shape[1])
    size, all_bands = _total_squares(matrix, is_kernel), np.empty((0, WIDTH))
    for first in range(0, n_models, WIDTH):
        fits = _fit_rows(
            matrix, is_kernel, size, y, weights[first : first + WIDTH], n_components, all_bands
        )
        for a in range(n_components):
            _combine(fits[1][: a + 1], fits[2][a + 1], lanes[a])
        _from_lanes(fits[0], residuals, first)
        _from_lanes(lanes, coefficients, first)
        _from_lanes(fits[3], explained, first)
    return residuals, coefficients, explained[:, 0]


@compiled
def fit_once(X: Floats, y: Floats, n_components: int) -> tuple[Floats, ...]:
    """Fit one model to all rows of centred data, and keep its parts.

    Returns
    -------
    coefficients : (m,)
    directions : (n_components, m), X' times the residual that each component starts from.
    explained : (n_components,), as in `fit_weighted`.
    scores : (n_components, n), which are `mixing @ directions @ X.T`.
    mixing : (n_components, n_components)
    """
    _, directions, amounts, explained, scores, mixing = _fit_rows(
        X,
        NO_KERNEL,
        _total_squares(X, NO_KERNEL),
        y,
        np.ones((1, len(y))),
        n_components,
        np.empty((0, WIDTH)),
    )
    coefficients = empty_lanes(1, X.shape[1])[0]
    _combine(directions, amounts[n_components], coefficients)
    return (
        coefficients[:, 0],
        directions[:, :, 0],
        explained[0, :, 0],
        scores[:, :, 0],
        mixing[:, :, 0],
    )


@compiled
def score_weighted(
    matrix: Floats, is_kernel: bool, y: Floats, weights: Floats, held_out: Floats, n_components: int
) -> tuple[Floats, Floats]:
    """As `fit_weighted`, but keep only what cross-validation needs.

    Returns
    -------
    press : (n_components,), the squared residuals of all models, weighted by `held_out`.
    coefficients : (m,), of the last model with all components.
    """
    n_models, n = weights.shape
    press, last_model = np.zeros(n_components), np.empty(matrix.shape[1])
    size, all_bands = _total_squares(matrix, is_kernel), np.empty((0, WIDTH))
    for first in range(0, n_models, WIDTH):
        residuals, directions, amounts, _, _, _ = _fit_rows(
            matrix, is_kernel, size, y, weights[first : first + WIDTH], n_components, all_bands
        )
        test, n_lanes = to_lanes(held_out, first), min(WIDTH, n_models - first)
        scratch = residuals[0]
        for a in range(n_components):
            errors = residuals[a + 1]
            for i in range(n):
                store(scratch, i, load(test, i) * load(errors, i))
            store(scratch, 0, dot(scratch, errors, n))
            for lane in range(n_lanes):
                press[a] += scratch[0, lane]
        if first + WIDTH >= n_models:
            coefficients = empty_lanes(1, len(last_model))[0]
            _combine(directions, amounts[n_components], coefficients)
            for j in range(len(last_model)):
                last_model[j] = coefficients[j, n_lanes - 1]
    return press, last_model


@compiled
def score_subsets(
    X: Floats, y: Floats, weights: Floats, held_out: Floats, subsets: Floats, n_components: int
) -> Floats:
    """The `press` of `score_weighted` for each row of `subsets`, which is 1 at the bands to use.

    Folds of different subsets share the lanes, so none is idle and no band is copied.
    """
    n_folds, n_models = len(weights), len(weights) * len(subsets)
    press, squares = np.zeros((len(subsets), n_components)), np.zeros((1, X.shape[1]))
    for i in range(len(X)):
        for j in range(X.shape[1]):
            squares[0, j] += X[i, j] * X[i, j]
    for first in range(0, n_models, WIDTH):
        models = np.arange(first, min(first + WIDTH, n_models))
        masks = to_lanes(subsets[models // n_folds], 0)
        size = dot(masks, to_lanes(squares, 0), len(masks))
        train = weights[models % n_folds]
        residuals = _fit_rows(X, NO_KERNEL, size, y, train, n_components, masks)[0]
        for lane, model in enumerate(models):
            test, sums = held_out[model % n_folds], press[model // n_folds]
            for a in range(n_components):
                for i in range(len(X)):
                    sums[a] += test[i] * residuals[a + 1, i, lane] ** 2
    return press


@compiled
def _fit_rows(
    matrix: Floats,
    is_kernel: bool,
    size: Any,
    y: Floats,
    models: Floats,
    n_components: int,
    masks: Floats,
) -> tuple[Floats, ...]:
    """Fit up to eight `models`, each a row of weights, as lanes.

    `size` is each lane's sum of squares. `masks` are those of `multiply_twice`.

    Returns
    -------
    residuals, directions, amounts, explained, scores, rotations
        The first and fourth are those of `fit_weighted`. The components' directions, combined in
        `amounts[a]`, are the coefficients with `a` components; in `rotations[a]` they give a score.
    """
    n, m = matrix.shape
    weights, n_models = to_lanes(models, 0), len(models)
    residuals, explained = empty_lanes(n_components + 1, n), empty_lanes(1, n_components)
    scores, directions = empty_lanes(n_components, n), empty_lanes(n_components, m)
    amounts = empty_lanes(n_components + 1, n_components)
    rotations = empty_lanes(n_components, n_components)  # the amounts that give each score
    projectors = empty_lanes(n_components + 1, n)  # weights x score / its sum of squares
    weighted = projectors[n_components]  # weights x the current residual

    zero = spread(0.0)
    total = mean = y_squares = n_rows = zero
    for i in range(n):
        weight = load(weights, i)
        total += weight
        mean += weight * y[i]
        y_squares += weight * (y[i] * y[i])
        n_rows += above(weight, 0.0)
    mean /= total
    for i in range(n):
        store(residuals[0], i, y[i] - mean)
        store(weighted, i, load(weights, i) * (y[i] - mean))
    for k in range(n_components):
        store(amounts[0], k, zero)

    alive = spread(1.0)
    for a in range(n_components):
        score, direction, projector = scores[a], directions[a], projectors[a]
        if is_kernel:
            for i in range(n):
                store(direction, i, load(weighted, i))
            multiply_symmetric(matrix, direction, score)
        else:
            multiply_twice(matrix, weighted, n_models, masks, direction, score)

        residual_norm = dot(weighted, weighted, n)
        noise = PRODUCT_FLOOR**2 * size * residual_norm
        alive *= above(n_rows, a + 1) * (a < m) * above(residual_norm, TARGET_FLOOR**2 * y_squares)
        if is_kernel:
            score_floor = noise * size
        else:
            direction_norm = dot(direction, direction, m)
            alive *= above(direction_norm, noise)
            score_floor = SINGULAR_VALUE_FLOOR**2 * size * direction_norm

        mean = dot(weights, score, n) / total
        for i in range(n):
            store(score, i, load(score, i) - mean)
        rotation = rotations[a]
        for k in range(n_components):
            store(rotation, k, spread(k == a))
        # Only the last score overlaps in theory, but rounding brings the others back.
        for earlier in range(a - 1, -1, -1):
            overlap = dot(projectors[earlier], score, n)
            subtract(score, overlap, scores[earlier], n)
            subtract(rotation, overlap, rotations[earlier], a)

        for i in range(n):
            store(projector, i, load(weights, i) * load(score, i))
        score_norm = dot(projector, score, n)
        alive *= above(score_norm, score_floor)
        inverse = alive / (score_norm + (1.0 - alive))
        loading = inverse * dot(weighted, score, n)
        store(explained[0], a, loading * loading * score_norm)
        before, after = residuals[a], residuals[a + 1]
        for i in range(n):
            residual = load(before, i) - loading * load(score, i)
            store(after, i, residual)
            store(weighted, i, load(weights, i) * residual)
            store(projector, i, inverse * load(projector, i))
        for k in range(n_components):
            store(amounts[a + 1], k, load(amounts[a], k) + loading * load(rotation, k))
    return residuals, directions, amounts, explained, scores, rotations


@compiled
def centre(values: Floats, step: int, out: Floats) -> None:
    """out = values less the mean of every `step`-th row; a constant column is exactly zero."""
    n, m = values.shape
    mean = np.zeros(m)
    for i in range(0, n, step):
        for j in range(m):
            mean[j] += values[i, j] - values[0, j]
    for j in range(m):
        mean[j] = values[0, j] + mean[j] / len(range(0, n, step))
    for i in range(n):
        for j in range(m):
            out[i, j] = values[i, j] - mean[j]


@compiled
def _total_squares(matrix: Floats, is_kernel: bool) -> Any:
    n, m = matrix.shape
    sums = np.zeros(m)
    for i in range(n):
        if is_kernel:
            sums[i] = matrix[i, i]
        else:
            for j in range(m):
                sums[j] += matrix[i, j] * matrix[i, j]
    return spread(sums.sum())


@inner_loop
def _combine(directions: Floats, amounts: Floats, out: Floats) -> None:
    """out = the sum of the directions, each times its amount."""
    for j in range(len(out)):
        total = spread(0.0)
        for a in range(len(directions)):
            total += load(amounts, a) * load(directions[a], j)
        store(out, j, total)


@inner_loop
def _from_lanes(lanes: Floats, out: Floats, first: int) -> None:
    for a in range(out.shape[1]):
        for lane in range(min(WIDTH, len(out) - first)):
            for i in range(out.shape[2]):
                out[first + lane, a, i] = lanes[a, i, lane]
