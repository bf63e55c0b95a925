"""Cross-validation splits that keep groups together."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]


def resolve_cv(
    cv: Any, X: NDArray[Any], y: NDArray[Any], groups: ArrayLike | None = None
) -> list[Split]:
    """List the (training rows, held-out rows) of anything that scikit-learn takes as `cv`.

    An integer means that many folds, or one for each row or group if there are fewer. Given
    groups, those folds keep each group whole.
    """
    if cv is None or isinstance(cv, Integral):
        n_folds = 5 if cv is None else int(cv)
        if groups is None:
            cv = min(n_folds, len(X))
        else:
            cv = GroupKFold(min(n_folds, len(np.unique(groups))))
    return [
        (np.asarray(train), np.asarray(test)) for train, test in check_cv(cv).split(X, y, groups)
    ]


def grouped_splits(
    y: NDArray[Any], groups: NDArray[Any], n_folds: int, seed: int, stratify: bool = False
) -> list[Split]:
    """Deal whole groups at random into `n_folds` folds, or one fold a group if there are fewer."""
    n_folds = min(n_folds, len(np.unique(groups)))
    if stratify:
        n_folds = min(n_folds, int(np.unique_counts(y).counts.max()))
    kind = StratifiedGroupKFold if stratify else GroupKFold
    with warnings.catch_warnings():
        # A rare class cannot be in every fold, which does no harm here.
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(kind(n_folds, shuffle=True, random_state=seed).split(y, y, groups))
    return [(train, test) for train, test in splits if len(train) and len(test)]
