"""The engine's form for few bands: PLS from X'X and X'y alone, at no cost per row.

This is the second improved kernel algorithm of Dayal and MacGregor, J. Chemom. 11 (1997) 73. Models
run along the last axis of every array, so that even the smallest of them fill the vector registers.
"""

import numpy as np

from phytospec.pls.engine import PRODUCT_FLOOR, Floats, compiled


@compiled
def fit_grams(grams: Floats, moments: Floats, n_bands: int, n_components: int) -> Floats:
    """Fit PLS to the first `n_bands` bands of each model.

    Parameters
    ----------
    grams : (p, p, n_models), X'X of each model's centred training rows.
    moments : (p, n_models), their X'y.

    Returns
    -------
    coefficients : (n_components, n_bands, n_models)
    """
    n_models = grams.shape[2]
    coefficients = np.empty((n_components, n_bands, n_models))
    rotations = np.empty((n_components, n_bands, n_models))
    loadings = np.empty((n_components, n_bands, n_models))
    covariances = np.empty((n_bands, n_models))
    size, first, overlap = np.zeros(n_models), np.zeros(n_models), np.zeros(n_models)
    norm, score_norm, step = np.zeros(n_models), np.zeros(n_models), np.zeros(n_models)
    for j in range(n_bands):
        for f in range(n_models):
            covariances[j, f] = moments[j, f]
            size[f] += grams[j, j, f]
            first[f] += moments[j, f] * moments[j, f]

    for a in range(n_components):
        for j in range(n_bands):
            for f in range(n_models):
                rotations[a, j, f] = covariances[j, f]
                loadings[a, j, f] = 0.0
        for earlier in range(a - 1, -1, -1):
            overlap.fill(0.0)
            for j in range(n_bands):
                for f in range(n_models):
                    overlap[f] += loadings[earlier, j, f] * rotations[a, j, f]
            for j in range(n_bands):
                for f in range(n_models):
                    rotations[a, j, f] -= overlap[f] * rotations[earlier, j, f]

        norm.fill(0.0)
        score_norm.fill(0.0)
        step.fill(0.0)
        for j in range(n_bands):
            for k in range(n_bands):
                for f in range(n_models):
                    loadings[a, j, f] += grams[j, k, f] * rotations[a, k, f]
            for f in range(n_models):
                norm[f] += rotations[a, j, f] * rotations[a, j, f]
                score_norm[f] += rotations[a, j, f] * loadings[a, j, f]
                step[f] += rotations[a, j, f] * covariances[j, f]

        for f in range(n_models):
            collapsed = (
                score_norm[f] <= PRODUCT_FLOOR * size[f] * norm[f]
                or norm[f] <= PRODUCT_FLOOR**2 * first[f]
            )
            score_norm[f] = 0.0 if collapsed else 1.0 / score_norm[f]
            step[f] *= score_norm[f]
        for j in range(n_bands):
            for f in range(n_models):
                before = coefficients[a - 1, j, f] if a else 0.0
                coefficients[a, j, f] = before + step[f] * rotations[a, j, f]
                covariances[j, f] -= step[f] * loadings[a, j, f]
                loadings[a, j, f] *= score_norm[f]
    return coefficients
