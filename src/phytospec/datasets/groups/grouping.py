"""Settle which rows stay together in every split, and which columns explain much of a target."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from phytospec.arrays import Floats
from phytospec.datasets.groups.evidence import (
    ALIKE,
    FEWEST_LEVELS,
    RECOGNISED,
    REPEATS,
    Evidence,
    are_small,
)
from phytospec.datasets.groups.likeness import binned, components
from phytospec.datasets.groups.neighbours import blocks, near_copies
from phytospec.datasets.groups.partitions import (
    Labels,
    Partition,
    crossings,
    first_rows,
    is_tied,
    joined,
    labels_of,
    linked,
    partition_of,
    simple_partitions,
)
from phytospec.io.wording import counted, named, natural_order

_FEWEST_UNITS = 10
_MOST_FACTORS = 2
_FACTOR_SHARE = 0.2


@dataclass(eq=False)
class Grouping:
    """The groups of one view, which each step may only make coarser.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_bands)
    columns, targets : DataFrame
        The metadata that may tie rows together, and what is to be predicted.
    ids : Series
        Shared by the rows that are known to be of one object.
    labels, names
        Each row's group, as a number, and what it is called after its first row.
    reasons : list of str
        What tied rows together, to follow "rows that".
    """

    values: Floats
    columns: pd.DataFrame
    targets: pd.DataFrame
    ids: pd.Series
    labels: Labels = field(init=False)
    names: pd.Series = field(init=False)
    reasons: list[str] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self.labels, self.names = np.arange(len(self.ids)), self.ids
        self.join(labels_of(self.ids), "share an id")

    def join(self, labels: Labels, reason: str, names: pd.Series | None = None) -> None:
        """Keep the levels of `labels` whole too."""
        merged = joined(self.labels, labels)
        measured = self.targets.notna().any(axis=1).to_numpy()
        if len(np.unique(merged[measured])) < len(np.unique(self.labels[measured])):
            earlier = [] if np.array_equal(merged, labels) else self.reasons
            self.reasons = [*dict.fromkeys([*earlier, reason])]
        self.labels = merged
        if names is not None:
            self.names = names.fillna(self.names)

    def join_copies(self) -> None:
        """Keep rows with the very same spectrum together."""
        copies = labels_of(np.array([hash(row.tobytes()) for row in self.values]))
        if copies.any():  # a table of one spectrum is refused by whatever models it
            self.join(copies, "have the very same spectrum")

    def join_related(self, by_columns: bool, by_guess: bool) -> None:
        """Keep together what the columns tie, and what ids, lab values, spectra and order do."""
        partitions = [one for one in self._partitions if (by_guess, by_columns)[one.is_column]]
        for name, target in self.targets.items():
            if len(np.unique(self.labels[target.notna()])) < _FEWEST_UNITS or not self._scores.size:
                continue
            own = _own_partition(target, str(name))
            if own.numbers is None:  # numbers may start again in each class
                found = self._join_levels(target, partitions + crossings([*partitions, own]))
            else:
                candidates = partitions + crossings(partitions)
                found = self._join_levels(target, candidates, own if by_guess else None)
            if by_guess and not found:
                copies = self._near_copies(target)
                # Blocks do better than near copies that were found for only some of the rows.
                if is_tied(copies)[target.notna()].mean() > 0.95 or not self._join_blocks(target):
                    self._join_if_enough(target, copies, "have nearly the same spectrum")
                    self._join_blocks(target)

    def factors(self, name: str) -> list[Partition]:
        """The partitions, coarser than the groups, that explain most of a target."""
        evidence = Evidence.of(self._scores, self.targets[name], self.labels)
        shares = {}
        for one in self._partitions:
            labels = labels_of(one.names.fillna("")) if one.cells[0].hasnans else one.labels
            whole = labels[first_rows(self.labels)[self.labels]]
            is_patchy = one.cells[0].isna().mean() > 0.2 or np.mean(whole != labels) > 0.05
            if one.is_measure or is_patchy:
                continue
            one = replace(one, labels=labels_of(whole))
            n_levels = len(np.unique(whole[evidence.rows]))
            if 2 <= n_levels <= len(evidence.rows) / (3 - one.is_column):
                shares[one] = evidence.explained_by(one)
        chosen: list[Partition] = []
        # A column has a name that the user knows, so a stem must do clearly better.
        for one in sorted(shares, key=lambda one: -shares[one] - 0.2 * one.is_column):
            is_new = not any(_say_the_same(one, other) for other in chosen)
            if shares[one] >= _FACTOR_SHARE and is_new and (one.is_column or not chosen):
                chosen.append(one)
        return chosen[:_MOST_FACTORS]

    def group_names(self) -> pd.Series:
        """Each row's group, as text."""
        names = self.names.iloc[first_rows(self.labels)].reset_index(drop=True)
        repeats = names.groupby(names).cumcount()
        names = names.mask(repeats > 0, names + " (" + (repeats + 1).astype("str") + ")")
        return names.iloc[self.labels].reset_index(drop=True).astype("str")

    def sentence(self) -> str:
        """What the groups are, and why."""
        names = self.group_names()[self.targets.notna().any(axis=1)]
        if names.is_unique:
            return f"Each of the {len(names):,} rows is a group of its own."
        sentence = (
            f"The {len(names):,} rows form {counted(names.nunique(), 'group')} ({named(names)}), "
            f"keeping together those that {'; and those that '.join(self.reasons)}."
        )
        # They may be kinds, such as varieties, and no objects.
        if RECOGNISED in sentence:
            sentence += " For the error on new samples of these same groups, use --group id."
        return sentence

    @cached_property
    def _binned(self) -> Floats:
        return binned(self.values)

    @cached_property
    def _scores(self) -> Floats:
        return components(self._binned)

    @cached_property
    def _partitions(self) -> list[Partition]:
        return simple_partitions(self.columns, self.ids)

    def _join_levels(
        self, target: pd.Series, candidates: list[Partition], own: Partition | None = None
    ) -> bool:
        """Take the best supported partition, then any that holds its levels in turn.

        `own` is the target's repeated values. Returns whether the others name the group of nearly
        every row.
        """
        candidates = [*candidates, own] if own else candidates
        measured = target.notna().to_numpy()
        tied = {one: is_tied(one.labels[measured]) for one in candidates}
        is_broad = {one: bool(rows.mean() > 0.25) for one, rows in tied.items()}
        is_named = np.zeros(measured.sum(), dtype=bool)
        reasons = {REPEATS, ALIKE, RECOGNISED}
        while True:
            evidence = Evidence.of(self._scores, target, self.labels)
            findings = {}
            for one in candidates:
                labels = joined(self.labels, one.labels)
                # A partition that crosses the groups, such as a leaf's position, melts them.
                if labels.max() < 0.8 * min(one.labels.max(), self.labels.max()):
                    continue
                # A few values that agree by chance would chain named groups together.
                if not is_broad[one] and is_named.mean() > 0.5:
                    continue
                if (finding := evidence.finding(one, labels)) and finding.reason in reasons:
                    findings[one] = (is_broad[one], finding.rank, one is not own, finding)
            if not findings:
                return bool(is_named.mean() > 0.9)
            best = max(findings, key=findings.__getitem__)
            why = findings[best][-1].reason
            if best is own:
                self.join(best.labels, f"repeat one lab value of {best.name}")
            else:
                self.join(best.labels, f"share their {best.name}, since {why}", best.names)
                is_named |= tied[best]
                if why == REPEATS and is_broad[best]:
                    self._adopt(best.names.isna().to_numpy(), target)
            if why == ALIKE and is_broad[best]:
                # Species are small too, once they are counted in plants.
                reasons -= {ALIKE, RECOGNISED} if evidence.follows_within(self.labels) else {ALIKE}

    def _adopt(self, blank: NDArray[np.bool_], target: pd.Series) -> None:
        """Put each row whose name is blank with the most similar named row of its target."""
        orphans = np.flatnonzero(blank & target.isin(target[~blank].dropna()))
        if len(orphans):
            points = np.column_stack([self._scores[:, :8], 1e3 * labels_of(target)])
            nearest = KDTree(points[~blank]).query(points[orphans])[1]
            partners = np.flatnonzero(~blank)[nearest]
            names = self.names.copy()
            names.iloc[orphans] = self.names.iloc[partners].to_numpy()
            self.join(linked(len(blank), orphans, partners), "lack a name but match others", names)

    def _near_copies(self, target: pd.Series) -> Labels:
        evidence = Evidence.of(self._scores, target, np.arange(len(target)))
        copies = near_copies(self._binned[evidence.rows], evidence.classes)
        labels = -1 - np.arange(len(target))
        labels[evidence.rows] = copies
        # Species can be as tight as replicates, but their rows differ in what is predicted.
        if are_small(np.bincount(copies)) or not evidence.follows_within(labels):
            return labels_of(labels)
        return np.arange(len(target))

    def _join_blocks(self, target: pd.Series) -> bool:
        evidence = Evidence.of(self._scores, target, self.labels)
        if len(evidence.rows) < 2 * _FEWEST_UNITS:
            return False
        keys = [natural_order(name) for name in self.ids.iloc[evidence.rows]]
        by_id = np.array(sorted(range(len(keys)), key=keys.__getitem__))
        for order, place in ((np.arange(len(keys)), "table"), (by_id, "order of the ids")):
            if (spectra := evidence.series(order, self._partitions)) is not None:
                numbers = np.full(len(target), np.nan)
                numbers[evidence.rows[order]] = blocks(spectra, evidence.classes[order]) + 1
                names = pd.Series(numbers).map("block {:.0f}".format, na_action="ignore")
                reason = f"lie in one block, since neighbours in the {place} are related"
                self._join_if_enough(target, labels_of(numbers), reason, names)
                return True
        return False

    def _join_if_enough(
        self, target: pd.Series, labels: Labels, reason: str, names: pd.Series | None = None
    ) -> None:
        if len(np.unique(joined(self.labels, labels)[target.notna()])) >= FEWEST_LEVELS:
            self.join(labels, reason, names)


def _own_partition(target: pd.Series, name: str) -> Partition:
    """The rows that share a value, unless it is one that many do, as a severity of zero."""
    own = partition_of(target, name)
    if own.numbers is None:
        return own
    sizes = np.bincount(own.labels)
    tied = np.sort(sizes[sizes > 1])
    usual = tied[(len(tied) - 1) // 2] if len(tied) >= FEWEST_LEVELS else 1
    return replace(own, labels=labels_of(target.mask(sizes[own.labels] > 5 * usual)))


def _say_the_same(first: Partition, second: Partition) -> bool:
    """Whether one is the other with a few levels merged, as genera are to species."""
    fewer, more = sorted(one.labels.max() + 1 for one in (first, second))
    cells = len(np.unique(first.labels * len(first.labels) + second.labels))
    return bool(cells <= 1.2 * more and more <= 2 * fewer)
