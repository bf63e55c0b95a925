"""Kernel ridge regression with the held-out predictions of every penalty from one decomposition.

See Rasmussen and Williams (2006), section 5.4.2, and An et al., Pattern Recognition 40 (2007) 2154.
Intercepts are not penalised. Targets come as (n_samples, n_variants, n_outputs): each variant,
such as a target and its square root, may get its own penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack, solve_triangular

from phytospec.arrays import Floats
from phytospec.pls.compiled.tridiagonal import PenalisedInverses
from phytospec.prediction.predictor import in_blocks
from phytospec.validation.splits import Rows

PENALTIES = 10.0 ** np.arange(-7, 3.1, 0.5)
# A landmark adds nothing if the others leave less than this share of the largest squared norm.
_RESOLUTION = 1e-12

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
    # The intercept is free if the inverses leave out the constant vector. Adding 1 gives that
    # vector the eigenvalue n, so that its part of them is small and known.
    inverses = PenalisedInverses(kernel - means - (means - means.mean() - 1)[:, None], PENALTIES)
    constant = (1 / (n * (n + PENALTIES)))[:, None, None]
    if folds is None:
        diagonals = inverses.diagonals()[:, :, None] - constant
        duals = inverses.solve(Y - Y.mean(axis=0))
        residuals = duals / diagonals
    else:
        by_fold = inverses.blocks(folds)
        duals = inverses.solve(Y - Y.mean(axis=0))
        residuals = np.empty(duals.shape)
        for rows, blocks in zip(folds, by_fold, strict=True):
            residuals[:, rows] = np.linalg.solve(blocks - constant, duals[:, rows])

    residuals, duals = (array.reshape(-1, *targets.shape) for array in (residuals, duals))
    best = _best_penalties(residuals, targets)
    dual = _at(best, duals)
    dual -= dual.mean(axis=0)
    intercept = targets.mean(axis=0) - np.tensordot(means, dual, axes=1)
    return RidgeFit(dual, intercept, targets - _at(best, residuals))


def landmark_ridge(
    kernel: Kernel,
    features: Floats,
    landmarks: Rows,
    targets: Floats,
    folds: list[Rows],
    n_choosing: int,
) -> RidgeFit:
    """Fit on all rows through the kernels of a few (Nyström), in time linear in the rows.

    The first `n_choosing` folds choose one penalty for all variants. Trying every penalty costs
    five times as much as fitting with one.
    """
    Z, kept, triangle = _coordinates(kernel, features, landmarks)
    z_mean, y_mean = Z.mean(axis=0), targets.mean(axis=0)
    Z -= z_mean
    Y = (targets - y_mean).reshape(len(Z), -1)
    grams = [(z := Z[rows]).T @ z for rows in folds]
    gram, moments = sum(grams[1:], grams[0]), Z.T @ Y

    def held_out(fold: int, solve: Callable[[Floats, Floats], Floats]) -> Floats:
        z, y, n_train = Z[folds[fold]], Y[folds[fold]], len(Z) - len(folds[fold])
        z_shift, y_shift = -z.sum(axis=0) / n_train, -y.sum(axis=0) / n_train
        own = blas.dger(-n_train, z_shift, z_shift, a=(gram - grams[fold]).T, overwrite_a=True).T
        coefs = solve(own, moments - z.T @ y - n_train * np.outer(z_shift, y_shift))
        return np.moveaxis(np.tensordot(z - z_shift, coefs, axes=(1, -2)), 0, -2) + y_shift

    def with_each(matrix: Floats, right: Floats) -> Floats:
        return PenalisedInverses(matrix, PENALTIES).solve(right)

    choosing, fitted = np.concatenate(folds[:n_choosing]), np.empty_like(Y)
    paths = np.hstack([held_out(fold, with_each) for fold in range(n_choosing)])
    residuals = (Y[choosing] - paths).reshape(len(PENALTIES), -1, *targets.shape[1:])
    best = _best_penalties(residuals, targets[choosing]).max()

    def with_best(matrix: Floats, right: Floats) -> Floats:
        matrix[np.diag_indices_from(matrix)] += PENALTIES[best]
        return cho_solve(cho_factor(matrix.T, True, True, False), right, check_finite=False)

    fitted[choosing] = paths[best]
    for fold in range(n_choosing, len(folds)):
        fitted[folds[fold]] = held_out(fold, with_best)
    coef, dual = with_best(gram, moments), np.zeros((len(landmarks), Y.shape[1]))
    dual[kept] = solve_triangular(triangle, coef, "T", lower=True)
    return RidgeFit(
        dual=dual.reshape(-1, *y_mean.shape),
        intercept=y_mean - (z_mean @ coef).reshape(y_mean.shape),
        held_out=y_mean + fitted.reshape(targets.shape),
    )


def _coordinates(kernel: Kernel, features: Floats, landmarks: Rows) -> tuple[Floats, Rows, Floats]:
    """Every row in an orthonormal basis of the landmarks' span, by pivoted Cholesky.

    Also gives the positions of the landmarks that suffice to span it, and their own coordinates.
    """
    centres = features[landmarks]
    among = kernel(centres, centres)
    if not among.any():  # constant features still need one column
        among[0, 0] = _RESOLUTION**2
    floor = _RESOLUTION * among.diagonal().max()
    factor, order, rank, _ = lapack.dpstrf(among.T, floor, lower=True, overwrite_a=True)
    Z = np.empty((len(features), rank))
    Z[landmarks[order - 1]] = factor = np.tril(factor[:, :rank])
    kept, triangle = order[:rank] - 1, np.asfortranarray(factor[:rank])
    spanning, others = centres[kept], np.delete(np.arange(len(features)), landmarks)

    def placed(rows: Floats) -> Floats:
        return blas.dtrsm(1, triangle, kernel(rows, spanning).T, lower=True, overwrite_b=True).T

    Z[others] = in_blocks(placed, features[others])
    return Z, kept, triangle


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
