"""Whether one method beats another, from a paired interval over groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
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


def group_means(values: ArrayLike, groups: ArrayLike) -> pd.Series:
    """The mean of each group's values, indexed by group."""
    return pd.Series(np.asarray(values, dtype=float)).groupby(np.asarray(groups)).mean()


def t_interval(values: ArrayLike) -> Interval:
    """The interval for the mean of independent values, one a group."""
    sample = np.asarray(values, dtype=float)
    n = len(sample)
    if n < 2:
        return Interval(float(sample[0]) if n else np.nan, np.nan, np.nan, n)
    mean = float(sample.mean())
    half_width = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2) * sample.std(ddof=1) / np.sqrt(n))
    return Interval(mean, mean - half_width, mean + half_width, n)


def paired_effect(favoured: pd.Series, rival: pd.Series) -> Interval:
    """How much lower `favoured`'s loss is than `rival`'s, over the groups that both have.

    Both are `group_means` of losses. The interval covers which groups were tested, not how the
    fitted models would vary with other training rows.
    """
    return t_interval((rival - favoured).dropna())
