"""Time the (k, q) grid beside scikit-learn's Isomap and PLS in a loop, on one thread."""

import argparse
import time
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn import manifold
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold, LeaveOneOut
from threadpoolctl import threadpool_limits

from phytospec.embedding import Isomap, grid_rmsecv

Array = NDArray[np.float64]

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


def squared_errors(train: Array, y_train: Array, test: Array, y_test: Array) -> Array:
    """One scikit-learn fit gives the error at every component count."""
    count = min(MAX_COMPONENTS, train.shape[1])
    pls = PLSRegression(count, scale=False).fit(train, y_train)
    predicted = y_train.mean() + np.cumsum(pls.transform(test) * pls.y_loadings_, axis=1)
    squares = np.square(predicted - y_test[:, None]).sum(axis=0)
    return np.pad(squares, (0, MAX_COMPONENTS - count), mode="edge")


def plain_loop(X: Array, y: Array, neighbours: range, splits: list, refit: bool) -> Array:
    squares = np.zeros((len(neighbours), len(DIMENSIONS), MAX_COMPONENTS))
    for (i, k), (j, q) in product(enumerate(neighbours), enumerate(DIMENSIONS)):
        isomap = manifold.Isomap(n_neighbors=k, n_components=q)
        coordinates = np.empty((len(y), q)) if refit else isomap.fit_transform(X)
        for train, test in splits:
            if refit:
                coordinates[train] = isomap.fit_transform(X[train])
                coordinates[test] = isomap.transform(X[test])
            squares[i, j] += squared_errors(
                coordinates[train], y[train], coordinates[test], y[test]
            )
    return np.sqrt(squares / len(y))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two neighbour counts, not ten")
    neighbours = NEIGHBOURS[::5] if parser.parse_args().quick else NEIGHBOURS

    print(f"Simulated spectra, {len(neighbours)} k x {len(DIMENSIONS)} q, CPU seconds\n")
    print(
        "| Spectra x bands | Protocol | scikit-learn | phytospec | Ratio |\n|---|---|---|---|---|"
    )
    with threadpool_limits(1):
        grid_rmsecv(Isomap(), *curved_spectra(20, 9), [5], [1, 2], 2, 2)  # loads compiled code
        for n_samples, n_bands, refit in CASES:
            X, y = curved_spectra(n_samples, n_bands)
            splits = list((KFold(5) if refit else LeaveOneOut()).split(X))
            start = time.process_time()
            errors = grid_rmsecv(
                Isomap(), X, y, neighbours, DIMENSIONS, MAX_COMPONENTS, splits, refit=refit
            )
            ours = time.process_time() - start
            expected = plain_loop(X, y, neighbours, splits, refit)
            theirs = time.process_time() - start - ours
            np.testing.assert_allclose(errors, expected, rtol=1e-5)
            protocol = "embedded in each of 5 folds" if refit else "embedded once, leave-one-out"
            print(
                f"| {n_samples} x {n_bands} | {protocol} | {theirs:.1f} | {ours:.2f} "
                f"| {theirs / ours:.0f}x |",
                flush=True,
            )


if __name__ == "__main__":
    main()
