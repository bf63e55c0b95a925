"""The fastest plain NumPy that we could write: all folds, draws or chains in each operation.

It borrows the package's own ideas (models as row weights, XX', X'X, pivoted Cholesky) but none of
its code, and has no input checks and no guards against a rank that runs out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks import loops
from benchmarks.loops import Array, Indices, Splits

CHAINS_AT_ONCE = 16  # so that their factors stay in cache


class Fits(NamedTuple):
    """Residuals (n_models, count, n_rows), and what each score took from them and was made of."""

    residuals: Array
    steps: Array
    overlaps: Array

    def last_duals(self, weights: Array, y: Array) -> Array:
        """The (n_models, n_rows) that X' turns into the coefficients with all components."""
        first = y - (weights @ y / weights.sum(axis=1))[:, None]
        starts = np.concatenate([first[:, None], self.residuals[:, :-1]], axis=1)
        amounts = np.linalg.solve(self.overlaps[:, 1:, 1:], self.steps[:, 1:, None])
        return (amounts.mT @ starts)[:, 0] * weights


def fit(times_kernel: Callable[[Array], Array], y: Array, weights: Array, count: int) -> Fits:
    """Kernel PLS for each row of `weights`; the intercept is component 0."""
    n_models, n = weights.shape
    scores, projectors, residuals = np.empty((3, n_models, count + 1, n))
    steps, overlaps = np.empty((n_models, count + 1)), np.tile(np.eye(count + 1), (n_models, 1, 1))
    scores[:, 0], projectors[:, 0] = 1, weights / weights.sum(axis=1, keepdims=True)
    residual = y - (projectors[:, 0] @ y)[:, None]
    for a in range(1, count + 1):
        score = times_kernel(weights * residual)
        overlaps[:, :a, a] = overlap = np.matvec(projectors[:, :a], score)
        score -= (overlap[:, None] @ scores[:, :a])[:, 0]
        projector = weights * score
        projector /= np.vecdot(projector, score)[:, None]
        steps[:, a] = step = np.vecdot(projector, residual)
        residual -= step[:, None] * score
        scores[:, a], projectors[:, a], residuals[:, a] = score, projector, residual
    return Fits(residuals[:, 1:], steps, overlaps)


class Batched(loops.Loops):
    """Works from XX' while there are over `kernel_from` bands for each row, and from X below."""

    def __init__(self, splits: Splits, max_components: int, kernel_from: float) -> None:
        self.max_components, self.kernel_from = max_components, kernel_from
        self.train = np.zeros((len(splits), sum(map(len, splits[0]))))
        for weights, (rows, _) in zip(self.train, splits, strict=True):
            weights[rows] = 1
        self.test = 1 - self.train

    def _fit(self, X: Array, y: Array, weights: Array, count: int) -> Fits:
        if X.shape[1] > self.kernel_from * len(X):
            kernel = X @ X.T
            return fit(lambda vectors: vectors @ kernel, y, weights, count)
        return fit(lambda vectors: vectors @ X @ X.T, y, weights, min(count, X.shape[1]))

    def _errors(self, residuals: Array) -> Array:
        held_out = np.einsum("...fan,fn->...an", residuals, self.test)
        return np.sqrt(np.vecdot(held_out, held_out) / held_out.shape[-1])

    def rmsecv(self, X: Array, y: Array) -> Array:
        return self._errors(self._fit(X, y, self.train, self.max_components).residuals)

    def weights(self, X: Array, y: Array) -> Array:
        rows = np.ones((1, len(y)))
        return np.abs(self._fit(X, y, rows, self.max_components).last_duals(rows, y)[0] @ X)

    def score(self, X: Array, y: Array, rows: Indices) -> tuple[float, Array]:
        weights = np.vstack([self.train, np.bincount(rows, minlength=len(y))])
        fits = self._fit(X, y, weights, self.max_components)
        duals = Fits(*(part[-1:] for part in fits)).last_duals(weights[-1:], y)
        return self._errors(fits.residuals[:-1]).min(), np.abs(duals[0] @ X)

    def stability(self, X: Array, y: Array, samples: Indices, count: int) -> Array:
        weights = np.zeros((len(samples), len(y)))
        np.put_along_axis(weights, samples, 1, axis=1)
        duals = self._fit(X, y, weights, count).last_duals(weights, y)
        return np.abs(duals.mean(axis=0) @ X) / np.sqrt(np.vecdot(X.T @ np.cov(duals.T), X.T))

    def bipls(self, X: Array, y: Array, n_intervals: int) -> Indices:
        """From each interval's XX', with all of a stage's candidates in one batch."""
        intervals = np.array_split(np.arange(X.shape[1]), n_intervals)
        kernels = [part @ part.T for part in np.array_split(X, n_intervals, axis=1)]
        total, count = sum(kernels), self.max_components
        first = fit(lambda vectors: vectors @ total, y, self.train, count)
        stages = [(self._errors(first.residuals).min(), np.arange(X.shape[1]))]
        stack = np.array(kernels)
        while len(intervals) > 1:

            def without_each(vectors: Array, stack: Array = stack, total: Array = total) -> Array:
                own = vectors.reshape(len(stack), -1, len(y)) @ stack
                return vectors @ total - own.reshape(vectors.shape)

            fits = fit(without_each, y, np.tile(self.train, (len(stack), 1)), count)
            errors = self._errors(fits.residuals.reshape(len(stack), -1, count, len(y))).min(axis=1)
            best = int(errors.argmin())
            total -= stack[best]
            stack[best], intervals[best] = stack[-1], intervals[-1]
            stack, intervals = stack[:-1], intervals[:-1]
            stages.append((errors[best], np.sort(np.concatenate(intervals))))
        return min(stages, key=lambda stage: stage[0])[1]


def tall_rmsecv(X: Array, y: Array, n_folds: int, count: int) -> Array:
    """From each fold's X'X, for unshuffled folds."""
    parts = list(zip(np.array_split(X, n_folds), np.array_split(y, n_folds), strict=True))
    sums = [(x.T @ x, t @ x, np.ones(len(t)) @ x, t.sum(), len(t)) for x, t in parts]
    gram, xy, x_sum, y_sum, n = (np.sum(s, axis=0) - np.array(s) for s in zip(*sums, strict=True))
    mean = x_sum / n[:, None]
    gram -= mean[:, :, None] * x_sum[:, None]
    xy -= mean * y_sum[:, None]
    rotations, loadings, terms = np.empty((3, n_folds, count, X.shape[1]))
    for a in range(count):
        rotation = xy - (np.matvec(loadings[:, :a], xy)[:, None] @ rotations[:, :a])[:, 0]
        loading = np.matvec(gram, rotation)
        loading /= (size := np.vecdot(rotation, loading)[:, None])
        share = np.vecdot(rotation, xy)[:, None]
        xy -= share * loading
        rotations[:, a], loadings[:, a], terms[:, a] = rotation, loading, share / size * rotation
    slopes = terms.cumsum(axis=1)
    intercepts = (y_sum / n)[:, None] - np.matvec(slopes, mean)
    press = 0.0
    for (_, t), (xx, tx, xs, ts, size), b, c in zip(parts, sums, slopes, intercepts, strict=True):
        press += t @ t + np.vecdot(b @ xx - 2 * tx, b) + c * (2 * b @ xs - 2 * ts + size * c)
    return np.sqrt(press / len(y))


def spa(X: Array, y: Array, length: int) -> Indices:
    """Chains by pivoted Cholesky of X'X, whose factors also score every prefix."""
    X, y = X - X.mean(axis=0), y - y.mean()
    gram, bands, running = X.T @ X, np.ascontiguousarray(X.T), np.tri(length)
    chains, press = np.empty((len(gram), length), dtype=np.intp), np.empty((len(gram), length))
    for first in range(0, len(gram), CHAINS_AT_ONCE):
        block = slice(first, first + CHAINS_AT_ONCE)
        pivots = np.arange(len(gram))[block]
        each, left = np.arange(len(pivots)), np.tile(gram.diagonal(), (len(pivots), 1))
        factor = np.empty((len(pivots), length, len(gram)))
        for step in range(length):
            chains[block, step] = pivots
            row = gram[pivots]
            row -= (factor[each, :step, pivots][:, None] @ factor[:, :step])[:, 0]
            row = np.multiply(row, left[each, pivots][:, None] ** -0.5, out=factor[:, step])
            left -= row * row
            pivots = left.argmax(axis=1)
        triangles = np.tril(factor[each[:, None], :, chains[block]])
        basis = np.linalg.inv(triangles) @ bands[chains[block]]
        errors = y - (running * (basis @ y)[:, None]) @ basis
        errors /= 1 - 1 / len(y) - running @ (basis * basis)
        press[block] = np.vecdot(errors, errors)
    start, last = divmod(int(press.argmin()), length)
    return loops.pruned(X, y, chains[start, : last + 1])
