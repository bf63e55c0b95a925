"""Discrete choices that the last digits of a sum, which vary by processor, cannot sway."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phytospec.arrays import Floats, Indices


def error_tolerance(y: Floats) -> float:
    """The difference below which two RMSEs of `y` count as equal."""
    return 1e-7 * float(np.std(y))


def first_lowest(errors: ArrayLike, tolerance: float) -> int:
    """The first index whose error is within `tolerance` of the lowest."""
    errors = np.asarray(errors)
    return int((errors <= errors[errors.argmin()] + tolerance).argmax())


def largest_first(sizes: Floats) -> Indices:
    """Order non-negative sizes downward; those that agree to seven digits stay in index order."""
    return (sizes / -(sizes[sizes.argmax()] or 1.0)).astype(np.float32).argsort(kind="stable")


def exceeds(values: Floats, threshold: float) -> NDArray[np.bool_]:
    """Which values are above a non-negative threshold by more than rounding."""
    return values > threshold * (1 + 1e-9)
