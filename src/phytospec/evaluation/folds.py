"""A protocol is a list of folds, each saying which rows every kind of step may see."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phytospec.case import Case
from phytospec.validation.splits import Rows, Split, grouped_splits

PUBLISHED = "published"
LEAK_FREE = "leak-free"
PROTOCOLS = (PUBLISHED, LEAK_FREE)
# Far apart, so that runs with neighbouring seeds share no round.
_SEEDS_BETWEEN_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows for one fit of some methods.

    Attributes
    ----------
    train, test : ndarray
        The rows that the model is fitted on, and those that its error is reported on.
    prepare : ndarray
        The rows that preprocessing, screening, embedding and the autoencoder are fitted on.
    inner : list of splits
        Cross-validation of the training rows, as positions in `train`.
    choose : ndarray
        The rows for those choices that the paper makes on its reported error.
    choice_splits : list of splits
        The splits that make those choices, as positions in `choose`.
    groups : ndarray or None
        Every row's group, where resampling must keep groups whole.
    seed_offset : int
        Added to every step's `random_state`, so that each round of folds has its own seeds.
    """

    protocol: str
    number: int
    train: Rows
    test: Rows
    prepare: Rows
    inner: list[Split]
    choose: Rows
    choice_splits: list[Split]
    groups: NDArray[Any] | None = None
    seed_offset: int = 0

    @property
    def is_first_published(self) -> bool:
        """Whether this is the fold whose details a report draws."""
        return self.protocol == PUBLISHED and self.number == 1

    @property
    def reports_cross_validation(self) -> bool:
        """Whether there is no test set, and the error of the inner folds is the one reported."""
        return np.array_equal(self.train, self.test)

    @property
    def chooses_on_test(self) -> bool:
        """Whether the one split of `choose` is the training rows against the test rows."""
        return len(self.choose) > len(self.train)


def nested_fold(case: Case, train: Rows, test: Rows, inner_folds: int, number: int = 1) -> Fold:
    """A fold in which nothing but the reported error sees the test rows."""
    inner = case.take(train).splits(inner_folds)
    return Fold(LEAK_FREE, number, train, test, train, inner, train, inner, case.groups)


def leak_free_folds(
    case: Case, outer_folds: int = 5, inner_folds: int = 5, rounds: int = 1
) -> list[Fold]:
    """Nested cross-validation in folds of whole groups, dealt anew in each round."""
    folds: list[Fold] = []
    for offset in range(0, rounds * _SEEDS_BETWEEN_ROUNDS, _SEEDS_BETWEEN_ROUNDS):
        dealt = replace(case, seed=case.seed + offset)
        for train, test in dealt.splits(outer_folds):
            fold = nested_fold(dealt, train, test, inner_folds, len(folds) + 1)
            folds.append(replace(fold, seed_offset=offset))
    return folds


def holdout_fold(
    train: Rows,
    test: Rows,
    inner_folds: int,
    seed: int,
    number: int = 1,
    prepare_on_all: bool = True,
) -> Fold:
    """One split as the papers use it: groups are ignored and the test rows choose settings."""
    both = np.concatenate([train, test])
    choice_splits = [(np.arange(len(train)), np.arange(len(train), len(both)))]
    inner = grouped_splits(train, train, inner_folds, seed)
    prepare = np.sort(both) if prepare_on_all else train
    return Fold(PUBLISHED, number, train, test, prepare, inner, both, choice_splits)


def leave_one_out_fold(n_samples: int) -> Fold:
    """No test set: one leave-one-out error both chooses the settings and is reported."""
    rows = np.arange(n_samples)
    splits = [(np.delete(rows, row), rows[row : row + 1]) for row in rows]
    return Fold(PUBLISHED, 1, rows, rows, rows, splits, rows, splits)


def random_split(strata: NDArray[Any], test_share: float, seed: int) -> Split:
    """Hold out a share of the rows of each stratum, leaving each at least one training row."""
    random = np.random.default_rng(seed)
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        count = min(max(1, round(test_share * len(rows))), len(rows) - 1)
        held_out[random.choice(rows, count, replace=False)] = True
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
