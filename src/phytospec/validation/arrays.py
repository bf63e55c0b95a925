"""A quick look at an array, since scikit-learn's checks take longer than a small problem does."""

from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray


def is_clean(values: ArrayLike, n_dimensions: int) -> TypeGuard[NDArray[np.float64]]:
    """Whether `values` is a plain, finite float64 array that scikit-learn would pass unchanged."""
    if type(values) is not np.ndarray or values.dtype != np.float64:
        return False
    return (
        values.ndim == n_dimensions
        and values.size > 0
        and bool(np.isfinite(np.vdot(values, values)))
    )


def is_clean_pair(X: ArrayLike, y: ArrayLike) -> bool:
    """Whether spectra and target are clean, and have the same two or more rows."""
    return is_clean(X, 2) and is_clean(y, 1) and len(X) == len(y) > 1
