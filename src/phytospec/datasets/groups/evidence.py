"""What one target and the spectra say about which rows belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from phytospec.arrays import Floats
from phytospec.datasets.groups import likeness
from phytospec.datasets.groups.likeness import Likeness, follows, level_means, net_of, net_of_levels
from phytospec.datasets.groups.partitions import Labels, Partition, first_rows, is_tied, labels_of

FEWEST_LEVELS = 5
# Holding out one of many small levels costs a model next to nothing, so less evidence will do.
_MANY_LEVELS = 9
_SMALL_LEVEL = 12
_COMMON_CLASSES = 20
# There are only two orders to try.
_SERIES_SIGNIFICANCE = 0.005

REPEATS = "such rows repeat the target"
ALIKE = "such rows are much more alike than others"
RECOGNISED = "such rows are alike, and the spectra say nothing else about the target"


class Kinship(NamedTuple):
    """Why some levels must be groups. Of several findings, the greatest counts.

    A column is plainer than a part of the ids, and that is plainer than columns crossed.
    """

    rank: int
    plainness: int
    strength: float
    reason: str


def are_small(sizes: Labels) -> bool:
    """Whether levels of these sizes are many and small, as plants are and species seldom."""
    size = _usual_size(sizes)
    return size <= _SMALL_LEVEL and int(sizes.sum()) / size >= max(_MANY_LEVELS, 1.5 * size)


def _usual_size(sizes: Labels) -> float:
    """The size of the level that a row is in, on average."""
    return float(sizes @ sizes / sizes.sum())


@dataclass(frozen=True, eq=False)
class Evidence:
    """The groups found so far, as units that further evidence may put together.

    Attributes
    ----------
    rows : ndarray of shape (n_units,)
        A row of each unit. Units without the target take no part.
    spectra : ndarray of shape (n_units, n_components)
    target : ndarray of shape (n_units, n_columns)
        Normal scores of a quantity, or the shares of the commonest classes.
    values : ndarray of shape (n_units,)
        The mean of a quantity, or the number of the class.
    """

    rows: Labels
    spectra: Floats
    target: Floats
    values: Floats
    has_classes: bool

    @classmethod
    def of(cls, scores: Floats, target: pd.Series, groups: Labels) -> Self:
        """Average the components of the spectra, and the target, over each group."""
        rows = np.flatnonzero(target.notna())
        units = labels_of(groups[rows])
        first, known = first_rows(units), target.iloc[rows]
        spectra = likeness.normal_scores(level_means(scores[rows], units))
        if has_classes := target.dtype.kind != "f":
            classes = labels_of(known)
            common = np.argsort(-np.bincount(classes), kind="stable")[:_COMMON_CLASSES]
            shares = level_means((classes[:, None] == common[: max(classes.max(), 1)]) * 1.0, units)
            return cls(rows[first], spectra, shares, classes[first].astype(float), has_classes)
        values = known.groupby(units).median().to_numpy()
        return cls(
            rows[first], spectra, likeness.normal_scores(values[:, None]), values, has_classes
        )

    @cached_property
    def classes(self) -> Labels:
        """Each unit's class; all one for a quantity."""
        return labels_of(self.values * self.has_classes)

    @cached_property
    def _ties(self) -> Labels:
        return labels_of(self.values)

    @cached_property
    def _other_traits(self) -> Floats:
        """The spectra without the likeness that a like target brings with it."""
        return net_of(self.spectra, self.target)

    def finding(self, partition: Partition, labels: Labels) -> Kinship | None:
        """Why a split should keep `labels`, the partition joined with the groups, whole."""
        levels = labels_of(labels[self.rows])
        sizes = np.bincount(levels)
        size, small = _usual_size(sizes), are_small(sizes)
        if not FEWEST_LEVELS - 1 <= len(sizes) <= len(levels) - 3:
            return None
        # Few levels may be treatments or lots, unless each has one lab value.
        are_few = len(sizes) < FEWEST_LEVELS or size > len(levels) / 4
        if are_few and not (self._is_finely_measured and self._repeats_within(levels)):
            return None
        spectra, target = self._likeness(partition, levels)
        simple = not partition.crossed
        plainness = simple * (1 + partition.is_column)
        # Species crossed with treatments differ a little too, and are no objects.
        alike = spectra.is_real if simple else spectra.is_strong
        if self._repeats_within(levels):
            are_objects = self._are_objects(partition, levels, alike, small)
            return Kinship(3, plainness, spectra.share, REPEATS) if are_objects else None
        if partition.is_measure and np.sum(sizes == 1) > len(levels) / 10:
            return None
        if partition.is_measure or not simple:
            leaks = spectra.is_real and target.is_strong
        else:
            leaks = spectra.is_real and target.chance < 0.01
        # A position on the leaf or in the tray shows in the spectra too, but never rules them.
        if small and (leaks or (spectra.is_real and spectra.leading_share > 0.75)):
            return Kinship(2, plainness, size if simple else spectra.share, ALIKE)
        # In a small table nothing but the title tells species from objects scanned many times.
        if partition.is_species:
            return None
        if leaks and not self.follows_within(labels) and not self._follows_between(levels):
            return Kinship(1, plainness, spectra.share, RECOGNISED)
        return None

    def follows_within(self, labels: Labels) -> bool:
        """Whether the spectra tell the target's differences within the levels."""
        levels = labels_of(labels[self.rows])
        target, spectra = (net_of_levels(one, [levels]) for one in (self.target, self.spectra))
        return follows(target, spectra, len(levels) - int(levels.max()) - 1)

    def explained_by(self, partition: Partition) -> float:
        """The share of the target's variance that lies between the levels, if beyond doubt."""
        levels = labels_of(partition.labels[self.rows])
        if np.array_equal(levels, self._ties) and not self._is_finely_measured:
            return 0.0  # the target under another name
        order = self._order(partition, levels) if levels.max() >= _MANY_LEVELS else None
        if likeness.within_levels(self.target, levels, order).chance > 0.001:
            return 0.0
        left = net_of_levels(self.target, [levels]).var(axis=0).sum()
        return 1 - left / self.target.var(axis=0).sum() * len(levels) / (len(levels) - levels.max())

    def series(self, order: Labels, partitions: Sequence[Partition]) -> Floats | None:
        """The spectra in this order of the units, if neighbours in it would leak into each other.

        What the target or a column explains is no relation: the table may be sorted by them.
        """
        steps = np.diff(self.values[order])
        if not self.has_classes and (steps.min() >= 0 or steps.max() <= 0):
            return None
        if likeness.next_door(self.target[order]).chance > 0.05:
            return None
        curves = self.target if self.has_classes else self.target ** np.arange(1, 4)
        spectra = net_of(self.spectra, curves)
        if likeness.next_door(spectra[order]).chance > _SERIES_SIGNIFICANCE:
            return None
        named = []
        for partition in partitions:
            levels = labels_of(partition.labels[self.rows])
            if levels.max() < len(levels) / 4 and self._likeness(partition, levels)[0].is_real:
                named.append(levels)
        spectra = net_of_levels(spectra, named)[order]
        related = likeness.next_door(spectra)
        if related.chance > _SERIES_SIGNIFICANCE or related.share < 0.2:
            return None
        if self.has_classes:
            return spectra
        # Neighbours whose differences the spectra follow are samples in their own right.
        changes, moves = (np.diff(values[order], axis=0) for values in (self.target, self.spectra))
        separate = np.mean(steps == 0) < 0.25 and follows(np.sign(changes), moves, len(moves) - 1)
        return None if separate else spectra

    def _likeness(self, partition: Partition, levels: Labels) -> tuple[Likeness, Likeness]:
        crossed = [labels_of(part[self.rows]) for part in partition.crossed]
        order = self._order(partition, levels)
        spectra = likeness.within_levels(self._other_traits, levels, order, crossed)
        return spectra, likeness.within_levels(self.target, levels, order, crossed)

    def _order(self, partition: Partition, levels: Labels) -> Floats | None:
        numbers = partition.numbers
        return None if numbers is None else numbers[self.rows[first_rows(levels)]]

    def _repeats_within(self, levels: Labels) -> bool:
        """Whether the target is one within levels, but for a slip here and there."""
        n_free = len(levels) - levels.max() - 1
        changes = len(np.unique(levels * len(levels) + self._ties)) - levels.max() - 1
        left = np.sum(net_of_levels(self.target, [levels]) ** 2) / n_free
        spread = self.target.var(axis=0).sum()
        return bool(left < 0.01 * spread or (changes <= n_free / 10 and left < 0.15 * spread))

    def _are_objects(self, partition: Partition, levels: Labels, alike: bool, small: bool) -> bool:
        """Whether levels that repeat the target are things, not its scores, doses or classes."""
        n_levels, shares = levels.max() + 1, np.bincount(self._ties) / len(levels)
        is_name = partition.numbers is None and not partition.crossed
        if self.has_classes:
            per_class = np.bincount(self.classes[first_rows(levels)], minlength=len(shares))
            if (per_class > 1).sum() < 2 or shares[per_class > 1].sum() < 0.75:
                return False
        elif self._is_finely_measured:
            is_name |= small and bool(is_tied(levels).mean() > 0.9)
        elif n_levels <= len(shares) and not (small and alike):
            return False
        by_chance = (shares @ shares) ** (len(levels) - n_levels)
        return bool(alike or (is_name and by_chance < likeness.SIGNIFICANCE))

    @cached_property
    def _is_finely_measured(self) -> bool:
        """Whether the values use few of the steps that their digits allow, unlike a score."""
        if self.has_classes:
            return False
        values = np.unique(self.values)
        unit = 10 ** (np.floor(np.log10(np.ptp(values) or 1)) - 6)
        steps = np.round((values - values[0]) / unit).astype(np.int64)
        return bool(steps[-1] > 5 * len(values) * np.gcd.reduce(steps))

    def _follows_between(self, levels: Labels) -> bool:
        target, spectra = (level_means(one, levels) for one in (self.target, self.spectra))
        return follows(target - target.mean(axis=0), spectra, int(levels.max()))
