"""The stack, both kinds of PLS and the ten-band model as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.prediction.classes import Calling, class_shares
from phytospec.prediction.predictor import Predictor
from phytospec.priors.fitting import with_prior
from phytospec.priors.sources import prior_for
from phytospec.training.baseline import fit_baseline
from phytospec.training.faults import find_faults
from phytospec.training.preprocessed_pls import fit_preprocessed_pls
from phytospec.training.stack import fit_stack
from phytospec.training.ten_bands import fit_ten_bands

METHODS = ("stack", "baseline", "preprocessed-pls", "ten-band")


class SpectraEstimator(BaseEstimator):
    """Checks the arguments of `fit` and `predict` as scikit-learn does."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def _training_rows(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, fewest: int
    ) -> tuple[Floats, NDArray[Any]]:
        numeric = not is_classifier(self)
        spectra, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=numeric, ensure_min_samples=fewest
        )
        check_consistent_length(spectra, groups)
        if not numeric:
            check_classification_targets(target)
            self.classes_ = np.unique(target)
            if len(self.classes_) < 2:
                raise ValueError("y has only one class")
        return spectra, target

    def _new_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class _Spectral(SpectraEstimator):
    def __init__(
        self,
        method: str = "stack",
        wavelengths: ArrayLike | None = None,
        random_state: int = 0,
        screen: bool = True,
    ) -> None:
        self.method = method
        self.wavelengths = wavelengths
        self.random_state = random_state
        self.screen = screen

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to (n_samples, n_bands) spectra; rows that share a group are held out together."""
        if self.method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {self.method!r}")
        spectra, target = self._training_rows(X, y, groups, fewest=4)
        groups = None if groups is None else np.asarray(groups)
        case = Case.of(
            spectra, target, groups, self.wavelengths, is_classifier(self), self.random_state
        )
        self.faults_ = find_faults(case) if self.screen else np.full(len(target), "")
        case = case.take(np.flatnonzero(self.faults_ == ""))
        if case.n_groups < 2:
            raise InputError("there must be at least 2 groups")
        if self.method == "baseline":
            fitted = fit_baseline(case)
            self.predictor_, self.n_components_ = fitted.predictor, fitted.n_components
            self.vip_, self.errors_ = fitted.vip, fitted.errors
        elif self.method == "stack":
            self.predictor_ = self._fit_stack(case)
        else:
            fit = fit_ten_bands if self.method == "ten-band" else fit_preprocessed_pls
            self.predictor_ = fit(case)
        if case.classes:
            self.shares_ = class_shares(case.y, case.n_classes)
        return self

    def _fit_stack(self, case: Case) -> Predictor:
        return fit_stack(case)

    def dissent(self, X: ArrayLike) -> Floats:
        """How much the members disagree on each of (n_samples, n_bands) spectra."""
        spectra = self._new_rows(X)
        return self.predictor_.predict_with_dissent(spectra)[1]


class SpectralRegressor(RegressorMixin, _Spectral):
    """One of phytospec's own methods, without the comparison.

    Parameters
    ----------
    method : {"stack", "baseline", "preprocessed-pls", "ten-band"}
    wavelengths : (n_bands,), optional
        In nm. They keep smoothing from crossing a gap, and give the ten bands their width.
    random_state : int
        Draws the inner folds.
    screen : bool
        Leave out bad scans and grossly wrong lab values.
    prior : {"lma", "nitrogen", "chlorophyll", "water"}, Model or path, optional
        Start the stack from the leaf prior for that trait, or from an earlier model. Your own
        cross-validation must not hold out a sample that such a model was trained on.

    Attributes
    ----------
    predictor_ : Predictor
    faults_ : (n_samples,) of str
        Why a row was left out; empty for the others.
    n_components_, vip_, errors_
        Of the baseline only. `errors_` has the cross-validated error of each component count.
    """

    def __init__(
        self,
        method: str = "stack",
        wavelengths: ArrayLike | None = None,
        random_state: int = 0,
        screen: bool = True,
        prior: Any = None,
    ) -> None:
        super().__init__(method, wavelengths, random_state, screen)
        self.prior = prior

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to (n_samples, n_bands) spectra; rows that share a group are held out together."""
        if self.prior is not None and self.method != "stack":
            raise InputError(f"a prior goes with the stack, not with {self.method!r}")
        return super().fit(X, y, groups)

    def _fit_stack(self, case: Case) -> Predictor:
        if self.prior is None:
            return fit_stack(case)
        prior = prior_for(self.prior, case.X, case.wavelengths if case.has_wavelengths else None)
        return with_prior(fit_stack(case), case, prior)

    def predict(self, X: ArrayLike) -> Floats:
        """Predict (n_samples,) values from (n_samples, n_bands) spectra."""
        spectra = self._new_rows(X)
        return self.predictor_.predict(spectra)


class SpectralClassifier(ClassifierMixin, _Spectral):
    """As `SpectralRegressor`, for classes."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give (n_samples, n_classes) probabilities, calibrated on held-out training rows."""
        spectra = self._new_rows(X)
        return self.predictor_.predict(spectra)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Call each row's class so that every class counts equally, however rare in training."""
        calls = Calling().call(self.predict_proba(X), self.shares_)
        return self.classes_[calls]
