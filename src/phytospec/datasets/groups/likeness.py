"""Measure whether spectra or targets are more alike within levels, or next door, than by chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from scipy.sparse import csr_array

from phytospec.arrays import Floats
from phytospec.datasets.groups.partitions import Labels

# Strict, since a table may offer hundreds of partitions.
SIGNIFICANCE = 1e-4
_BINS = 100
_COMPONENTS = 24
_TINY = 1e-12


class Likeness(NamedTuple):
    """How much of their variance related rows have in common.

    Attributes
    ----------
    share, leading_share : float
        In the three columns where it is most, and in the first three.
    chance : float
        The p-value over all columns.
    """

    share: float = 0.0
    leading_share: float = 0.0
    chance: float = 1.0

    @property
    def is_real(self) -> bool:
        return self.chance < SIGNIFICANCE

    @property
    def is_strong(self) -> bool:
        return self.is_real and self.share >= 0.5


def binned(values: Floats) -> Floats:
    """The spectra as at most 100 means of neighbouring bands."""
    starts = np.unique(np.linspace(0, values.shape[1], _BINS, endpoint=False).astype(int))
    return np.add.reduceat(values, starts, axis=1) / np.diff(starts, append=values.shape[1])


def components(values: Floats) -> Floats:
    """The leading principal components of the standardised columns, each with variance 1."""
    centred = values - values.mean(axis=0)
    centred /= np.abs(centred).max(axis=0) + np.finfo(float).tiny
    centred /= centred.std(axis=0) + _TINY
    variances, axes = np.linalg.eigh(centred.T @ centred / len(values))
    most = min(_COMPONENTS, max(len(values) // 3, 1))
    kept = np.flatnonzero(variances > max(variances[-1] * 1e-9, _TINY))[::-1][:most]
    return centred @ (axes[:, kept] / np.sqrt(variances[kept]))


def normal_scores(values: Floats) -> Floats:
    """Each column's ranks as normal quantiles, so that no wild row decides a test."""
    return special.ndtri(stats.rankdata(values, axis=0) / (len(values) + 1))


def level_means(values: Floats, labels: Labels) -> Floats:
    """The (n_levels, n_columns) means of (n_rows, n_columns) values."""
    weights = 1 / np.bincount(labels)[labels]
    return csr_array((weights, (labels, np.arange(len(labels))))) @ values


def net_of_levels(values: Floats, partitions: Sequence[Labels]) -> Floats:
    """What the added effects of some partitions leave unexplained."""
    for _ in range(5 if len(partitions) > 1 else 1):
        for labels in partitions:
            values = values - level_means(values, labels)[labels]
    return values


def net_of(values: Floats, predictors: Floats) -> Floats:
    """What a linear fit on `predictors` leaves unexplained."""
    design = np.column_stack([np.ones(len(values)), predictors])
    return values - design @ np.linalg.lstsq(design, values, rcond=1e-9)[0]


def within_levels(
    values: Floats, labels: Labels, order: Floats | None = None, crossed: Sequence[Labels] = ()
) -> Likeness:
    """An analysis of variance of each column, combined over the columns.

    With `order`, a number for each level, a level is compared with the next and not with all, so
    that a trend along a quantity counts for nothing. With `crossed`, only what those partitions
    do not explain counts.
    """
    sizes = np.bincount(labels)
    free_within = len(labels) - len(sizes)
    free_between = len(sizes) - 1.0 - sum(int(part.max()) for part in crossed)
    if free_within < 3 or free_between < 1 or not values.size:
        return Likeness()
    values = net_of_levels(values - values.mean(axis=0), crossed)
    means = level_means(values, labels)
    within = np.sum((values - means[labels]) ** 2, axis=0) / free_within
    if order is None:
        between = sizes @ means**2 / free_between
    else:
        ranked = np.argsort(order, kind="stable")
        left, right = sizes[ranked][:-1], sizes[ranked][1:]
        steps = np.diff(means[ranked], axis=0) ** 2 / (1 / left + 1 / right)[:, None]
        # Values repeat most where they lie close, so the steps that count are those nearby.
        weights = (left + right - 2) / np.sum(left + right - 2)
        between = weights @ steps
        free_between = 2 / 3 / (weights @ weights)  # successive steps overlap
    ratios = between / (within + _TINY)
    size = (len(labels) - sizes @ sizes / len(labels)) / (len(sizes) - 1)
    shares = (ratios - 1) / (ratios - 1 + size)
    return _combined(shares, special.fdtrc(free_between, free_within, ratios))


def next_door(values: Floats, lag: int = 1) -> Likeness:
    """The correlation of each column with itself `lag` rows on, combined over the columns."""
    values = values - values.mean(axis=0)
    shares = np.sum(values[lag:] * values[:-lag], axis=0) / (np.sum(values**2, axis=0) + _TINY)
    return _combined(shares, special.ndtr(-shares * np.sqrt(len(values))))


def follows(targets: Floats, spectra: Floats, n_free: int) -> bool:
    """Whether the first few components, or more of them, explain targets beyond chance.

    Both are deviations from something, such as their level's mean, and have `n_free` degrees of
    freedom left.
    """
    totals = np.sum(targets**2, axis=0)
    targets, totals = targets[:, totals > _TINY], totals[totals > _TINY]
    for count in {min(most, spectra.shape[1], n_free // 2) for most in (3, 8, _COMPONENTS)} - {0}:
        left = np.sum(net_of(targets, spectra[:, :count]) ** 2, axis=0) / totals + _TINY
        ratios = (1 - left) / count / (left / (n_free - count))
        if (special.fdtrc(count, n_free - count, ratios) * len(totals) < 0.003).any():
            return True
    return False


def _combined(shares: Floats, chances: Floats) -> Likeness:
    """Combine the columns' p-values by Fisher's method."""
    evidence = -2 * np.log(np.maximum(chances, 1e-300)).sum()
    chance = special.chdtrc(2 * len(chances), evidence)
    return Likeness(float(np.sort(shares)[-3:].mean()), float(np.median(shares[:3])), chance)
