"""What all selectors share: checks, the support mask and the data that they work on."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats, Indices
from phytospec.errors import InputError
from phytospec.pls.folds import Folds
from phytospec.pls.problem import centred, cross_validate
from phytospec.pls.products import columns
from phytospec.pls.tall import FoldProducts, is_tall
from phytospec.pls.ties import error_tolerance, first_lowest, largest_first
from phytospec.validation.arrays import is_clean_pair


@dataclass(frozen=True)
class Calibration:
    """Centred spectra and target, with their splits."""

    X: Floats
    y: Floats
    folds: Folds
    groups: NDArray[Any] | None
    tolerance: float  # errors closer than this are tied

    @cached_property
    def fold_products(self) -> FoldProducts | None:
        return FoldProducts(self.X, self.y, self.folds) if is_tall(self.X, self.folds) else None

    def rmsecv(self, bands: Indices | slice, max_components: int) -> Floats:
        if self.fold_products:
            return self.fold_products.fit(bands, max_components)[0]
        X = self.X[:, bands] if isinstance(bands, slice) else columns(self.X, bands)
        return cross_validate(X, self.y, max_components, self.folds)

    def best_n_components(self, max_components: int) -> int:
        """The component count of lowest RMSECV on all bands."""
        return 1 + first_lowest(self.rmsecv(slice(None), max_components), self.tolerance)


class Selector(SelectorMixin, BaseEstimator):
    """Keeps the bands in `support_`."""

    def _keep(self, bands: Indices) -> Self:
        self.support_ = np.zeros(self.n_features_in_, dtype=bool)
        self.support_[bands] = True
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_

    def _check_counts(self, **minima: int) -> None:
        for name, minimum in minima.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < minimum:
                raise self._refusal(name, f"a whole number of at least {minimum}")

    def _check_between(self, name: str, low: float, high: float, *, ends: bool = True) -> None:
        value = getattr(self, name)
        number = float(value) if isinstance(value, Real) else np.nan
        if not (low <= number <= high if ends else low < number < high):
            raise self._refusal(name, f"{'' if ends else 'strictly '}between {low} and {high}")

    def _check_choice(self, name: str, choices: tuple[str, ...]) -> None:
        if getattr(self, name) not in choices:
            raise self._refusal(name, " or ".join(map(repr, choices)))

    def _refusal(self, name: str, wanted: str) -> InputError:
        owner, value = type(self).__name__, getattr(self, name)
        return InputError(f"{owner}: {name} must be {wanted}, not {value!r}")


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
        self._check_counts(max_components=1)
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
