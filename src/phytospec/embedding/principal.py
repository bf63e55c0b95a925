"""Principal component scores that stop at the rank of the data."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats

# Components with less of the first one's variance than this are rounding noise.
_RANK_TOLERANCE = 1e-12


class PrincipalScores(TransformerMixin, BaseEstimator):
    """PCA, with fewer components than asked for where the rank of the data is lower.

    Parameters
    ----------
    n_components : int or float
        A count, or as a float a share of the bands.
    whiten : bool

    Attributes
    ----------
    variances_ : (n_components,)
    """

    def __init__(self, n_components: float = 10, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the components of (n_samples, n_bands) spectra."""
        spectra = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        n_rows, n_bands = spectra.shape
        wanted = self.n_components
        if isinstance(wanted, float):
            wanted = round(wanted * n_bands)
        count = max(1, min(wanted, n_rows - 1, n_bands))
        if n_rows >= n_bands:
            solver = "covariance_eigh"
        else:
            solver = "arpack" if count * 10 <= n_rows else "full"
        # The covariance solver loses digits on spectra that are far from zero mean.
        self.mean_ = spectra.mean(axis=0)
        self.pca_ = PCA(count, svd_solver=solver, whiten=self.whiten, random_state=0)
        variances = self.pca_.fit(spectra - self.mean_).explained_variance_
        self.variances_ = variances[: max(1, np.sum(variances > _RANK_TOLERANCE * variances[0]))]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Give the (n_samples, n_components) scores."""
        check_is_fitted(self)
        spectra = validate_data(self, X, dtype=np.float64, reset=False)
        return self.pca_.transform(spectra - self.mean_)[:, : len(self.variances_)]
