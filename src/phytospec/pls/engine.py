"""The compiled PLS loop: every fold or resample and every component count in one pass.

A model is a weight for each row: 0 or 1 for a fold, a count for a bootstrap draw. Scores are formed
for all rows but centred, orthogonalised and normalised under those weights, so the rows of weight
zero receive that model's predictions and no row is ever copied. One matrix product a component
serves all models (Rännar et al., J. Chemom. 8 (1994) 111; Dayal and MacGregor, 11 (1997) 73).

Numba's cache sees only the file that a function is in, so compiled code never calls across files.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})

# Relative sizes below which a vector is rounding error, and its model has no more components.
RESIDUAL_FLOOR = 1e-14
PRODUCT_FLOOR = 2e-14
SINGULAR_VALUE_FLOOR = 1e-11


@compiled
def fit_weighted(
    matrix: Floats, is_kernel: bool, y: Floats, weights: Floats, n_components: int
) -> tuple[Floats, Floats, Floats]:
    """Fit one PLS model for each row of `weights`.

    Parameters
    ----------
    matrix : (n, p) spectra or, if `is_kernel`, their (n, n) inner products; centred on all rows.
    y : (n,) target, centred on all rows.
    weights : (n_models, n)

    Returns
    -------
    residuals : (n_models, n_components + 1, n), of every row, from no component upward.
    coefficients : (n_models, n_components + 1, m), for the m columns of `matrix`.
    explained : (n_models, n_components), each component's sum of squares of y; 0 past the rank.
    """
    n_models, n = weights.shape
    m = matrix.shape[1]
    residuals = np.empty((n_models, n_components + 1, n))
    coefficients = np.empty((n_models, n_components + 1, m))
    explained = np.empty((n_models, n_components))
    scores = np.empty((n_models, n_components, n))
    rotations = np.empty((n_models, n_components, m))
    weighted = np.empty((n_models, n))
    products = np.empty((n_models, n))
    directions = weighted if is_kernel else np.empty((n_models, m))
    total_weight = np.empty(n_models)
    residual_floor = np.empty(n_models)
    rank = np.empty(n_models, np.int64)

    size = 0.0  # the sum of squares of the spectra
    for i in range(n):
        if is_kernel:
            size += matrix[i, i]
        else:
            for j in range(m):
                size += matrix[i, j] * matrix[i, j]

    for f in range(n_models):
        total, mean, squares, n_rows = 0.0, 0.0, 0.0, 0
        for i in range(n):
            total += weights[f, i]
            mean += weights[f, i] * y[i]
            squares += weights[f, i] * y[i] * y[i]
            n_rows += weights[f, i] > 0
        mean /= total
        for i in range(n):
            residuals[f, 0, i] = y[i] - mean
            weighted[f, i] = weights[f, i] * (y[i] - mean)
        for j in range(m):
            coefficients[f, 0, j] = 0.0
        total_weight[f] = total
        residual_floor[f] = RESIDUAL_FLOOR**2 * squares
        rank[f] = n_rows - 1 if n_rows <= m else m

    for a in range(n_components):
        if not is_kernel:
            np.dot(weighted, matrix, directions)
        np.dot(directions, matrix.T, products)

        for f in range(n_models):
            mean, residual_norm, direction_norm, score_norm, loading = 0.0, 0.0, 0.0, 0.0, 0.0
            if a < rank[f]:
                for i in range(n):
                    mean += weights[f, i] * products[f, i]
                    residual_norm += weighted[f, i] * weighted[f, i]
                mean /= total_weight[f]
                for i in range(n):
                    products[f, i] -= mean
                for j in range(m):
                    direction_norm += directions[f, j] * directions[f, j]
                    rotations[f, a, j] = directions[f, j]
                # Only the last score overlaps in theory, but rounding brings the others back.
                for earlier in range(a - 1, -1, -1):
                    overlap = 0.0
                    for i in range(n):
                        overlap += weights[f, i] * scores[f, earlier, i] * products[f, i]
                    for i in range(n):
                        products[f, i] -= overlap * scores[f, earlier, i]
                    for j in range(m):
                        rotations[f, a, j] -= overlap * rotations[f, earlier, j]
                for i in range(n):
                    score_norm += weights[f, i] * products[f, i] * products[f, i]
                    loading += weighted[f, i] * products[f, i]

                noise = PRODUCT_FLOOR**2 * size * residual_norm
                if is_kernel:
                    collapsed = score_norm <= noise * size
                else:
                    collapsed = (
                        direction_norm <= noise
                        or score_norm <= SINGULAR_VALUE_FLOOR**2 * size * direction_norm
                    )
                if collapsed or residual_norm <= residual_floor[f]:
                    rank[f] = a

            if a < rank[f]:
                scale = 1.0 / np.sqrt(score_norm)
                loading *= scale
                for i in range(n):
                    score = scale * products[f, i]
                    residual = residuals[f, a, i] - loading * score
                    scores[f, a, i] = score
                    residuals[f, a + 1, i] = residual
                    weighted[f, i] = weights[f, i] * residual
                for j in range(m):
                    rotation = scale * rotations[f, a, j]
                    rotations[f, a, j] = rotation
                    coefficients[f, a + 1, j] = coefficients[f, a, j] + loading * rotation
                explained[f, a] = loading * loading
            else:
                for i in range(n):
                    residuals[f, a + 1, i] = residuals[f, a, i]
                for j in range(m):
                    coefficients[f, a + 1, j] = coefficients[f, a, j]
                explained[f, a] = 0.0
    return residuals, coefficients, explained


@compiled
def held_out_squares(residuals: Floats, held_out: Floats) -> Floats:
    """Sum the squared residuals of each model's held-out rows, for 1, 2, ... components."""
    n_models, n_counts, n = residuals.shape
    sums = np.empty(n_counts - 1)
    for a in range(1, n_counts):
        total = 0.0
        for f in range(n_models):
            for i in range(n):
                total += held_out[f, i] * residuals[f, a, i] * residuals[f, a, i]
        sums[a - 1] = total
    return sums
