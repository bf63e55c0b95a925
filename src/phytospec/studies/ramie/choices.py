"""The ramie paper's two nested choices: the component count, and the sub-band."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from phytospec.arrays import Floats
from phytospec.embedding.principal import PrincipalScores
from phytospec.screening import VariationScreen
from phytospec.studies.svm import TunedSVC
from phytospec.validation.splits import Split, resolve_cv


def turning_point(accuracies: NDArray[np.float64]) -> int:
    """The component count at which accuracy first peaks; a level stretch counts from its start."""
    falls = np.flatnonzero(np.diff(accuracies) < 0)
    rising = accuracies[: falls[0] + 1] if len(falls) else accuracies
    return int(rising.argmax()) + 1


class TurningPoint(ClassifierMixin, BaseEstimator):
    """A classifier on as many principal components as it takes for its accuracy to turn down.

    A `TunedSVC` is tuned anew for each count, on the same splits, and only as far as the turn.

    Attributes
    ----------
    n_components_ : int
    accuracy_, train_accuracy_ : (n_counts,)
        For 1, 2, ... components, on the held-out and on the training rows of the splits.
    """

    def __init__(
        self, classifier: Any, max_components: int = 10, standardise: bool = True, cv: Any = 5
    ) -> None:
        self.classifier = classifier
        self.max_components = max_components
        self.standardise = standardise
        self.cv = cv

    def fit(self, X: Floats, y: NDArray[Any]) -> Self:
        scorer, splits = self._scorer().fit(X), resolve_cv(self.cv, X, y)
        counts = range(1, len(scorer[-1].variances_) + 1)
        scores = [self._scorer().fit(X[train]).transform(X) for train, _ in splits]
        search = self._search_tuned if isinstance(self.classifier, TunedSVC) else self._search
        search(counts, scores, y, splits)
        return self._fit_classifier(scorer, X, y)

    def _search(self, counts: range, scores: list[Floats], y: Any, splits: list[Split]) -> None:
        trained, held_out = [], []
        for own, (train, test) in zip(scores, splits, strict=True):
            fits = (clone(self.classifier).fit(own[train, :n], y[train]) for n in counts)
            right = np.stack([fit.predict(own[:, : fit.n_features_in_]) == y for fit in fits])
            trained.append(right[:, train])
            held_out.append(right[:, test])
        self.train_accuracy_ = np.hstack(trained).mean(axis=1)
        self.accuracy_ = np.hstack(held_out).mean(axis=1)
        self.n_components_ = turning_point(self.accuracy_)
        self.classifier_ = clone(self.classifier)

    def _search_tuned(
        self, counts: range, scores: list[Floats], y: Any, splits: list[Split]
    ) -> None:
        tuned: list[TunedSVC] = []
        for n in counts:
            tuned.append(clone(self.classifier).choose([own[:, :n] for own in scores], y, splits))
            if n > 1 and tuned[-1].best_score_ < tuned[-2].best_score_:
                break
        self.accuracy_ = np.array([one.best_score_ for one in tuned])
        self.train_accuracy_ = np.full(len(tuned), np.nan)
        self.n_components_ = turning_point(self.accuracy_)
        self.classifier_ = tuned[self.n_components_ - 1]

    def refit(self, X: Floats, y: NDArray[Any]) -> Self:
        """Fit the chosen count to other rows."""
        return self._fit_classifier(self._scorer().fit(X), X, y)

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.classifier_.predict(self._features(X))

    def decision_function(self, X: Floats) -> Floats:
        return self.classifier_.decision_function(self._features(X))

    def _scorer(self) -> Pipeline:
        scaler = StandardScaler(with_mean=self.standardise, with_std=self.standardise)
        return make_pipeline(scaler, PrincipalScores(self.max_components))

    def _features(self, X: Floats) -> Floats:
        return self.scores_.transform(X)[:, : self.n_components_]

    def _fit_classifier(self, scorer: Pipeline, X: Floats, y: NDArray[Any]) -> Self:
        self.scores_ = scorer
        self.total_variance_ = float(scorer[0].transform(X).var(axis=0, ddof=1).sum())
        getattr(self.classifier_, "refit", self.classifier_.fit)(self._features(X), y)
        return self


class BestSubBand(ClassifierMixin, BaseEstimator):
    """`model` on the sub-band of `screen` where it is most accurate; the narrower wins a tie.

    Attributes
    ----------
    models_ : list of TurningPoint
        One a sub-band, with its held-out error in `errors_`. `best_` is the position of the winner.
    """

    def __init__(self, screen: VariationScreen, model: TurningPoint, cv: Any = 5) -> None:
        self.screen = screen
        self.model = model
        self.cv = cv

    def fit(self, X: Floats, y: NDArray[Any]) -> Self:
        self.screen_ = clone(self.screen).fit(X, y)
        runs = self.screen_.sub_bands_
        self.models_ = [clone(self.model).set_params(cv=self.cv).fit(X[:, run], y) for run in runs]
        self.errors_ = [1 - float(fit.accuracy_[fit.n_components_ - 1]) for fit in self.models_]
        self.best_ = int(np.lexsort(([run.stop - run.start for run in runs], self.errors_))[0])
        return self

    def refit(self, X: Floats, y: NDArray[Any]) -> Self:
        """Fit each sub-band's chosen count to other rows."""
        for model, run in zip(self.models_, self.screen_.sub_bands_, strict=True):
            model.refit(X[:, run], y)
        return self

    def get_support(self) -> NDArray[np.bool_]:
        bands = np.arange(self.screen_.n_features_in_)
        return np.isin(bands, bands[self.screen_.sub_bands_[self.best_]])

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.models_[self.best_].predict(X[:, self.get_support()])

    def decision_function(self, X: Floats) -> Floats:
        return self.models_[self.best_].decision_function(X[:, self.get_support()])
