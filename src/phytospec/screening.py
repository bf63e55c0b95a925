"""Sub-bands in which the classes' mean spectra differ."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.settings import Count, NotNegative, check_settings

__all__ = ["VariationScreen"]


class VariationScreen(SelectorMixin, BaseEstimator):
    """Keep runs of bands where the class means have a high coefficient of variation.

    From the ramie brown spot paper of Wang, Cui, Li and Cao.

    Parameters
    ----------
    threshold : float
        The least standard deviation (n - 1) of the class means, over their mean.
    min_run : int
        The fewest neighbouring bands that make a sub-band. Where there is no such run, the
        `min_run` neighbouring bands with the highest mean coefficient stand in.

    Attributes
    ----------
    variation_ : ndarray of shape (n_bands,)
    sub_bands_ : list of slice
    passed_ : bool
        False where no run reached the threshold.
    """

    def __init__(self, threshold: NotNegative = 0.1, min_run: Count = 5) -> None:
        self.threshold = threshold
        self.min_run = min_run

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_settings(self)
        spectra, labels = validate_data(self, X, y, dtype=np.float64)
        classes = np.unique(labels)
        if len(classes) < 2:
            raise ValueError("screening needs at least two classes, and y has one class")
        means = np.stack([spectra[labels == name].mean(axis=0) for name in classes])
        level = np.abs(means.mean(axis=0))
        self.variation_ = np.divide(
            means.std(axis=0, ddof=1), level, out=np.zeros_like(level), where=level > 0
        )
        edges = np.flatnonzero(np.diff(self.variation_ >= self.threshold, prepend=0, append=0))
        runs = [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
        self.sub_bands_ = [run for run in runs if run.stop - run.start >= self.min_run]
        self.passed_ = bool(self.sub_bands_)
        if not self.passed_:
            width = min(self.min_run, len(level))
            start = int(np.convolve(self.variation_, np.ones(width), "valid").argmax())
            self.sub_bands_ = [slice(start, start + width)]
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[np.r_[tuple(self.sub_bands_)]] = True
        return mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
