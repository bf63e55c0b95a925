"""`compare` as scikit-learn estimators."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier

from phytospec.arrays import Floats
from phytospec.datasets.load import dataset_of
from phytospec.grid import check_wavelengths
from phytospec.spectra import Quantity, Spectra
from phytospec.studies.compare.comparison import compare
from phytospec.studies.compare.study import FEWEST_WITH_PRIOR, Compare
from phytospec.training.estimators import SpectraEstimator


class _Compare(SpectraEstimator):
    def __init__(
        self,
        method: str = "stack",
        wavelengths: ArrayLike | None = None,
        quantity: Quantity = "reflectance",
        n_folds: int = 5,
        papers: tuple[str, ...] | None = None,
        guess_replicates: bool = True,
        random_state: int = 0,
        pipelines: Mapping[str, Any] | None = None,
        positive: Any = None,
        threshold: float | None = None,
        prevalence: float | None = None,
        prior: Any = None,
    ) -> None:
        self.method = method
        self.wavelengths = wavelengths
        self.quantity = quantity
        self.n_folds = n_folds
        self.papers = papers
        self.guess_replicates = guess_replicates
        self.random_state = random_state
        self.pipelines = pipelines
        self.positive = positive
        self.threshold = threshold
        self.prevalence = prevalence
        self.prior = prior

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Compare on (n_samples, n_bands) spectra; rows that share a group stay in one fold."""
        fewest = Compare.fewest_samples if self.prior is None else FEWEST_WITH_PRIOR
        values, target = self._training_rows(X, y, groups, fewest)
        meta = pd.DataFrame({"id": [f"row{n + 1}" for n in range(len(values))], "target": target})
        if groups is not None:
            meta["group"] = np.asarray(groups)
        self.wavelengths_ = check_wavelengths(self.wavelengths, values.shape[1])
        dataset = dataset_of(
            Spectra(values, self.wavelengths_, meta, self.quantity, self.wavelengths is not None),
            "target",
            group=None if groups is None else "group",
            task="classification" if is_classifier(self) else "regression",
            independent=not self.guess_replicates,
        )
        options = ("papers", "pipelines", "positive", "threshold", "prevalence", "prior")
        self.comparison_ = compare(
            dataset,
            save=None if self.method == "stack" else self.method,
            folds=self.n_folds,
            seed=self.random_state,
            **{name: getattr(self, name) for name in options},
        )
        self.leaderboard_, (self.model_,) = (
            self.comparison_.leaderboard,
            self.comparison_.model.models,
        )
        if is_classifier(self):
            # The model has the classes as text, in whose order 10 comes before 2.
            (spectra,) = dataset.views.values()
            names = (
                spectra.meta.set_index("id")["target"].reindex(meta["id"]).groupby(target).first()
            )
            if names.hasnans or not names.is_unique:
                raise ValueError("y has a class that is blank, spelt two ways, or without a scan")
            self._positions = np.array([self.model_.classes.index(name) for name in names])
        return self

    def outside_domain(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Flag those of (n_samples, n_bands) spectra that are unlike the training data."""
        return self._table(X)["outside_domain"].to_numpy() == 1

    def _table(self, X: ArrayLike) -> pd.DataFrame:
        spectra = self._new_rows(X)
        spectra = spectra[:, np.isin(self.wavelengths_, self.model_.wavelengths)]
        return pd.DataFrame(self.model_.outputs(spectra), columns=self.model_.output_names)


class CompareRegressor(RegressorMixin, _Compare):
    """`compare` as an estimator: score every method, then predict with the one named.

    Parameters
    ----------
    method : str
        Any method on the leaderboard. The stack starts from `prior`, if that is given.
    wavelengths : (n_bands,), optional
        In nm. Vegetation indices need them, and reflectance.
    quantity : str
        What the values measure.
    guess_replicates : bool
        Whether, without groups, to look for related rows.
    n_folds, random_state, papers, pipelines, positive, threshold, prevalence, prior
        As the options of `compare`.

    Attributes
    ----------
    leaderboard_ : DataFrame
    model_ : Model
        For `save_model`.
    comparison_ : Comparison
    """

    def predict(self, X: ArrayLike) -> Floats:
        """Predict (n_samples,) values from (n_samples, n_bands) spectra."""
        return self._table(X)["prediction"].to_numpy()

    def predict_interval(self, X: ArrayLike) -> Floats:
        """Give the (n_samples, 2) bounds of the 90% conformal intervals."""
        return self._table(X)[["lower", "upper"]].to_numpy()


class CompareClassifier(ClassifierMixin, _Compare):
    """As `CompareRegressor`, for classes."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Call the class of each of (n_samples, n_bands) spectra."""
        calls = self._table(X)["prediction"].to_numpy(int)
        return self.classes_[np.argsort(self._positions)[calls]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give (n_samples, n_classes) probabilities; NaN if the method has none."""
        return self._table(X).to_numpy()[:, 1 + self._positions]
