"""Each method's held-out error, and its paired difference from the baseline."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.modeling.record import Floats
from phytospec.studies.core.case import Case
from phytospec.validation.statistics import error, losses, recall_by_class, statistics
from phytospec.validation.verdicts import Interval, t_interval

NO_SKILL = "no skill"

_ROUNDING = 1e-7
_WORDS = {"holds": "worse", "reversed": "better", "undecided": "undecided"}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A method's out-of-fold predictions.

    Attributes
    ----------
    n_features : float
        The median over folds of the bands, or derived features, that its model takes.
    band_shares : (n_bands,) or None
        The share of folds in which each band was used, if the method selects bands.
    """

    predicted: NDArray[Any]
    n_features: float
    band_shares: Floats | None = None


def no_skill(case: Case) -> HeldOut:
    """The mean, or the commonest class, of all rows: what a model has to beat to be of use."""
    values, counts = np.unique(case.y, return_counts=True)
    constant = values[counts.argmax()] if case.task == "classification" else case.y.mean()
    return HeldOut(np.full(len(case.y), constant), 0)


def pooled_interval(values: Floats, groups: NDArray[Any]) -> Interval:
    """A t-interval over groups for the mean of all rows.

    For groups of one size it is the interval of the group means. Otherwise it stays centred on
    the pooled error, which is the one reported.
    """
    _, positions = np.unique(groups, return_inverse=True)
    excess = np.bincount(positions, weights=values - values.mean())
    return t_interval(values.mean() + excess * len(excess) / len(values))


def _paired(loss: Floats, other: Floats, groups: NDArray[Any]) -> Interval:
    # Two routes to one model differ by rounding, and that can be consistent enough to "win".
    same = np.abs(loss - other) <= _ROUNDING * other.mean()
    return pooled_interval(np.where(same, 0, loss - other), groups)


def leaderboard(
    case: Case, held_out: dict[str, HeldOut], saved: str, bands: dict[str, str]
) -> pd.DataFrame:
    """One row a method, lowest error first. The error is the RMSE or the share of wrong classes."""
    loss = {name: losses(case.y, held.predicted, case.task) for name, held in held_out.items()}
    errors = {name: error(case.y, held.predicted, case.task) for name, held in held_out.items()}
    is_regression = case.task == "regression"
    rows = []
    for name, held in held_out.items():
        own = pooled_interval(loss[name], case.groups)
        bounds = np.clip([own.low, own.high], 0, None if is_regression else 1)
        paired = _paired(loss[name], loss["baseline"], case.groups)
        against_saved = _paired(loss[name], loss[saved], case.groups)
        # A difference of mean squares, over the sum of their roots, is the difference of RMSEs.
        to_error = (errors[name] + errors["baseline"] or 1) if is_regression else 1
        row: dict[str, Any] = {
            "method": name,
            "saved": name == saved,
            "error": errors[name],
            "error_low": np.sqrt(bounds[0]) if is_regression else bounds[0],
            "error_high": np.sqrt(bounds[1]) if is_regression else bounds[1],
            "ratio_to_baseline": errors[name] / (errors["baseline"] or np.nan),
            "difference": paired.mean / to_error,
            "difference_low": paired.low / to_error,
            "difference_high": paired.high / to_error,
            "versus_baseline": "" if name == "baseline" else _WORDS[paired.verdict],
            "versus_saved": "" if name == saved else _WORDS[against_saved.verdict],
            **statistics(case.y, held.predicted, case.task),
        }
        if is_regression:
            row["bias"] = row["bias"] if abs(row["bias"]) > _ROUNDING * errors[name] else 0.0
        else:
            recalls = recall_by_class(case.y, held.predicted)
            row |= {f"recall_{label}": recall for label, recall in recalls.items()}
        rows.append(row | {"n_features": round(held.n_features), "bands": bands[name]})
    table = pd.DataFrame(rows)
    # Methods that differ by rounding alone keep their order on every processor.
    order = np.argsort(table["error"].to_numpy(dtype=np.float32), kind="stable")
    return table.iloc[order].reset_index(drop=True)
