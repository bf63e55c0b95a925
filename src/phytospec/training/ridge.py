"""Kernel ridge regression with the held-out predictions of every penalty from one decomposition.

See Rasmussen and Williams (2006), section 5.4.2, and An et al., Pattern Recognition 40 (2007) 2154.
Intercepts are not penalised. Targets come as (n_samples, n_variants, n_outputs): each variant,
such as a target and its square root, gets its own penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phytospec.arrays import Floats
from phytospec.prediction.predictor import in_blocks
from phytospec.validation.splits import Rows

PENALTIES = 10.0 ** np.arange(-7, 3.1, 0.5)

Kernel = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """A new row is predicted as ``kernel(row, landmarks) @ dual + intercept``."""

    dual: Floats
    intercept: Floats
    held_out: Floats


def exact_ridge(kernel: Floats, targets: Floats, folds: list[Rows] | None) -> RidgeFit:
    """Fit on an (n_samples, n_samples) kernel, holding out each of `folds`, or else each row."""
    n = len(kernel)
    Y = targets.reshape(n, -1)
    means = kernel.mean(axis=0)
    # Subtracting 1 sorts the constant vector first; leaving it out frees the intercept.
    values, vectors = np.linalg.eigh(kernel - means - means[:, None] + means.mean() - 1)
    vectors = vectors[:, 1:]
    inverse = 1 / (np.maximum(values[1:], 0) + PENALTIES[:, None])
    duals = _for_each_penalty(vectors, inverse, vectors.T @ (Y - Y.mean(axis=0)))
    if folds is None:
        residuals = duals / (inverse @ (vectors**2).T)[:, :, None]
    else:
        residuals = np.empty_like(duals)
        for rows in folds:
            part = vectors[rows]
            blocks = np.array([(scaled := part * root) @ scaled.T for root in np.sqrt(inverse)])
            residuals[:, rows] = np.linalg.solve(blocks, duals[:, rows])

    residuals, duals = (array.reshape(-1, *targets.shape) for array in (residuals, duals))
    best = _best_penalties(residuals, targets)
    dual = _at(best, duals)
    dual -= dual.mean(axis=0)
    intercept = targets.mean(axis=0) - np.tensordot(means, dual, axes=1)
    return RidgeFit(dual, intercept, targets - _at(best, residuals))


def landmark_ridge(
    kernel: Kernel, features: Floats, landmarks: Rows, targets: Floats, folds: list[Rows]
) -> RidgeFit:
    """Fit on all rows through the kernels of a few (Nyström), in time linear in the rows."""
    centres = features[landmarks]
    values, vectors = np.linalg.eigh(kernel(centres, centres))
    kept = values > max(values[-1], 1) * 1e-12
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    Z = in_blocks(lambda rows: kernel(rows, centres) @ whitening, features)
    z_mean, y_mean = Z.mean(axis=0), targets.mean(axis=0)
    Z -= z_mean
    Y = (targets - y_mean).reshape(len(Z), -1)
    gram, moments = Z.T @ Z, Z.T @ Y

    residuals = np.empty((len(PENALTIES), *Y.shape))
    for rows in folds:
        z, y, n_train = Z[rows], Y[rows], len(Z) - len(rows)
        z_shift, y_shift = -z.sum(axis=0) / n_train, -y.sum(axis=0) / n_train
        coefs = _ridge_path(
            gram - z.T @ z - n_train * np.outer(z_shift, z_shift),
            moments - z.T @ y - n_train * np.outer(z_shift, y_shift),
        )
        residuals[:, rows] = y - y_shift - (z - z_shift) @ coefs

    residuals = residuals.reshape(-1, *targets.shape)
    best = _best_penalties(residuals, targets)
    path = _ridge_path(gram, moments)
    coef = _at(best, path.reshape(*path.shape[:2], *targets.shape[1:]))
    intercept = y_mean - np.tensordot(z_mean, coef, axes=1)
    return RidgeFit(np.tensordot(whitening, coef, 1), intercept, targets - _at(best, residuals))


def _ridge_path(gram: Floats, moments: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    inverse = 1 / (np.maximum(values, 0) + PENALTIES[:, None])
    return _for_each_penalty(vectors, inverse, vectors.T @ moments)


def _for_each_penalty(vectors: Floats, inverse: Floats, projected: Floats) -> Floats:
    shrunk = inverse[:, :, None] * projected
    return np.tensordot(vectors, shrunk, axes=(1, 1)).transpose(1, 0, 2)


def _best_penalties(residuals: Floats, targets: Floats) -> Rows:
    if targets.shape[2] == 1:
        return (residuals**2).sum(axis=(1, 3)).argmin(axis=0)
    # Class scores are rescaled later. Squared error would punish their size and shrink too hard,
    # so they are judged by their correlation with the indicators.
    centred = targets - targets.mean(axis=0)
    scores = centred - residuals
    sizes = np.sqrt((scores**2).sum(axis=(1, 3)))
    return ((scores * centred).sum(axis=(1, 3)) / np.maximum(sizes, 1e-30)).argmax(axis=0)


def _at(best: Rows, by_penalty: Floats) -> Floats:
    return np.stack([by_penalty[at, :, variant] for variant, at in enumerate(best)], axis=1)
