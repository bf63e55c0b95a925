"""Multinomial logistic regression with its held-out probabilities."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.prediction.predictor import softmax

# The logit of a class that the training rows lack.
_ABSENT = -30.0


def fit_logistic(features: Floats, data: Case, C: float) -> tuple[Floats, Floats, Floats]:
    """Return coefficients, intercepts and held-out probabilities, each with a column a class."""
    held_out = np.empty_like(data.Y)
    for train, test in data.splits(5):
        coef, intercept = _fit(features[train], data.take(train), C)
        held_out[test] = softmax(features[test] @ coef + intercept)
    return *_fit(features, data, C), held_out


def _fit(features: Floats, data: Case, C: float) -> tuple[Floats, Floats]:
    present = np.unique(data.y)
    coef = np.zeros((features.shape[1], data.n_classes))
    intercept = np.where(np.isin(np.arange(data.n_classes), present), 0, _ABSENT)
    if len(present) > 1:
        # A fit that stops early is judged by its held-out rows like any other.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")  # they are classes
            model = LogisticRegression(alpha=1 / C, max_iter=300).fit(features, data.y)
        # Of two classes, only the second has coefficients.
        fitted = present[-len(model.coef_) :]
        coef[:, fitted], intercept[fitted] = model.coef_.T, model.intercept_
    return coef, intercept
