"""The paper's logistic regression."""

from typing import Any, Self

from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import add_dummy_feature

from phytospec.arrays import Floats


class OneVsRestLogistic(ClassifierMixin, BaseEstimator):
    """The model of liblinear, a solver that scikit-learn is dropping.

    Each class is fitted against the rest, and the L2 penalty 1 / `C` is on the intercept too.
    """

    def __init__(self, C: float = 1.0, max_iter: int = 200, tol: float = 1e-8) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Floats, y: NDArray[Any]) -> Self:
        binary = LogisticRegression(
            alpha=1 / self.C,
            fit_intercept=False,
            solver="newton-cg",
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.model_ = OneVsRestClassifier(binary).fit(add_dummy_feature(X), y)
        self.classes_, self.n_features_in_ = self.model_.classes_, X.shape[1]
        return self

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.model_.predict(add_dummy_feature(X))

    def predict_proba(self, X: Floats) -> Floats:
        return self.model_.predict_proba(add_dummy_feature(X))
