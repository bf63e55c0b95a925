"""PLS regression as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import StrictBool
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.pls.compiled.engine import fit_once
from phytospec.pls.folds import Folds
from phytospec.pls.problem import centred, cross_validate, ratio, vip_scores
from phytospec.pls.ties import error_tolerance, first_lowest
from phytospec.settings import Count, check_settings


class _LinearPLS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, RegressorMixin, BaseEstimator):
    def predict(self, X: ArrayLike) -> Floats:
        """Predict (n_samples,) targets from (n_samples, n_bands) spectra."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_

    def transform(self, X: ArrayLike) -> Floats:
        """Return the (n_samples, n_components) scores of (n_samples, n_bands) spectra."""
        check_is_fitted(self)
        spectra = validate_data(self, X, dtype=np.float64, reset=False)
        return (spectra - self.x_mean_) / self.x_scale_ @ self.x_rotations_

    @property
    def _n_features_out(self) -> int:
        return self.x_rotations_.shape[1]

    def _validate(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        spectra, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        return spectra, target.astype(np.float64, copy=False)

    def _fit(self, X: Floats, y: Floats, n_components: int, scale: bool) -> Self:
        bands, target = centred(X), centred(y)
        factors = np.ones(X.shape[1])
        if scale:
            factors = ratio(factors, bands.std(axis=0, ddof=1))
            bands *= factors
        # Never the kernel: for a single model it saves nothing and costs half the digits.
        coefficients, directions, explained, scores, mixing = fit_once(
            bands, target, min(int(n_components), *X.shape)
        )
        self.coef_ = coefficients * factors
        self.x_mean_, self.x_scale_ = X.mean(axis=0), 1 / np.where(factors > 0, factors, 1.0)
        self.intercept_ = float(y.mean() - self.x_mean_ @ self.coef_)
        directions = directions.copy()  # from a strided view, which is slow to read again and again
        self.vip_ = vip_scores(directions, explained)

        # Weights have unit length and a positive largest entry, or are zero past the rank.
        largest = directions[np.arange(len(directions)), np.abs(directions).argmax(axis=1)]
        units = ratio(np.sign(largest) * (explained > 0), np.linalg.norm(directions, axis=1))
        self.x_weights_, self.x_scores_ = directions.T * units, scores.T * units
        self.x_rotations_ = directions.T @ (mixing.T * units)
        projectors = ratio(self.x_scores_, np.square(self.x_scores_).sum(axis=0)).T
        self.x_loadings_ = (projectors @ bands).T
        self.y_loadings_ = ratio(projectors @ target, target.std(ddof=1) if scale else 1.0)[None]
        return self


class PLS(_LinearPLS):
    """Partial least squares regression of one target (Wold et al., CILS 58 (2001) 109).

    Parameters
    ----------
    n_components : int
        Components past the rank of the data change nothing.
    scale : bool
        Divide each band by its standard deviation. Bands are always centred.

    Attributes
    ----------
    coef_ : (n_bands,)
    intercept_ : float
        Predictions are ``X @ coef_ + intercept_``, in the units of the data as given.
    vip_ : (n_bands,)
        Variable importance in projection; its squares average 1.
    x_scores_ : (n_samples, n_components)
    x_weights_, x_loadings_, x_rotations_ : (n_bands, n_components)
    y_loadings_ : (1, n_components)
        As in scikit-learn's `PLSRegression`, signs included; with `scale`, of the standardised
        bands and target. Components past the rank are zero, and there are never more columns
        than rows or bands.
    x_mean_, x_scale_ : (n_bands,)
        `transform` gives ``(X - x_mean_) / x_scale_ @ x_rotations_``.
    """

    def __init__(self, n_components: Count = 2, scale: StrictBool = False) -> None:
        self.n_components = n_components
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to (n_samples, n_bands) spectra and (n_samples,) targets."""
        check_settings(self)
        return self._fit(*self._validate(X, y), self.n_components, self.scale)


class PLSCV(_LinearPLS):
    """Centred PLS with the component count of lowest RMSECV; the fewest, if several tie.

    Parameters
    ----------
    max_components : int
    cv : int, splitter, or list of (train, test) rows

    Attributes
    ----------
    n_components_ : int
    rmsecv_ : (max_components,)
        The error for 1, 2, ... components.
    coef_, intercept_, vip_, x_scores_, x_loadings_ and so on
        As in `PLS`, refitted on all rows.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, max_components: Count = 10, cv: Any = 5) -> None:
        self.max_components = max_components
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit; with (n_samples,) `groups`, an integer `cv` keeps each group in one fold."""
        check_settings(self)
        X, y = self._validate(X, y)
        folds = Folds.from_cv(self.cv, X, y, groups)
        self.rmsecv_ = cross_validate(X, y, int(self.max_components), folds)
        self.n_components_ = 1 + first_lowest(self.rmsecv_, error_tolerance(y))
        return self._fit(X, y, self.n_components_, scale=False)

    def refit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the `n_components_` already chosen to other rows; `rmsecv_` stays as it is."""
        check_is_fitted(self)
        return self._fit(*self._validate(X, y), self.n_components_, scale=False)
