"""What all selectors share: checks, the support mask and the data that they work on."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.products import columns, cross_products
from phytospec.pls.folds import Folds
from phytospec.pls.problem import Problem, centred, score_by_gram, score_products
from phytospec.pls.ties import error_tolerance, first_lowest, largest_first
from phytospec.settings import check_settings
from phytospec.validation.arrays import is_clean_pair

MIN_TALL_ROWS = 1000  # with fewer, the X'X of a subset is quickly formed anew


@dataclass(frozen=True)
class Calibration:
    """Centred spectra and target, with their splits."""

    X: Floats
    y: Floats
    folds: Folds
    groups: NDArray[Any] | None
    tolerance: float  # errors closer than this are tied

    @cached_property
    def fold_products(self) -> Floats | None:
        """Each fold's X'X and one of no rows, if they are much smaller than X."""
        n_samples, n_bands = self.X.shape
        is_tall = n_samples >= max(MIN_TALL_ROWS, 2 * len(self.folds.test) * n_bands)
        if not (is_tall and self.folds.is_partition):
            return None
        masks = np.vstack([self.folds.test, np.zeros(n_samples)])
        return cross_products(self.X, self.y, np.arange(n_bands), masks)

    def by_gram(
        self, bands: Indices, n_components: int, left_out: Floats
    ) -> tuple[Floats, Floats] | None:
        """As `score_by_gram`, where `left_out` has the folds and at most one model more."""
        n_folds = len(self.folds.test)
        if self.fold_products is not None and not left_out[n_folds:].any():
            return score_products(self.fold_products[: len(left_out)], n_folds, bands, n_components)
        if self.folds.is_partition:
            return score_by_gram(self.X, self.y, bands, left_out, n_folds, n_components)
        return None

    def rmsecv(self, bands: Indices, max_components: int) -> Floats:
        """The error of 1, 2, ... components. Here and in `by_gram`, `bands` must rise."""
        if fit := self.by_gram(bands, max_components, self.folds.test):
            return np.sqrt(fit[0] / self.folds.n_predictions)
        X = self.X if len(bands) == self.X.shape[1] else columns(self.X, bands)
        return Problem.of(X, self.y, max_components, len(self.folds.test)).rmsecv(self.folds)

    def best_n_components(self, max_components: int) -> int:
        """The component count of lowest RMSECV on all bands."""
        errors = self.rmsecv(np.arange(self.X.shape[1]), max_components)
        return 1 + first_lowest(errors, self.tolerance)


class Selector(SelectorMixin, BaseEstimator):
    """Keeps the bands in `support_`."""

    def _keep(self, bands: Indices) -> Self:
        self.support_ = np.zeros(self.n_features_in_, dtype=bool)
        self.support_[bands] = True
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_


class SupervisedSelector(Selector):
    """A selector that uses the target, with inner splits `cv` and up to `max_components`."""

    __metadata_request__fit: ClassVar = {"groups": True}

    cv: Any
    max_components: int

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select bands.

        Parameters
        ----------
        X : (n_samples, n_bands)
        y : (n_samples,)
        groups : (n_samples,), optional
            With groups, an integer `cv` means grouped folds, and resampling draws whole groups.
        """
        check_settings(self)
        spectra, target = validate_data(
            self,
            X,
            y,
            skip_check_array=is_clean_pair(X, y),
            dtype=np.float64,
            y_numeric=True,
            ensure_min_samples=2,
        )
        labels = None
        if groups is not None:
            labels = np.asarray(groups)
            check_consistent_length(spectra, labels)
        folds = Folds.from_cv(self.cv, spectra, target, labels)
        target = centred(target)
        data = Calibration(centred(spectra), target, folds, labels, error_tolerance(target))
        return self._keep(self._select(data))

    @abstractmethod
    def _select(self, data: Calibration) -> Indices:
        """Check the parameters, set the fitted attributes and return the chosen bands."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def passing_or_best(passes: NDArray[np.bool_], merit: Floats) -> Indices:
    """The bands that pass or, if none does, the one of highest merit."""
    return np.flatnonzero(passes) if passes.any() else largest_first(merit)[:1]
