"""Cross-validation splits as row weights, which is how the engine takes them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from phytospec.errors import InputError
from phytospec.pls.engine import Floats
from phytospec.validation.splits import resolve_cv


@dataclass(frozen=True)
class Folds:
    """How often each split trains on, and tests, each row: two (n_splits, n_samples) arrays."""

    train: Floats
    test: Floats
    n_predictions: float

    @classmethod
    def from_cv(cls, cv: Any, X: Floats, y: Floats, groups: ArrayLike | None = None) -> Self:
        """Take anything that scikit-learn takes as `cv`. Splits need not cover every row."""
        splits = resolve_cv(cv, X, y, groups)
        rows = np.arange(len(y))
        train, test = np.zeros((2, len(splits), len(y)))
        for index, (train_rows, test_rows) in enumerate(splits):
            if not len(train_rows):
                raise InputError(f"cv: split {index + 1} has no training rows")
            train[index] = np.bincount(rows[train_rows], minlength=len(y))
            if len(test_rows):
                test[index] = np.bincount(rows[test_rows], minlength=len(y))
        if not test.any():
            raise InputError("cv: no split holds out a row")
        return cls(train, test, float(test.sum()))
