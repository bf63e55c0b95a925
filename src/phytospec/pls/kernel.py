"""Kernel PLS (Rosipal and Trejo, J. Mach. Learn. Res. 2 (2001) 97) from a precomputed kernel."""

from typing import Any

from numpy.typing import ArrayLike

from phytospec.errors import InputError
from phytospec.pls.folds import Folds
from phytospec.pls.lanes import Floats
from phytospec.pls.problem import Problem, centred
from phytospec.pls.validation import check_inputs


def kernel_fit(K: ArrayLike, y: ArrayLike, max_components: int) -> tuple[Floats, Floats]:
    """Fit kernel PLS with 1 to `max_components` components.

    Parameters
    ----------
    K : (n_samples, n_samples)
        A positive semi-definite kernel. It need not be centred.
    y : (n_samples,)

    Returns
    -------
    dual_coef : (max_components, n_samples)
    intercept : (max_components,)
        With the uncentred (n_new, n_samples) kernel of new rows, the predictions of all component
        counts are ``K_new @ dual_coef.T + intercept``.
    """
    K, y = check_inputs(K, y, max_components)
    dual_coef = _kernel_problem(K, y, max_components).fit_all_rows().coefficients[0]
    dual_coef -= dual_coef.mean(axis=1, keepdims=True)
    return dual_coef, y.mean() - dual_coef @ K.mean(axis=0)


def kernel_cv_predictions(
    K: ArrayLike, y: ArrayLike, max_components: int, cv: Any, groups: ArrayLike | None = None
) -> Floats:
    """As `cv_predictions`, from the (n_samples, n_samples) kernel of all rows."""
    K, y = check_inputs(K, y, max_components)
    folds = Folds.from_cv(cv, K, y, groups)
    return y[:, None] - _kernel_problem(K, y, max_components).held_out_residuals(folds)


def _kernel_problem(K: Floats, y: Floats, n_components: int) -> Problem:
    if K.shape[0] != K.shape[1]:
        raise InputError(f"the kernel must be square, not {K.shape[0]} x {K.shape[1]}")
    kernel = centred(K)
    kernel -= kernel.mean(axis=1, keepdims=True)
    return Problem(kernel, True, centred(y), int(n_components))
