"""The details that steps of several studies give."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.evaluation.methods import Choice, Details, Fitted, Step
from phytospec.evaluation.scores import lead
from phytospec.pls import rmsecv


def describe_pls(step: Fitted) -> Details:
    """The component count that PLSCV chose, and the error of the inner folds at that count."""
    count, train = step.estimator.n_components_, step.fold.train
    errors = step.estimator.rmsecv_[: step.inputs.shape[1]]
    inner_errors = errors
    if step.fold.chooses_on_test:
        inner_errors = rmsecv(step.inputs[train], step.case.y[train], count, step.fold.inner)
    choice = Choice(count, lead(errors, "regression"))
    return Details({"components": choice}, inner_error=float(inner_errors[count - 1]))


def describe_search(step: Fitted) -> Details:
    """The settings that a classifier chose, and its error on the inner folds with them."""
    chosen = step.estimator.best_params_
    choices = {key.rpartition("__")[2]: Choice(value) for key, value in chosen.items()}
    return Details(choices, inner_error=1 - step.estimator.best_score_)


def long_table(matrix: NDArray[np.float64]) -> pd.DataFrame:
    """A matrix as a table of `row` and `value`, which can be stacked with ones of other widths."""
    rows = np.repeat(np.arange(len(matrix)), matrix.shape[1])
    return pd.DataFrame({"row": rows, "value": matrix.ravel()})


def matrix_of(table: pd.DataFrame) -> NDArray[np.float64]:
    """The inverse of `long_table`."""
    return table["value"].to_numpy(copy=True).reshape(table["row"].nunique(), -1)


def rows_to_draw(n_rows: int, most: int = 150) -> NDArray[np.intp]:
    """Evenly spaced rows, few enough to tell apart in a figure."""
    return np.unique(np.linspace(0, n_rows - 1, most).round().astype(np.intp))


def showing_inputs(step: Step) -> Step:
    """The step, with some of the spectra that reach it as the trace `corrected`."""
    return replace(step, describe=partial(_with_inputs, step))


def _with_inputs(plain: Step, step: Fitted) -> Details:
    details = plain.describe(step) if plain.describe else Details()
    shown = step.inputs[rows_to_draw(len(step.inputs))]
    return replace(details, traces={"corrected": long_table(shown)})
