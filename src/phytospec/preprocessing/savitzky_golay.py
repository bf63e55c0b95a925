"""Smoothing and derivatives by local polynomials."""

from math import factorial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.filters import LocalFilters, polynomial_filters
from phytospec.grid import check_wavelengths, segments
from phytospec.settings import Natural, Odd, check_settings


def _filter_matrix(
    wavelengths: Floats, window: int, order: int, derivative: int
) -> sparse.csr_array:
    """Return the matrix that filters one run of bands; row i gives the result at band i."""
    n_bands = len(wavelengths)
    window = min(window, n_bands)
    starts = np.clip(np.arange(n_bands) - window // 2, 0, n_bands - window)
    bands = starts + np.arange(window)[:, None]
    steps = np.ptp(wavelengths[bands], axis=0) / (window - 1) if window > 1 else 1
    offsets = (wavelengths[bands] - wavelengths) / steps
    filters = polynomial_filters(offsets, np.ones((1, 1)), min(order, window - 1), derivative)
    weights = filters * factorial(derivative) / steps**derivative
    row_starts = np.arange(n_bands + 1) * window
    return sparse.csr_array((weights.T.ravel(), bands.T.ravel(), row_starts), (n_bands, n_bands))


class SavitzkyGolay(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Smooth or differentiate spectra with a polynomial fitted around each band.

    The polynomials are fitted at the true wavelengths, so uneven spacing is handled exactly, and
    no window crosses a gap. Near the end of a run of bands the window stays inside it. A short
    run gets a smaller window and order; its derivative is zero if it has too few bands for one.

    Savitzky and Golay, Anal. Chem. 36 (1964) 1627.

    Parameters
    ----------
    wavelengths : array-like of shape (n_bands,), optional
        In nm. Without them the bands are evenly spaced and derivatives are per band.
    window : int
        Odd number of bands in each fit.
    order : int
        Degree of the polynomial, less than `window`.
    derivative : int
        0 smooths; 1 and 2 give derivatives per nm and per nm squared. At most `order`.

    Attributes
    ----------
    filter_ : sparse array of shape (n_bands, n_bands)
        The result is `X @ filter_.T`.
    """

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        window: Odd = 11,
        order: Natural = 2,
        derivative: Natural = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.window = window
        self.order = order
        self.derivative = derivative

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Build the filter. Nothing is learnt from the spectra."""
        validate_data(self, X)
        check_settings(self)
        if not self.derivative <= self.order < self.window:
            raise InputError(
                f"SavitzkyGolay: order must be at least the derivative ({self.derivative}) and "
                f"under the window ({self.window}), not {self.order}"
            )
        wavelengths = check_wavelengths(self.wavelengths, self.n_features_in_)
        runs = [
            _filter_matrix(wavelengths[bands], self.window, self.order, self.derivative)
            for bands in segments(wavelengths)
        ]
        matrix = sparse.block_diag(runs, format="csr")
        self.entries_ = matrix.data, matrix.indices, matrix.indptr  # skops trusts no sparse array
        return self

    @property
    def filter_(self) -> sparse.csr_array:
        return sparse.csr_array(self.entries_, (self.n_features_in_, self.n_features_in_))

    def transform(self, X: ArrayLike) -> Floats:
        """Filter each row of X, of shape (n_samples, n_bands)."""
        check_is_fitted(self)
        spectra = validate_data(self, X, dtype=np.float64, reset=False)
        return LocalFilters(*self.entries_).apply(spectra)
