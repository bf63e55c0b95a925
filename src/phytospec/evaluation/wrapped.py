"""Look into scikit-learn's meta-estimators."""

from collections.abc import Iterator
from typing import Any

from sklearn import ensemble
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

_FIT_ON_SOME_BANDS = (
    SelectorMixin,
    ColumnTransformer,
    ensemble.BaggingClassifier,
    ensemble.BaggingRegressor,
)
_GIVEN_NO_SPECTRA = ("final_estimator", "transformer")
# Boosting routes nothing, and stacking forces all that it is given on its final estimator.
_ROUTE_NO_GROUPS = (
    ensemble.AdaBoostClassifier,
    ensemble.AdaBoostRegressor,
    ensemble.StackingClassifier,
    ensemble.StackingRegressor,
)


def takes_groups(estimator: Any) -> bool:
    """Whether its `fit` takes groups, for itself or to route to the estimators that it wraps."""
    parts = (estimator, *estimator.get_params().values())
    is_blocked = any(isinstance(one, _ROUTE_NO_GROUPS) for one in parts)
    return any(has_fit_parameter(one, "groups") for one in (parts[:1] if is_blocked else parts))


def unset_wavelengths(estimator: Any) -> Iterator[str]:
    """Name each empty `wavelengths` setting whose owner is given the estimator's own bands."""
    if estimator.get_params(deep=False).get("wavelengths", ()) is None:
        yield "wavelengths"
    for name, part in _on_the_same_bands(estimator):
        if isinstance(part, BaseEstimator):
            yield from (f"{name}__{key}" for key in unset_wavelengths(part))


def _on_the_same_bands(estimator: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(estimator, Pipeline):
        for name, step in estimator.steps:
            yield name, step
            if not isinstance(step, OneToOneFeatureMixin):
                return
    elif not isinstance(estimator, _FIT_ON_SOME_BANDS):
        for name, part in estimator.get_params().items():
            if "__" not in name and name not in _GIVEN_NO_SPECTRA:
                yield name, part


def class_weights(model: Any) -> Any:
    """The `class_weight` that shapes a fitted model's probabilities, if any does."""
    for inner in ("best_estimator_", "final_estimator_"):
        if hasattr(model, inner):
            return class_weights(getattr(model, inner))
    if isinstance(model, Pipeline):
        return class_weights(model[-1])
    if isinstance(model, CalibratedClassifierCV):
        return None
    found = (value for name, value in model.get_params().items() if name.endswith("class_weight"))
    return next(filter(None, found), None)
