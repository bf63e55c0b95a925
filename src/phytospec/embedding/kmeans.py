"""Clustering by spectral angle."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import (
    check_is_fitted,
    check_random_state,
    validate_data,
)

from phytospec.arrays import Floats, Indices
from phytospec.embedding.limit import MAX_SAMPLES, check_size
from phytospec.pls.compiled.clusters import ROUNDING, cluster
from phytospec.pls.problem import ratio
from phytospec.pls.ties import first_lowest
from phytospec.settings import Count, Several, check_settings


def _unit(vectors: Floats) -> Floats:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)


def _closest(cosines: Floats) -> Indices:
    """Return the first class along axis 1 whose cosine is, but for rounding, the largest."""
    return np.argmax(cosines >= cosines.max(axis=1, keepdims=True) - ROUNDING, axis=1)


def _silhouette(angles: Floats, labels: Indices) -> float:
    _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(labels):
        return 0.0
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
        n_classes: Count | None = None,
        max_classes: Several = 10,
        n_starts: Count = 10,
        random_state: Any = 0,
    ) -> None:
        self.n_classes = n_classes
        self.max_classes = max_classes
        self.n_starts = n_starts
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Cluster the rows of X, of shape (n_samples, n_bands)."""
        directions = _unit(validate_data(self, X, dtype=np.float64))
        n_samples = len(directions)
        check_settings(self)
        if self.n_classes is None:
            check_size(n_samples, "choosing the class count")
        random = check_random_state(self.random_state)
        is_kernel = n_samples <= MAX_SAMPLES
        table = directions @ directions.T if is_kernel else np.ascontiguousarray(directions)

        def tightest(count: int) -> Indices:
            labels, cosines = cluster(table, is_kernel, random.uniform(size=(count, self.n_starts)))
            return labels[first_lowest(-cosines, ROUNDING)]

        if self.n_classes is None:
            self.class_counts_ = np.arange(2, max(min(self.max_classes, n_samples - 1), 2) + 1)
            options = [tightest(count) for count in self.class_counts_.tolist()]
            angles = np.arccos(np.clip(table, -1, 1))
            np.fill_diagonal(angles, 0)
            self.criterion_ = np.array([_silhouette(angles, labels) for labels in options])
            labels = options[first_lowest(-self.criterion_, 1e-7)]
        else:
            self.class_counts_, self.criterion_ = np.zeros(0, dtype=int), np.zeros(0)
            labels = tightest(min(self.n_classes, n_samples))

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
