"""Cross-validation splits as row weights, which is how the engine takes them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.validation.splits import resolve_cv


@dataclass(frozen=True)
class Folds:
    """How often each split trains on, and tests, each row: two (n_splits, n_samples) arrays.

    In a partition, every row is held out once and trained on otherwise.
    """

    train: Floats
    test: Floats
    n_predictions: float
    is_partition: bool = False

    @classmethod
    def from_cv(cls, cv: Any, X: Floats, y: Floats, groups: ArrayLike | None = None) -> Self:
        """Take anything that scikit-learn takes as `cv`. Splits need not cover every row."""
        if groups is None and isinstance(cv, int) and 2 <= cv <= len(y):
            # KFold's own blocks; listing its rows takes longer than a small problem does.
            size, spare = divmod(len(y), cv)
            test = np.eye(cv).repeat([size + 1] * spare + [size] * (cv - spare), axis=1)
            return cls(1 - test, test, float(len(y)), is_partition=True)
        splits = resolve_cv(cv, X, y, groups)
        train, test = np.zeros((2, len(splits), len(y)))
        for index, (train_rows, test_rows) in enumerate(splits):
            if not len(train_rows):
                raise InputError(f"cv: split {index + 1} has no training rows")
            np.add.at(train[index], train_rows, 1.0)
            if len(test_rows):
                np.add.at(test[index], test_rows, 1.0)
        n_predictions = float(test.sum())
        if not n_predictions:
            raise InputError("cv: no split holds out a row")
        is_partition = (test.sum(axis=0) == 1).all() and (train + test == 1).all()
        return cls(train, test, n_predictions, bool(is_partition))
