"""Whether one method beats another, from a paired interval over groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtri, ndtri, stdtrit

CONFIDENCE = 0.95
FEWEST_GROUPS = 5
_Z = ndtri((1 + CONFIDENCE) / 2)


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

    def of_error(self, task: str, n_rows: float) -> tuple[float, float]:
        """Bounds of the RMSE or error rate whose mean loss over `n_rows` this is.

        Losses are skewed, so a sample that misses the large ones has a low mean and a low variance
        too. The bounds are therefore those of chi-square or of Wilson, for as many independent
        rows as would give this width (Korn and Graubard, Survey Methodology 24 (1998) 193).
        """
        mean, variance = self.mean, ((self.high - self.mean) / _Z) ** 2 + 1e-300
        if task == "regression":
            count = np.clip(2 * mean**2 / variance, 2, n_rows)
            tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
            low, high = np.sqrt(mean * count / chdtri(count, tails))
            return low, high
        # With no row wrong, or none right, nothing shows that a group's rows are independent.
        spread = max(mean * (1 - mean), 0)
        pull = _Z**2 / min(spread / variance if spread > 1e-12 else self.n_groups, n_rows)
        centre, reach = mean + pull / 2, np.sqrt(pull * spread + pull**2 / 4)
        return max((centre - reach) / (1 + pull), 0), min((centre + reach) / (1 + pull), 1)


def equal_weights(labels: ArrayLike) -> NDArray[np.float64]:
    """Row weights under which each label, such as a class, counts the same."""
    _, positions, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return 1 / counts[positions]


def mean_interval(
    values: ArrayLike,
    groups: ArrayLike,
    weights: ArrayLike | None = None,
    added_variance: float = 0.0,
) -> Interval:
    """The weighted mean of the rows' values, with a t-interval over their groups.

    Where the groups weigh the same, it is the interval of the group means. Given differences of
    losses, it is the paired interval. By itself it covers which groups were tested, and not
    how the fitted models would vary.
    """
    values = np.asarray(values, dtype=float)
    shares = np.ones(len(values)) if weights is None else np.asarray(weights, dtype=float)
    shares = shares / shares.sum()
    mean = float(shares @ values)
    excess = _sums(shares * (values - mean), groups)
    if (n := len(excess)) < 2:
        return Interval(mean, np.nan, np.nan, n)
    variance = n * excess.var(ddof=1) + added_variance
    half_width = float(stdtrit(n - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance))
    return Interval(mean, mean - half_width, mean + half_width, n)


def resampled_interval(
    values: ArrayLike, groups: ArrayLike, folds: ArrayLike, n_rows: int
) -> Interval:
    """The interval of a mean over the test rows of several folds of `n_rows` rows."""
    test_share = np.size(folds) / len(np.unique(folds)) / n_rows
    return mean_interval(values, groups, None, _training_variance(values, folds, test_share))


def _training_variance(values: ArrayLike, folds: ArrayLike, test_share: float) -> float:
    """What other training rows and seeds add to the variance of a mean over repeated folds.

    Nadeau and Bengio (Machine Learning 52 (2003) 239) give the whole variance as that between J
    folds times 1/J + f/(1 - f), for a test share f. A part f of this is the choice of test rows,
    which `mean_interval` measures far better from the groups. This is the rest.
    """
    values = np.asarray(values, dtype=float)
    excess = _sums((values - values.mean()) / len(values), folds)
    if (n := len(excess)) < 2:
        return 0.0
    return float(n**2 * excess.var(ddof=1) * (1 / n + test_share**2 / (1 - test_share)))


def pooled_interval(means: ArrayLike, half_widths: ArrayLike, n_groups: int) -> Interval:
    """The plain mean of independent estimates.

    Its interval follows from theirs or, where they disagree by more, from their scatter.
    """
    means, halves = np.asarray(means, dtype=float), np.asarray(half_widths, dtype=float)
    scatter = _Z**2 * means.var(ddof=1) if len(means) > 1 else 0
    half_width = float(np.sqrt(max(np.mean(halves**2), scatter) / len(means)))
    mean = float(means.mean())
    return Interval(mean, mean - half_width, mean + half_width, n_groups)


def _sums(values: NDArray[np.float64], labels: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.bincount(np.unique(labels, return_inverse=True)[1], values), dtype=float)
