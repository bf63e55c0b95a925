"""Corrections for each spectrum's own offset and gain."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.filters import snv_terms

_ROUNDING = 1e-12


def _centre_rows(X: Floats) -> Floats:
    """Subtract each row's mean. Taking off its first value first leaves a flat row exactly zero."""
    centred = X - X[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


class SNV(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standard normal variate: give each spectrum mean 0 and sample standard deviation 1.

    A flat spectrum becomes zeros. Nothing is learnt from the data.

    Barnes, Dhanoa and Lister, Appl. Spectrosc. 43 (1989) 772.
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Note the number of bands."""
        validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Standardise each row of X, of shape (n_samples, n_bands)."""
        spectra = validate_data(self, X, dtype=np.float64, reset=False)
        means, factors = snv_terms(spectra, ddof=1)
        return (spectra - means) * factors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class MSC(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Multiplicative scatter correction against the mean training spectrum.

    Each spectrum is regressed on the reference, x = offset + gain * reference, and becomes
    (x - offset) / gain. One that has nothing of the reference in it, such as a flat one, loses
    only its offset.

    Geladi, MacDougall and Martens, Appl. Spectrosc. 39 (1985) 491.

    Attributes
    ----------
    reference_ : ndarray of shape (n_bands,)
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Take the mean of X, of shape (n_samples, n_bands), as the reference."""
        self.reference_ = validate_data(self, X, dtype=np.float64).mean(axis=0)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Correct each row of X, of shape (n_samples, n_bands)."""
        check_is_fitted(self)
        centred = _centre_rows(validate_data(self, X, dtype=np.float64, reset=False))
        shape = _centre_rows(self.reference_[None])[0]
        overlaps = centred @ shape
        related = overlaps**2 > _ROUNDING**2 * np.vecdot(centred, centred) * (shape @ shape)
        gains = np.divide(overlaps, shape @ shape, out=np.ones(len(centred)), where=related)
        centred /= gains[:, None]
        centred += self.reference_.mean()
        return centred
