"""The PLS model that ends every regression method."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phytospec.pls import PLSCV, cv_predictions
from phytospec.studies.core.case import Case, Choice, Outcome, lead
from phytospec.validation.protocol import Fold


def regress(features: NDArray[np.float64], case: Case, fold: Fold, max_components: int) -> Outcome:
    """Fit PLS on the training rows, with as many components as the inner folds favour."""
    X, y = features[fold.train], case.y[fold.train]
    model = PLSCV(max_components=min(max_components, X.shape[1]), cv=fold.inner).fit(X, y)
    count = model.n_components_
    if fold.reports_cross_validation:
        predicted = cv_predictions(X, y, count, fold.inner)[:, -1]
    else:
        predicted = model.predict(features)
    return Outcome(
        predicted,
        n_features=X.shape[1],
        inner_error=float(model.rmsecv_[count - 1]),
        choices={"components": Choice(count, lead(model.rmsecv_, case.task))},
    )


def regress_on_bands(
    spectra: NDArray[np.float64],
    bands: NDArray[np.bool_],
    case: Case,
    fold: Fold,
    max_components: int,
) -> Outcome:
    """Fit PLS on the chosen bands."""
    return replace(regress(spectra[:, bands], case, fold, max_components), bands=bands)


def fit_selector(selector: Any, spectra: NDArray[np.float64], case: Case, fold: Fold) -> Any:
    """Fit a selector on the training rows, with the fold's inner splits and groups."""
    selector.set_params(cv=fold.inner)
    return selector.fit(spectra[fold.train], case.y[fold.train], groups=fold.groups_of(fold.train))
