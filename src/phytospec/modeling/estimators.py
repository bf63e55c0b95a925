"""The stack, and `compare` itself, as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from phytospec.grid import check_wavelengths
from phytospec.modeling.comparison import Settings, compare
from phytospec.modeling.methods import FITTERS
from phytospec.modeling.model import Method
from phytospec.modeling.problem import FEWEST_SAMPLES, dataset_of
from phytospec.modeling.record import Floats
from phytospec.modeling.training import Training
from phytospec.spectra import Quantity, Spectra


class _Base(BaseEstimator):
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

    def _outputs(self, X: ArrayLike) -> Floats:
        raise NotImplementedError


class _Regressor(RegressorMixin, _Base):
    def predict(self, X: ArrayLike) -> Floats:
        """Predict (n_samples,) values from (n_samples, n_bands) spectra."""
        return self._outputs(X)


class _Classifier(ClassifierMixin, _Base):
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give (n_samples, n_classes) probabilities, calibrated on held-out training rows."""
        return self._outputs(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give the likeliest class of each of (n_samples, n_bands) spectra."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class _Spectral(_Base):
    def __init__(
        self, method: Method = "stack", wavelengths: ArrayLike | None = None, random_state: int = 0
    ) -> None:
        self.method = method
        self.wavelengths = wavelengths
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to (n_samples, n_bands) spectra; rows that share a group are held out together."""
        settings = Settings(save=self.method, seed=self.random_state)
        spectra, target = self._training_rows(X, y, groups, fewest=4)
        grid = check_wavelengths(self.wavelengths, spectra.shape[1])
        data = Training.of(
            spectra,
            target,
            None if groups is None else np.asarray(groups),
            None if self.wavelengths is None else grid,
            is_classifier(self),
            settings.seed,
        )
        if data.n_groups < 2:
            raise ValueError("there must be at least 2 groups")
        self.predictor_ = FITTERS[settings.save](data)
        return self

    def _outputs(self, X: ArrayLike) -> Floats:
        spectra = self._new_rows(X)
        return self.predictor_.predict(spectra)


class SpectralRegressor(_Regressor, _Spectral):
    """One of the methods that `compare` can save, without the comparison.

    Parameters
    ----------
    method : {"stack", "baseline", "ten-band"}
    wavelengths : (n_bands,), optional
        In nm. They keep smoothing from crossing a gap, and give the ten bands their width.
    random_state : int
        Draws the inner folds.

    Attributes
    ----------
    predictor_ : Predictor
    """


class SpectralClassifier(_Classifier, _Spectral):
    """As `SpectralRegressor`, for classes."""


class _Compare(_Base):
    def __init__(
        self,
        method: Method = "stack",
        wavelengths: ArrayLike | None = None,
        quantity: Quantity = "reflectance",
        n_folds: int = 5,
        papers: tuple[str, ...] | None = None,
        guess_replicates: bool = True,
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.wavelengths = wavelengths
        self.quantity = quantity
        self.n_folds = n_folds
        self.papers = papers
        self.guess_replicates = guess_replicates
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Compare on (n_samples, n_bands) spectra; rows that share a group stay in one fold."""
        settings = Settings(
            save=self.method,
            outer_folds=self.n_folds,
            seed=self.random_state,
            papers=None if self.papers is None else tuple(self.papers),
            guess_replicates=self.guess_replicates,
        )
        values, target = self._training_rows(X, y, groups, FEWEST_SAMPLES)
        meta = pd.DataFrame({"id": [f"row{n + 1}" for n in range(len(values))], "target": target})
        if groups is not None:
            meta["group"] = np.asarray(groups)
        grid = check_wavelengths(self.wavelengths, values.shape[1])
        spectra = Spectra(values, grid, meta, self.quantity, self.wavelengths is not None)
        dataset = dataset_of(
            spectra, "target", task="classification" if is_classifier(self) else "regression"
        )
        self.comparison_ = compare(dataset, settings=settings)
        self.leaderboard_, self.model_ = self.comparison_.leaderboard, self.comparison_.model
        return self

    def outside_domain(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Flag those of (n_samples, n_bands) spectra that are unlike the training data."""
        return self._table(X)[:, -1] == 1

    def _table(self, X: ArrayLike) -> Floats:
        spectra = self._new_rows(X)
        used = np.isin(self.comparison_.case.wavelengths, self.model_.wavelengths)
        return self.model_.outputs(spectra[:, used])


class CompareRegressor(_Regressor, _Compare):
    """`compare` as an estimator: score every method, then predict with the one named.

    Parameters
    ----------
    method : {"stack", "baseline", "ten-band"}
    wavelengths : (n_bands,), optional
        In nm. Vegetation indices need them, and reflectance.
    quantity : str
        What the values measure.
    n_folds : int
    papers, guess_replicates
        As in `Settings`.
    random_state : int

    Attributes
    ----------
    leaderboard_ : DataFrame
    model_ : Model
        For `save_model`.
    comparison_ : Comparison
    """

    def predict_interval(self, X: ArrayLike) -> Floats:
        """Give the (n_samples, 2) bounds of the 90% conformal intervals."""
        return self._table(X)[:, 1:3]

    def _outputs(self, X: ArrayLike) -> Floats:
        return self._table(X)[:, 0]


class CompareClassifier(_Classifier, _Compare):
    """As `CompareRegressor`, for classes."""

    def _outputs(self, X: ArrayLike) -> Floats:
        probabilities = self._table(X)[:, 1:-1]
        # The model sorts classes as text, where 10 comes before 2.
        order = np.searchsorted(self.model_.classes, self._class_names)
        return probabilities[:, order]

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Compare on (n_samples, n_bands) spectra; rows that share a group stay in one fold."""
        super().fit(X, y, groups)
        if len(self.comparison_.case.y) != len(labels := np.ravel(np.asarray(y))):
            raise ValueError("y has blank classes")
        self._class_names = self.comparison_.case.y[np.unique(labels, return_index=True)[1]]
        return self
