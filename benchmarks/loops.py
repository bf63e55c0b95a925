"""The selectors as tight, plain loops around any PLS routine, one fit at a time.

Around ikpls they are rivals in the benchmark; around scikit-learn they are the tests' references.
They share no code with the package, but draw the same random numbers, so the answers must agree.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, stats
from sklearn.cross_decomposition import PLSRegression

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Splits = list[tuple[Indices, Indices]]


@dataclass
class Loops:
    """`solve(X, y, count)` gives the (count, n_bands) coefficients of PLS on centred data."""

    solve: Callable[[Array, Array, int], Array]
    splits: Splits
    max_components: int = 10
    compress: bool = False  # first rotate wide spectra onto as many columns as there are rows

    def coefficients(self, X: Array, y: Array, count: int) -> Array:
        return self.solve(X - X.mean(axis=0), y - y.mean(), min(count, X.shape[1]))

    def rmsecv(self, X: Array, y: Array) -> Array:
        if self.compress and X.shape[1] > 2 * len(X):
            X = np.linalg.qr(X.T, mode="r").T
        errors = []
        for train, test in self.splits:
            rows, target = X[train], y[train]
            mean, level = rows.mean(axis=0), target.mean()
            rows -= mean
            slopes = self.solve(rows, target - level, min(self.max_components, X.shape[1]))
            errors.append((X[test] - mean) @ slopes.T + (level - y[test])[:, None])
        return np.sqrt(np.square(np.vstack(errors)).mean(axis=0))

    def weights(self, X: Array, y: Array) -> Array:
        return np.abs(self.coefficients(X, y, self.max_components)[-1])

    def score(self, X: Array, y: Array, rows: Indices) -> tuple[float, Array]:
        return self.rmsecv(X, y).min(), self.weights(X[rows], y[rows])

    def bipls(self, X: Array, y: Array, n_intervals: int) -> Indices:
        intervals = np.array_split(np.arange(X.shape[1]), n_intervals)
        stages = [(self.rmsecv(X, y).min(), np.arange(X.shape[1]))]
        while len(intervals) > 1:
            trials = [
                np.concatenate(intervals[:i] + intervals[i + 1 :]) for i in range(len(intervals))
            ]
            errors = [self.rmsecv(X.take(bands, axis=1), y).min() for bands in trials]
            best = int(np.argmin(errors))
            del intervals[best]
            stages.append((errors[best], trials[best]))
        return min(stages, key=lambda stage: stage[0])[1]

    def cars(self, X: Array, y: Array, n_runs: int, seed: int) -> Indices:
        random, n_bands = np.random.RandomState(seed), X.shape[1]
        samples = subsamples(random, n_runs, len(X), 0.9)
        bands, runs = np.arange(n_bands), []
        for run, rows in enumerate(samples, start=1):
            error, weights = self.score(X.take(bands, axis=1), y, rows)
            runs.append((error, bands))
            ceiling = round(n_bands * (2 / n_bands) ** (run / (n_runs - 1)))
            weights[np.argsort(-weights)[ceiling:]] = 0
            draws = np.sort(random.rand(n_bands)).searchsorted(weights.cumsum() / weights.sum())
            bands = bands[np.diff(draws, prepend=0) > 0]
        return min(runs, key=lambda run: run[0])[1]

    def random_frog(
        self, X: Array, y: Array, n_iterations: int, n_initial: int, seed: int
    ) -> Array:
        """Each band's selection probability."""
        random, n_bands = np.random.RandomState(seed), X.shape[1]
        bands = np.sort(random.permutation(n_bands)[:n_initial])
        visits = np.zeros(n_bands)

        # Shrinking the same subset again asks the same questions.
        @cache
        def ranked(pool: tuple[int, ...]) -> Indices:
            return np.take(pool, np.argsort(-self.weights(X.take(pool, axis=1), y)))

        @cache
        def error(subset: tuple[int, ...]) -> float:
            return self.rmsecv(X.take(subset, axis=1), y).min()

        for jump, chance in zip(random.randn(n_iterations), random.rand(n_iterations), strict=True):
            size = min(max(round(len(bands) + 0.3 * len(bands) * jump), 2), n_bands)
            if size != len(bands):
                pool = bands
                if size > len(bands):
                    keys = random.rand(n_bands)
                    keys[bands] = -1
                    pool = np.argsort(keys)[: len(bands) + 3 * (size - len(bands))]
                candidate = np.sort(ranked(tuple(pool.tolist()))[:size])
                old, new = error(tuple(bands.tolist())), error(tuple(candidate.tolist()))
                if new < old or chance < 0.1 * old / new:
                    bands = candidate
            visits[bands] += 1
        return visits / n_iterations

    def stability(self, X: Array, y: Array, samples: Indices, count: int) -> Array:
        basis = None
        if self.compress and X.shape[1] > len(X):
            basis, triangle = np.linalg.qr(X.T)
            X = triangle.T
        draws = np.array([self.coefficients(X[rows], y[rows], count)[-1] for rows in samples])
        if basis is not None:
            draws = draws @ basis.T
        return np.abs(draws.mean(axis=0)) / draws.std(axis=0, ddof=1)

    def mcuve(self, X: Array, y: Array, n_draws: int, seed: int) -> Indices:
        samples = subsamples(np.random.RandomState(seed), n_draws, len(X), 0.8)
        ranking = np.argsort(-self.stability(X, y, samples, self.rmsecv(X, y).argmin() + 1))
        sizes = np.unique(np.geomspace(1, X.shape[1], 30).round().astype(int))
        errors = [self.rmsecv(X.take(ranking[:size], axis=1), y).min() for size in sizes]
        return np.sort(ranking[: sizes[np.argmin(errors)]])


def scikit_learn(X: Array, y: Array, count: int) -> Array:
    model = PLSRegression(count, scale=False).fit(X, y)
    return np.cumsum(model.x_rotations_ * model.y_loadings_, axis=1).T


def subsamples(random: np.random.RandomState, n_draws: int, n_rows: int, share: float) -> Indices:
    return random.rand(n_draws, n_rows).argsort(axis=1)[:, : int(share * n_rows)]


def spa_chains(X: Array, length: int) -> list[Indices]:
    """A pivoted QR from every band, which is enlarged so that it comes first."""
    X = np.asfortranarray(X - X.mean(axis=0))
    norms = np.linalg.norm(X, axis=0)
    chains = []
    for start in range(X.shape[1]):
        boosted = X.copy(order="F")
        boosted[:, start] *= 2 * norms.max() / norms[start]
        chains.append(linalg.lapack.dgeqp3(boosted, overwrite_a=True)[1][:length] - 1)
    return chains


def prefix_press(X: Array, y: Array) -> Array:
    """Leave-one-out PRESS of least squares on the first 1, 2, ... columns."""
    basis = np.linalg.qr(np.column_stack([np.ones(len(y)), X]))[0]
    residuals = y[:, None] - np.cumsum(basis * (y @ basis), axis=1)
    return np.square(residuals / (1 - np.cumsum(basis**2, axis=1))).sum(axis=0)[1:]


def pruned(X: Array, y: Array, bands: Indices) -> Indices:
    """The most relevant of `bands`, as few as SPA's F-test allows."""
    slopes = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X[:, bands]]), y)[0][1:]
    bands = bands[np.argsort(-np.abs(slopes) * X[:, bands].std(axis=0))]
    errors = prefix_press(X[:, bands], y)
    good_enough = errors < errors.min() * stats.f.ppf(0.75, len(y), len(y))
    return np.sort(bands[: good_enough.argmax() + 1])


def spa(X: Array, y: Array, length: int) -> Indices:
    """Classic SPA: leave-one-out least squares, then pruning."""
    chains = spa_chains(X, length)
    start, last = divmod(int(np.argmin([prefix_press(X[:, c], y) for c in chains])), length)
    return pruned(X, y, chains[start][: last + 1])


def farthest_first(distances: Array, n_train: int) -> Indices:
    """Kennard and Stone's training rows, from the whole matrix of distances."""
    chosen = list(divmod(int(distances.argmax()), len(distances)))
    nearest = np.minimum(distances[chosen[0]], distances[chosen[1]])
    nearest[chosen] = -1
    while len(chosen) < n_train:
        row = int(nearest.argmax())
        chosen.append(row)
        np.minimum(nearest, distances[row], out=nearest)
        nearest[row] = -1
    return np.sort(chosen)


def spxy(X: Array, y: Array, n_train: int) -> Indices:
    X = X - X.mean(axis=0)
    distances = X @ X.T
    halves = distances.diagonal() / 2
    distances -= halves
    np.subtract(halves[:, None], distances, out=distances)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    distances *= np.ptp(y) / distances.max()
    for row, value in zip(distances, y, strict=True):
        row += np.abs(y - value)
    return farthest_first(distances, n_train)
