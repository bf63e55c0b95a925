"""One target seen through one instrument, and what a method makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.datasets.dataset import Dataset, Task


@dataclass(frozen=True, eq=False)
class Case:
    """The arrays that a study's methods work on.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_bands)
    y, groups : ndarray of shape (n_samples,)
    pixels : ndarray of shape (n_pixels, n_bands) or None
    pixel_rows : ndarray of shape (n_pixels,) or None
        The row of `X` that each pixel belongs to.
    label : str
        Tells the cases of one data set apart; empty where it has only one.
    encodings : mapping
        Autoencoder features of every row that were made beforehand, by (protocol, fold, method).
    """

    X: NDArray[np.float64]
    y: NDArray[Any]
    groups: NDArray[Any]
    wavelengths: NDArray[np.float64]
    task: Task
    pixels: NDArray[np.float64] | None = None
    pixel_rows: NDArray[np.intp] | None = None
    target: str = "target"
    unit: str = ""
    view: str = ""
    label: str = ""
    meta: pd.DataFrame = field(default_factory=pd.DataFrame)
    encodings: Mapping[tuple[str, int, str], NDArray[np.float64]] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    """A chosen setting. `margin` is its lead over the runner-up, on the scale of the error: a
    share of the RMSE, or a difference in error rate. It is NaN where it is not known."""

    value: float | str
    margin: float = np.nan


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method fitted on one fold.

    Attributes
    ----------
    predicted : ndarray of shape (n_samples,)
        For every row of the case; only `fold.test` tells how good the method is.
    n_features : int
        How many bands or derived features the final model takes.
    bands : ndarray of bool of shape (n_bands,) or None
        The bands in use, if the method selects some.
    inner_error, judged_error : float
        The errors on `fold.inner` and `fold.judge`, where the method needed them.
    traces : dict of DataFrame
        Details of the fit, for tables and figures.
    """

    predicted: NDArray[Any]
    n_features: int
    bands: NDArray[np.bool_] | None = None
    inner_error: float = np.nan
    judged_error: float = np.nan
    choices: dict[str, Choice] = field(default_factory=dict)
    traces: dict[str, pd.DataFrame] = field(default_factory=dict)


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


def spectra_trace(spectra: NDArray[np.float64]) -> pd.DataFrame:
    """The spectra of `rows_to_draw`, as a long table."""
    return long_table(spectra[rows_to_draw(len(spectra))])


def lead(errors: Any, task: Task) -> float:
    """The margin by which the lowest of some errors wins."""
    ranked = np.sort(np.ravel(errors))
    if len(ranked) < 2 or not np.isfinite(ranked[1]):
        return np.nan
    gap = float(ranked[1] - ranked[0])
    return gap if task == "classification" or gap == 0 else gap / float(ranked[1])


def best_of(candidates: Mapping[Any, Outcome], setting: str, task: Task) -> Outcome:
    """The candidate with the lowest judged error, the first one winning a tie."""
    value = min(candidates, key=lambda key: candidates[key].judged_error)
    margin = lead([outcome.judged_error for outcome in candidates.values()], task)
    return replace(candidates[value], choices={setting: Choice(value, margin)}, traces={})


def cases_of(dataset: Dataset, task: Task) -> list[Case]:
    """A case for each view and each target of that task, without the rows that lack the target."""
    targets = {name: target for name, target in dataset.targets.items() if target.task == task}
    cases = []
    for name, target in targets.items():
        for position, (view, spectra) in enumerate(dataset.views.items()):
            spectra = spectra.take(spectra.meta[name].notna())
            pixels = pixel_rows = None
            if dataset.pixels is not None and position == 0:
                rows = pd.Index(spectra.meta["id"]).get_indexer(dataset.pixels.meta["id"])
                pixels, pixel_rows = dataset.pixels.values[rows >= 0], rows[rows >= 0]
            label = [name] * (len(targets) > 1) + [view] * (len(dataset.views) > 1)
            case = Case(
                X=spectra.values,
                y=spectra.meta[name].to_numpy(dtype=str if task == "classification" else float),
                groups=spectra.meta["group"].to_numpy(dtype=str),
                wavelengths=spectra.wavelengths,
                task=task,
                pixels=pixels,
                pixel_rows=pixel_rows,
                target=name,
                unit=target.unit,
                view=view,
                label=", ".join(label),
                meta=spectra.meta,
            )
            cases.append(case)
    return cases
