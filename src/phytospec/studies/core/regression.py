"""The PLS model that ends every regression method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phytospec.pls import PLS, cv_predictions, rmsecv
from phytospec.pls.ties import error_tolerance, first_lowest
from phytospec.studies.core.case import Case, Choice, Outcome, lead
from phytospec.validation.protocol import Fold


def regress(
    features: NDArray[np.float64],
    case: Case,
    fold: Fold,
    max_components: int,
    bands: NDArray[np.bool_] | None = None,
    judged_count: bool = False,
) -> Outcome:
    """Fit PLS on the training rows, and on `bands` if they are given.

    The inner folds choose the component count; with `judged_count`, the judging splits do.
    """
    if bands is not None:
        features = features[:, bands]
    X, y = features[fold.train], case.y[fold.train]
    most = min(max_components, X.shape[1])
    inner_errors = rmsecv(X, y, most, fold.inner)
    judged_errors = inner_errors
    if fold.judges_on_test:
        judged_errors = rmsecv(features[fold.judged], case.y[fold.judged], most, fold.judge)
    deciding = judged_errors if judged_count else inner_errors
    count = 1 + first_lowest(deciding, error_tolerance(y))
    if fold.reports_cross_validation:
        predicted = cv_predictions(X, y, count, fold.inner)[:, -1]
    else:
        predicted = PLS(count).fit(X, y).predict(features)
    return Outcome(
        predicted,
        n_features=X.shape[1],
        bands=bands,
        inner_error=float(inner_errors[count - 1]),
        judged_error=float(judged_errors[count - 1]),
        choices={"components": Choice(count, lead(deciding, case.task))},
    )


def fit_selector(selector: Any, spectra: NDArray[np.float64], case: Case, fold: Fold) -> Any:
    """Fit a selector on the training rows, with the fold's inner splits and groups."""
    selector.set_params(cv=fold.inner)
    return selector.fit(spectra[fold.train], case.y[fold.train], groups=fold.groups_of(fold.train))
