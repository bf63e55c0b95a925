"""Time the (k, q) grid beside scikit-learn's Isomap, embedding once for each k, on one thread."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn import manifold
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import KFold, LeaveOneOut
from threadpoolctl import threadpool_limits

from benchmarks.batched import Batched
from benchmarks.loops import Array, Loops, Splits, scikit_learn
from phytospec.embedding import Isomap, grid_rmsecv

NEIGHBOURS = range(8, 28, 2)
DIMENSIONS = range(1, 21)  # scikit-learn refuses a q past the positive eigenvalues
MAX_COMPONENTS = 10
# Spectra, bands, and whether each fold is embedded anew.
CASES = [(55, 3500, False), (276, 701, False), (55, 3500, True), (220, 701, True)]


def curved_spectra(n_samples: int, n_bands: int) -> tuple[Array, Array]:
    """Noisy transmission through six absorbers; the target is the amount of the first."""
    random = np.random.default_rng(0)
    peaks = np.exp(-(((np.linspace(0, 1, n_bands) - random.random((6, 1))) / 0.1) ** 2))
    amounts = random.random((n_samples, 6))
    return np.exp(-amounts @ peaks) + random.normal(0, 0.005, (n_samples, n_bands)), amounts[:, 0]


def rival(
    X: Array, y: Array, neighbours: range, splits: Splits, refit: bool, batched: bool
) -> Array:
    """With PLS from scikit-learn, one fit a fold, or in batched NumPy."""
    squares = np.zeros((len(neighbours), len(DIMENSIONS), MAX_COMPONENTS))
    distances, all_rows = euclidean_distances(X), np.arange(len(y))
    for folds in [[split] for split in splits] if refit else [splits]:
        embedded, placed = folds[0] if refit else (all_rows, all_rows[:0])
        if batched:  # its mean is over all rows
            pls, n_errors = Batched(folds, MAX_COMPONENTS, np.inf), len(y)
        else:
            pls, n_errors = Loops(scikit_learn, folds, MAX_COMPONENTS), len(placed) or len(y)
        for i, k in enumerate(neighbours):
            isomap = manifold.Isomap(
                n_neighbors=k, n_components=max(DIMENSIONS), metric="precomputed"
            )
            coordinates = np.empty((len(y), max(DIMENSIONS)))
            coordinates[embedded] = isomap.fit_transform(distances[np.ix_(embedded, embedded)])
            if refit:
                new = distances[np.ix_(placed, embedded)]
                # As ours, a new spectrum stays within the range of its neighbours' coordinates.
                around = isomap.embedding_[isomap.nbrs_.kneighbors(new, return_distance=False)]
                coordinates[placed] = isomap.transform(new).clip(around.min(1), around.max(1))
            for j, q in enumerate(DIMENSIONS):
                errors = pls.rmsecv(coordinates[:, :q], y)
                squares[i, j] += n_errors * errors.take(range(MAX_COMPONENTS), mode="clip") ** 2
    return np.sqrt(squares / len(y))


def timed(call: Callable[[], Array]) -> tuple[float, Array]:
    start = time.process_time()
    errors = call()
    return time.process_time() - start, errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two neighbour counts, not ten")
    neighbours = NEIGHBOURS[::5] if parser.parse_args().quick else NEIGHBOURS

    print(f"Simulated spectra, {len(neighbours)} k x {len(DIMENSIONS)} q\n")
    print("| Spectra x bands | Embedding | Ours, CPU s | scikit-learn | With our best NumPy PLS |")
    print("|---|---|--:|--:|--:|")
    with threadpool_limits(1):
        grid_rmsecv(Isomap(), *curved_spectra(20, 9), [5], [1, 2], 2, 2)  # loads compiled code
        for n_samples, n_bands, refit in CASES:
            X, y = curved_spectra(n_samples, n_bands)
            splits = list((KFold(5) if refit else LeaveOneOut()).split(X))
            grid = neighbours, DIMENSIONS, MAX_COMPONENTS, splits
            ours, expected = timed(partial(grid_rmsecv, Isomap(), X, y, *grid, refit=refit))
            protocol = "In each of 5 folds" if refit else "Once, then leave-one-out"
            row = f"| {n_samples} x {n_bands} | {protocol} | {ours:.2f} |"
            for batched in False, True:
                theirs, errors = timed(partial(rival, X, y, neighbours, splits, refit, batched))
                np.testing.assert_allclose(errors, expected, rtol=1e-5)
                row += f" {theirs / ours:.3g}x |"
            print(row, flush=True)


if __name__ == "__main__":
    main()
