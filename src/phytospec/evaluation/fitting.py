"""Fit methods on one fold, step by step, each step on the rows that it may see."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import has_fit_parameter

from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.folds import Fold, nested_fold
from phytospec.evaluation.methods import Choice, Details, Fitted, Method, Step
from phytospec.evaluation.scores import error, lead
from phytospec.evaluation.wrapped import takes_groups, unset_wavelengths
from phytospec.pls import PLSCV, cv_predictions
from phytospec.validation.splits import Rows

Steps = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    """The first steps of a method, or all of them, fitted on a fold.

    Attributes
    ----------
    features : (n_samples, n_features)
        Every row as the steps give it on, or as the model that ends them takes it.
    bands : (n_bands,) of bool, or None
        The bands that the features come from, if a step selected some.
    """

    features: NDArray[np.float64]
    steps: Steps = ()
    estimators: tuple[Any, ...] = ()
    bands: NDArray[np.bool_] | None = None
    details: Details = field(default_factory=Details)

    @property
    def pipeline(self) -> Pipeline:
        return make_pipeline(*self.estimators)

    @property
    def n_features(self) -> int:
        return self.details.n_features or self.features.shape[1]

    def apply(self, action: str, rows: Rows) -> NDArray[Any]:
        """Call a method of the model, such as `predict`, on some rows."""
        with _running(self.steps[-1]):
            return np.asarray(getattr(self.estimators[-1], action)(self.features[rows]))


class Fitter:
    """Fits methods on one fold of a case, and each run of steps that they share only once."""

    def __init__(self, case: Case, fold: Fold) -> None:
        self.case, self.fold = case, fold
        self.fits: dict[Steps, Fit] = {(): Fit(case.X)}

    def fit(self, method: Method) -> Fit:
        """Fit a method, or take the best of those that it chooses among; the first wins a tie."""
        if not method.among:
            return self.transformed(method.steps, ends_in_model=True)
        fits = {value: self.fit(other) for value, other in method.among.items()}
        errors = {value: self.choice_error(fit) for value, fit in fits.items()}
        value = min(errors, key=errors.__getitem__)
        choice = Choice(value, lead(list(errors.values()), self.case.task))
        details = replace(fits[value].details, choices={method.setting: choice}, traces={})
        return replace(fits[value], details=details)

    def transformed(self, steps: Steps, ends_in_model: bool = False) -> Fit:
        """Fit some steps."""
        if steps not in self.fits:
            before = self.transformed(steps[:-1])
            with _running(steps[-1]):
                self.fits[steps] = self._extend(before, steps[-1], ends_in_model)
        return self.fits[steps]

    def tested(self, fit: Fit) -> NDArray[Any]:
        """The predictions that the fold reports."""
        if self.fold.reports_cross_validation:
            return self._cross_validated(fit)[1]
        return np.ravel(fit.apply("predict", self.fold.test))

    def choice_error(self, fit: Fit) -> float:
        """The error on the fold's `choice_splits`."""
        if self.fold.chooses_on_test:
            return error(self.case.y[self.fold.test], self.tested(fit), self.case.task)
        if _first_on_train(fit) == len(fit.steps) - 1 and np.isfinite(fit.details.inner_error):
            return fit.details.inner_error
        rows, predicted = self._cross_validated(fit)
        return error(self.case.y[rows], predicted, self.case.task)

    def _cross_validated(self, fit: Fit) -> tuple[Rows, NDArray[Any]]:
        """The rows of `choose` and their held-out predictions. Only `train` steps are refitted."""
        fold, model = self.fold, fit.estimators[-1]
        first = _first_on_train(fit)
        if first == len(fit.steps) - 1 and isinstance(model, PLSCV):
            X, y = fit.features[fold.choose], self.case.y[fold.choose]
            return fold.choose, cv_predictions(X, y, model.n_components_, fold.choice_splits)[:, -1]
        parts = []
        for inner in self._inner_folds:
            fitter = Fitter(self.case, inner)
            fitter.fits[fit.steps[:first]] = self.fits[fit.steps[:first]]
            parts.append(fitter.tested(fitter.transformed(fit.steps, ends_in_model=True)))
        rows = np.concatenate([inner.test for inner in self._inner_folds])
        return np.sort(rows), np.concatenate(parts)[np.argsort(rows)]

    @cached_property
    def _inner_folds(self) -> list[Fold]:
        fold, n_folds = self.fold, min(len(self.fold.choice_splits), 10)
        return [
            replace(
                nested_fold(self.case, fold.choose[train], fold.choose[test], n_folds, fold.number),
                seed_offset=fold.seed_offset,
            )
            for train, test in fold.choice_splits
        ]

    def _extend(self, before: Fit, step: Step, is_model: bool) -> Fit:
        case, fold = self.case, self.fold
        rows = getattr(fold, step.rows)
        estimator = clone(step.estimator).set_params(**self._settings(step, before, rows))
        seen = self.fits[before.steps[: len(before.steps) - step.looks_back]].features
        arguments = self._arguments(estimator, before, rows)
        features = given = before.features
        if is_model:
            estimator.fit(seen[rows], case.y[rows], **arguments)
            if step.rows == "choose" and fold.chooses_on_test:
                estimator.refit(features[fold.train], case.y[fold.train])
        else:
            # Each call gets a copy, as a step may write into its input, and its own rows alone.
            if step.looks_back or not _embeds(estimator):
                own = estimator.fit(seen[rows], case.y[rows], **arguments).transform(given[rows])
            else:
                own = estimator.fit_transform(seen[rows], case.y[rows], **arguments)
            if issparse(own):
                raise InputError("it gives a sparse matrix; set it to give a dense one")
            own = np.asarray(own)
            features = np.empty((len(seen), own.shape[1]), own.dtype)
            features[rows] = own
            if len(others := np.delete(np.arange(len(seen)), rows)):
                features[others] = estimator.transform(given[others])
        if step.keeps_bands and features.shape != before.features.shape:
            raise InputError("preprocessing must keep every band; put this step under pipelines")
        if step.place and not np.isfinite(features).all():
            raise InputError("it gives values that are missing or infinite")
        if "cv" in estimator.get_params(deep=False):
            estimator.cv = step.estimator.cv  # a saved model has no use for these rows

        fitted = Fitted(estimator, before.features, features, case, fold)
        details = step.describe(fitted) if step.describe else Details()
        support = estimator.get_support() if hasattr(estimator, "get_support") else details.bands
        bands = before.bands
        if support is not None and (among := self._bands_of(before)) is not None:
            bands = among.copy()
            bands[among] = support
        details = replace(
            details,
            choices=before.details.choices | details.choices,
            traces=before.details.traces | details.traces,
        )
        return Fit(features, (*before.steps, step), (*before.estimators, estimator), bands, details)

    def _bands_of(self, fit: Fit) -> NDArray[np.bool_] | None:
        """The bands that the features are, unless they are no longer one a band."""
        bands = np.ones(self.case.X.shape[1], bool) if fit.bands is None else fit.bands
        return bands if bands.sum() == fit.features.shape[1] else None

    def _settings(self, step: Step, before: Fit, rows: Rows) -> dict[str, Any]:
        """What the data and the fold tell an estimator: its wavelengths, splits and seeds."""
        own = step.estimator.get_params(deep=False)
        settings: dict[str, Any] = {
            key: (self.case.seed if seed is None else seed) + self.fold.seed_offset
            for key, seed in step.estimator.get_params().items()
            if key.endswith("random_state") and isinstance(seed, int | None)
        }
        bands = self._bands_of(before)
        if self.case.has_wavelengths and bands is not None:
            wavelengths = self.case.wavelengths[bands]
            settings |= dict.fromkeys(unset_wavelengths(step.estimator), wavelengths)
        if "cv" in own and step.folds is not None:
            if step.folds == "fold" and step.rows != "prepare":
                splits = self.fold.inner if step.rows == "train" else self.fold.choice_splits
            else:
                splits = self.case.take(rows).splits(5 if step.folds == "fold" else step.folds)
            settings["cv"] = splits
            # The usual score, R², is undefined on one row, and the first candidate would win.
            uses_r2 = own.get("scoring", "") is None and not self.case.classes
            if uses_r2 and any(len(test) < 2 for _, test in splits):
                settings["scoring"] = "neg_mean_squared_error"
        return settings | (step.given(self.fold) if step.given else {})

    def _arguments(self, estimator: Any, before: Fit, rows: Rows) -> dict[str, Any]:
        """The groups and the pixels of some rows, for an estimator that takes them."""
        case = self.case
        arguments: dict[str, Any] = {}
        if self.fold.groups is not None and takes_groups(estimator):
            arguments["groups"] = self.fold.groups[rows]
        if has_fit_parameter(estimator, "pixels") and (own := case.take(rows)).pixels is not None:
            pixels = own.pixels
            for earlier in before.estimators:
                pixels = earlier.transform(pixels)
            arguments |= {"pixels": pixels, "pixel_rows": own.pixel_rows}
        return arguments


def _embeds(estimator: Any) -> bool:
    """Whether its own rows take their fitted coordinates. PLS would give the target's too."""
    return hasattr(estimator, "fit_transform") and not hasattr(estimator, "predict")


def _first_on_train(fit: Fit) -> int:
    return [step.rows for step in fit.steps].index("train")


@contextmanager
def _running(step: Step) -> Iterator[None]:
    """Name a user's step in whatever it raises. A fault in one of ours stays as it is."""
    try:
        with warnings.catch_warnings():
            if step.may_stop_early:
                warnings.simplefilter("ignore", ConvergenceWarning)
            yield
    except Exception as error:
        if not step.place:
            raise
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{step.place}: {cause}") from error
