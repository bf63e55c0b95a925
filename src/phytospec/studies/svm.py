"""An RBF support vector classifier that chooses its C and gamma by cross-validation."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import euclidean_distances
from sklearn.svm import SVC

from phytospec.arrays import Floats
from phytospec.validation.splits import Split, resolve_cv


class TunedSVC(ClassifierMixin, BaseEstimator):
    """The most accurate pair wins, and of equals the first.

    Parameters
    ----------
    C : sequence of float
    gamma : sequence of float
        In units of one over the features' total variance, so that neither their scale nor their
        mean matters.

    Attributes
    ----------
    best_params_ : dict
    best_score_ : float
        The winner's accuracy on the held-out rows.
    """

    def __init__(self, C: Sequence[float], gamma: Sequence[float], cv: Any = 5) -> None:
        self.C = C
        self.gamma = gamma
        self.cv = cv

    def fit(self, X: Floats, y: NDArray[Any]) -> Self:
        splits = resolve_cv(self.cv, X, y)
        return self.choose([X] * len(splits), y, splits).refit(X, y)

    def choose(self, features: Sequence[Floats], y: NDArray[Any], splits: Sequence[Split]) -> Self:
        """Find the best pair, given every row's features for each split."""
        hits = sum(self._hits(X, y, *split) for X, split in zip(features, splits, strict=True))
        gamma, C = list(product(self.gamma, self.C))[int(np.argmax(hits))]
        self.best_params_ = {"C": C, "gamma": gamma}
        self.best_score_ = float(np.max(hits) / sum(len(test) for _, test in splits))
        return self

    def refit(self, X: Floats, y: NDArray[Any]) -> Self:
        """Fit the chosen pair."""
        self.mean_, self.unit_ = X.mean(axis=0), _unit(X)
        self.svc_ = SVC(**self.best_params_).fit(self._scaled(X), y)
        self.classes_, self.n_features_in_ = self.svc_.classes_, X.shape[1]
        return self

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.svc_.predict(self._scaled(X))

    def decision_function(self, X: Floats) -> Floats:
        return self.svc_.decision_function(self._scaled(X))

    def _scaled(self, X: Floats) -> Floats:
        return _rounded((X - self.mean_) / self.unit_)

    def _hits(self, X: Floats, y: NDArray[Any], train: Any, test: Any) -> NDArray[np.int_]:
        scaled = _rounded((X - X[train].mean(axis=0)) / _unit(X[train]))
        squares = euclidean_distances(scaled, scaled[train], squared=True)
        hits = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for gamma in self.gamma:
                kernel = np.exp(-gamma * squares)
                seen, unseen = kernel[train], kernel[test]
                fits = (SVC(C=C, kernel="precomputed").fit(seen, y[train]) for C in self.C)
                hits += [np.sum(fit.predict(unseen) == y[test]) for fit in fits]
        return np.array(hits)


def _unit(X: Floats) -> float:
    return float(np.sqrt(X.var(axis=0).sum())) or 1.0


def _rounded(X: Floats) -> Floats:
    """At a high C the solver magnifies rounding. On this grid every processor's sums are exact."""
    return np.round(X * 2**16) / 2**16
