"""Clustering by spectral angle."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import (
    check_is_fitted,
    check_random_state,
    check_scalar,
    validate_data,
)

from phytospec.arrays import Floats, Indices
from phytospec.embedding.limit import check_size
from phytospec.pls.problem import ratio
from phytospec.pls.ties import first_lowest

_MAX_ITERATIONS = 100
_ROUNDING = 1e-12


def _unit(vectors: Floats) -> Floats:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)


def _closest(cosines: Floats) -> Indices:
    """Return the first class along axis 1 whose cosine is, but for rounding, the largest."""
    return np.argmax(cosines >= cosines.max(axis=1, keepdims=True) - _ROUNDING, axis=1)


def _seed_centroids(
    points: Floats, n_classes: int, n_starts: int, random: np.random.RandomState
) -> Floats:
    """Draw k-means++ seeds for all starts, of shape (n_starts, n_classes, n_dimensions)."""
    seeds = []
    remoteness = np.full((n_starts, len(points)), 2.0)
    for _ in range(n_classes):
        totals = np.cumsum(remoteness, axis=1)
        drawn = np.argmax(totals >= random.uniform(size=(n_starts, 1)) * totals[:, -1:], axis=1)
        seeds.append(points[drawn])
        remoteness = np.clip(1 - points[drawn] @ points.T, 0, remoteness)
    return np.stack(seeds, axis=1)


def _cluster(
    points: Floats, n_classes: int, n_starts: int, random: np.random.RandomState
) -> Indices:
    """Run all starts of spherical k-means together, and return the labels of the tightest."""
    n_points, n_dimensions = points.shape
    sums = _seed_centroids(points, n_classes, n_starts, random)
    labels = np.full((n_starts, n_points), -1)
    moving = np.arange(n_starts)
    for _ in range(_MAX_ITERATIONS):
        cosines = _unit(sums[moving]).reshape(-1, n_dimensions) @ points.T
        assigned = _closest(cosines.reshape(-1, n_classes, n_points))
        changed = (assigned != labels[moving]).any(axis=1)
        labels[moving] = assigned
        moving = moving[changed]
        if not moving.size:
            break
        members = labels[moving, None, :] == np.arange(n_classes)[:, None]
        sums[moving] = (members.reshape(-1, n_points) @ points).reshape(-1, n_classes, n_dimensions)
    mean_cosines = np.linalg.norm(sums, axis=2).sum(axis=1) / n_points
    return labels[first_lowest(-mean_cosines, _ROUNDING)]


def _silhouette(angles: Floats, labels: Indices) -> float:
    if not 1 < len(np.unique(labels)) < len(labels):
        return 0.0
    _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = own[:, None] == np.arange(len(sizes))
    sums = angles @ members
    within = sums[members] / np.maximum(sizes[own] - 1, 1)
    nearest = np.where(members, np.inf, sums / sizes).min(axis=1)
    return float(ratio((nearest - within) * (sizes[own] > 1), np.maximum(nearest, within)).mean())


class SpectralAngleKMeans(ClusterMixin, BaseEstimator):
    """K-means on the angle between spectra, which ignores their brightness.

    Li and Jia (Spectrosc. Spectral Anal. 33 (2013) 780) take the class count with the largest
    between-class difference, but give no formula. Here that is the mean silhouette of the angles:
    how much nearer a spectrum lies to its own class than to the next, from -1 to 1. Unlike the
    between-class scatter it does not grow with the count. Choosing takes at most 5,000 spectra.

    Parameters
    ----------
    n_classes : int, optional
        By default the best count from 2 to `max_classes`.
    max_classes : int
    n_starts : int
        Random starts for each count; the one with the tightest classes is kept.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_classes_ : int
        Fewer than asked for if the spectra point in fewer directions.
    labels_ : ndarray of shape (n_samples,)
        Classes are numbered in order of first appearance.
    cluster_centers_ : ndarray of shape (n_classes_, n_bands)
        Of unit length.
    class_counts_, criterion_ : ndarray of shape (n_counts,)
        The counts compared and the silhouette of each; empty if `n_classes` was given.
    """

    def __init__(
        self,
        n_classes: int | None = None,
        max_classes: int = 10,
        n_starts: int = 10,
        random_state: Any = 0,
    ) -> None:
        self.n_classes = n_classes
        self.max_classes = max_classes
        self.n_starts = n_starts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_bands)."""
        directions = _unit(validate_data(self, X, dtype=np.float64))
        n_samples, n_bands = directions.shape
        check_scalar(self.max_classes, "max_classes", Integral, min_val=2)
        check_scalar(self.n_starts, "n_starts", Integral, min_val=1)
        if self.n_classes is None:
            check_size(n_samples, "choosing the class count")
        else:
            check_scalar(self.n_classes, "n_classes", Integral, min_val=1)
        random = check_random_state(self.random_state)
        # Wide spectra span only n_samples dimensions, and keep their angles there.
        points = (
            np.transpose(np.linalg.qr(directions.T, mode="r"))
            if n_bands > n_samples
            else directions
        )

        if self.n_classes is None:
            self.class_counts_ = np.arange(2, max(min(self.max_classes, n_samples - 1), 2) + 1)
            options = [_cluster(points, n, self.n_starts, random) for n in self.class_counts_]
            angles = np.arccos(np.clip(points @ points.T, -1, 1))
            np.fill_diagonal(angles, 0)
            self.criterion_ = np.array([_silhouette(angles, labels) for labels in options])
            labels = options[first_lowest(-self.criterion_, 1e-7)]
        else:
            self.class_counts_, self.criterion_ = np.zeros(0, dtype=int), np.zeros(0)
            labels = _cluster(points, min(self.n_classes, n_samples), self.n_starts, random)

        classes = np.array(list(dict.fromkeys(labels)))
        self.cluster_centers_ = _unit((classes[:, None] == labels) @ directions)
        self.n_classes_ = len(classes)
        self.labels_ = _closest(directions @ self.cluster_centers_.T)
        return self

    def predict(self, X: ArrayLike) -> Indices:
        """Give each row of X the class whose centre is at the smallest angle."""
        check_is_fitted(self)
        directions = _unit(validate_data(self, X, dtype=np.float64, reset=False))
        return _closest(directions @ self.cluster_centers_.T)
