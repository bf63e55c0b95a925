"""Whether one method beats another, from a paired interval over groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

CONFIDENCE = 0.95
FEWEST_GROUPS = 5


@dataclass(frozen=True)
class Interval:
    """A mean over groups with its 95% t-interval; the bounds are NaN for a single group."""

    mean: float
    low: float
    high: float
    n_groups: int

    @property
    def verdict(self) -> str:
        """What the interval says of the claim that the mean is positive."""
        if self.n_groups >= FEWEST_GROUPS and self.low > 0:
            return "holds"
        if self.n_groups >= FEWEST_GROUPS and self.high < 0:
            return "reversed"
        return "undecided"


def equal_weights(labels: ArrayLike) -> NDArray[np.float64]:
    """Row weights under which each label, such as a class, counts the same."""
    _, positions, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return 1 / counts[positions]


def mean_interval(
    values: ArrayLike, groups: ArrayLike, weights: ArrayLike | None = None
) -> Interval:
    """The weighted mean of the rows' values, with a t-interval over their groups.

    Where the groups weigh the same, it is the interval of the group means. Given differences of
    losses, it is the paired interval. It covers which groups were tested, not how the fitted
    models would vary with other training rows.
    """
    values = np.asarray(values, dtype=float)
    shares = np.ones(len(values)) if weights is None else np.asarray(weights, dtype=float)
    shares = shares / shares.sum()
    mean = float(shares @ values)
    excess = np.bincount(np.unique(groups, return_inverse=True)[1], shares * (values - mean))
    if (n := len(excess)) < 2:
        return Interval(mean, np.nan, np.nan, n)
    half_width = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2) * excess.std(ddof=1) * np.sqrt(n))
    return Interval(mean, mean - half_width, mean + half_width, n)
