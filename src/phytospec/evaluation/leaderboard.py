"""Each method's held-out error, and its paired difference from the baseline."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.evaluation.scores import class_statistics, losses, statistics
from phytospec.evaluation.verdicts import Interval, equal_weights, mean_interval

NO_SKILL = "no skill"

_ROUNDING = 1e-7
_WORDS = {"holds": "worse", "reversed": "better", "undecided": "undecided"}


def figures_of(rows: pd.DataFrame, case: Case, positive: str | None) -> dict[str, float]:
    """The statistics of one method's predictions. Its `error` counts every class equally."""
    measured, predicted = rows["measured"].to_numpy(), rows["predicted"].to_numpy()
    figures = statistics(measured, predicted, case.task)
    if not case.classes:
        bias = figures["bias"] if abs(figures["bias"]) > _ROUNDING * figures["rmse"] else 0.0
        return {"error": figures["rmse"], **figures, "bias": bias}
    scores = rows.reindex(columns=[f"score_{n}" for n in range(case.n_classes)], fill_value=0)
    by_class = class_statistics(measured, predicted, scores.to_numpy(), case.classes, positive)
    return {"error": 1 - figures["balanced_accuracy"], **figures, **by_class}


def leaderboard(
    case: Case, held_out: Mapping[str, pd.DataFrame], saved: str, positive: str | None
) -> pd.DataFrame:
    """One row a method, lowest error first. Each table has a prediction for every row of `case`."""
    constant = case.classes[np.bincount(case.y).argmax()] if case.classes else case.y.mean()
    guessed = pd.DataFrame({"measured": case.measured, "predicted": constant})
    held_out = {**held_out, NO_SKILL: guessed}
    loss = {name: losses(case.measured, t["predicted"], case.task) for name, t in held_out.items()}
    figures = {name: figures_of(table, case, positive) for name, table in held_out.items()}
    if case.classes:
        # Where classes count equally every guess is as good, and this one adds no variance.
        loss[NO_SKILL] = np.full(len(case.y), figures[NO_SKILL]["error"])
    # A rare class's rows weigh more, so they are worth fewer equal ones.
    n_rows = case.n_classes**2 / np.sum(equal_weights(case.y) ** 2) if case.classes else len(case.y)
    baseline, rows = figures["baseline"]["error"], []
    for name, own in figures.items():
        low, high = _interval(loss[name], case).of_error(case.task, n_rows)
        paired, against_saved = (_paired(loss[name], loss[to], case) for to in ("baseline", saved))
        if case.classes and name == NO_SKILL:
            paired, against_saved = _against_chance(paired), _against_chance(against_saved)
        # A difference of mean squares, over the sum of their roots, is the difference of RMSEs.
        to_error = 1 if case.classes else own["error"] + baseline or 1
        row: dict[str, Any] = {
            "method": name,
            "saved": name == saved,
            "error": own["error"],
            "error_low": low,
            "error_high": high,
            "ratio_to_baseline": own["error"] / (baseline or np.nan),
            "difference": paired.mean / to_error,
            "difference_low": paired.low / to_error,
            "difference_high": paired.high / to_error,
            "versus_baseline": "" if name == "baseline" else _WORDS[paired.verdict],
            "versus_saved": "" if name == saved else _WORDS[against_saved.verdict],
        }
        rows.append(row | own)
    table = pd.DataFrame(rows)
    # Methods that differ by rounding alone keep their order on every processor.
    order = np.argsort(table["error"].to_numpy(dtype=np.float32), kind="stable")
    return table.iloc[order].reset_index(drop=True)


def _interval(values: Floats, case: Case) -> Interval:
    return mean_interval(values, case.groups, equal_weights(case.y) if case.classes else None)


def _against_chance(found: Interval) -> Interval:
    """Two alike groups whose classes agree by luck each get the other right.

    So luck counts twice in cross-validation, which doubles the variance of a guess's error.
    """
    half_width = np.sqrt(2) * (found.high - found.mean)
    return replace(found, low=found.mean - half_width, high=found.mean + half_width)


def _paired(loss: Floats, other: Floats, case: Case) -> Interval:
    # Two routes to one model differ by rounding, and that can be consistent enough to "win".
    same = np.abs(loss - other) <= _ROUNDING * other.mean()
    return _interval(np.where(same, 0, loss - other), case)
