"""Hold any classifier to one rule for calling classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from phytospec.case import Case
from phytospec.evaluation.fitting import Fit
from phytospec.evaluation.folds import Fold
from phytospec.evaluation.methods import Method
from phytospec.evaluation.wrapped import class_weights
from phytospec.prediction.classes import Calling, class_shares


def weighted_for(method: Method, calling: Calling | None, training: Case) -> Method:
    """Give a classifier without probabilities the rule's class weights, if it takes some."""
    if calling is None or not training.classes:
        return method
    if method.among:
        among = {key: weighted_for(one, calling, training) for key, one in method.among.items()}
        return replace(method, among=among)
    *steps, last = method.steps
    if hasattr(last.estimator, "predict_proba"):
        return method
    weights = calling.weights(class_shares(training.y, training.n_classes))
    by_class = {int(number): float(weights[number]) for number in np.unique(training.y)}
    settings = last.estimator.get_params().items()
    unset = [name for name, value in settings if name.endswith("class_weight") and value is None]
    # AUCs need a score a class, and the calls are the same either way.
    shapes = {name: "ovr" for name, _ in settings if name.endswith("decision_function_shape")}
    estimator = clone(last.estimator).set_params(**dict.fromkeys(unset, by_class), **shapes)
    return replace(method, steps=(*steps, replace(last, estimator=estimator)))


def learnt_shares(model: Any, training: Case) -> NDArray[np.float64]:
    """The class shares that a model's probabilities assume, given how it weighs its classes."""
    shares = class_shares(training.y, training.n_classes)
    if (weights := class_weights(model)) is None:
        return shares
    if not isinstance(weights, dict):  # "balanced"
        return np.full(training.n_classes, 1 / training.n_classes)
    weighted = shares * [weights.get(number, 1) for number in range(training.n_classes)]
    return weighted / weighted.sum()


def call_classes(
    fit: Fit, calling: Calling, case: Case, fold: Fold
) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The test rows' classes, and their (n_test, n_classes) probabilities or other scores."""
    model = fit.estimators[-1]
    scores = np.zeros((len(fold.test), case.n_classes))
    known = np.unique(case.y[fold.train])
    if hasattr(model, "predict_proba"):
        scores[:, known] = fit.apply("predict_proba", fold.test)
        shares = learnt_shares(model, case.take(fold.train))
        scores = calling.probabilities(scores, shares)
        return calling.call(scores, shares), scores
    predicted = fit.apply("predict", fold.test).ravel()
    if not hasattr(model, "decision_function"):
        return predicted, np.eye(case.n_classes)[predicted]
    margins = fit.apply("decision_function", fold.test)
    scores += margins.min()
    scores[:, known] = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return predicted, scores
