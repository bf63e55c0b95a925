"""Cross-validation of PLS for every component count at once."""

from numbers import Integral
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar, check_X_y

from phytospec.arrays import Floats
from phytospec.pls.folds import Folds
from phytospec.pls.problem import Problem, centred, cross_validate
from phytospec.validation.arrays import is_clean_pair


def rmsecv(
    X: ArrayLike, y: ArrayLike, max_components: int, cv: Any, groups: ArrayLike | None = None
) -> Floats:
    """Root mean squared error of cross-validation for 1 to `max_components` PLS components.

    Each split is centred on its own training rows, and errors are pooled over all held-out rows.
    Counts past the rank of the data repeat the last error.

    Parameters
    ----------
    X : (n_samples, n_bands)
    y : (n_samples,)
    max_components : int
    cv : int, splitter, or list of (train, test) rows, which need not cover every row
    groups : (n_samples,), optional
        With groups, an integer `cv` means folds that keep each group whole.

    Returns
    -------
    (max_components,), in the unit of `y`.
    """
    X, y = _check_inputs(X, y, max_components)
    return cross_validate(X, y, int(max_components), Folds.from_cv(cv, X, y, groups))


def cv_predictions(
    X: ArrayLike, y: ArrayLike, max_components: int, cv: Any, groups: ArrayLike | None = None
) -> Floats:
    """Out-of-fold predictions for 1 to `max_components` components; arguments as for `rmsecv`.

    Returns
    -------
    (n_samples, max_components). A row that is never held out is NaN; a row that is held out
    several times has the mean of its predictions.
    """
    X, y = _check_inputs(X, y, max_components)
    folds = Folds.from_cv(cv, X, y, groups)
    problem = Problem.of(centred(X), centred(y), int(max_components), len(folds.train))
    return y[:, None] - problem.held_out_residuals(folds)


def _check_inputs(X: ArrayLike, y: ArrayLike, max_components: int) -> tuple[Floats, Floats]:
    check_scalar(max_components, "max_components", Integral, min_val=1)
    if is_clean_pair(X, y):
        return cast(Floats, X), cast(Floats, y)
    matrix, target = check_X_y(X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
    return matrix, target.astype(np.float64, copy=False)
