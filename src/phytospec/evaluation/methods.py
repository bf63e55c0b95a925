"""A method is a name and a scikit-learn pipeline, whose steps say which rows they are fitted on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.case import Case
from phytospec.evaluation.folds import Fold

# How far a figure may move on another processor, on the scale of the error.
EXACT = 1e-4


class Choice(NamedTuple):
    """A chosen setting, and its `lead` over the runner-up where that is known."""

    value: float | str
    margin: float = np.nan


class Fitted(NamedTuple):
    """A fitted step, with every row as it takes them and as it gives them on."""

    estimator: Any
    inputs: NDArray[np.float64]
    outputs: NDArray[np.float64]
    case: Case
    fold: Fold


@dataclass(frozen=True, eq=False)
class Details:
    """What fitted steps have to tell.

    Attributes
    ----------
    traces : dict of DataFrame
        Tables for a paper's exhibits.
    n_features : int or None
        How many bands or derived features the model takes, if not all that it is given.
    bands : ndarray of bool or None
        The bands in use, if not all that the step is given.
    inner_error : float
        The error on `fold.inner`, where the step measured it.
    """

    choices: dict[str, Choice] = field(default_factory=dict)
    traces: dict[str, pd.DataFrame] = field(default_factory=dict)
    n_features: int | None = None
    bands: NDArray[np.bool_] | None = None
    inner_error: float = np.nan


@dataclass(frozen=True, eq=False)
class Step:
    """An estimator in a method. Methods that start with the same steps share their fits.

    Attributes
    ----------
    rows : {"prepare", "train", "choose"}
        The rows of the `Fold` that it is fitted on. All are the training rows in a leak-free
        fold. A model that is fitted on `choose` is then `refit` to the training rows.
    folds : "fold", int or None
        Its `cv`: the fold's own splits of those rows, that many folds of whole groups, or as set.
    given : callable or None
        Gives the settings that follow from a fold.
    describe : callable or None
        Gives its `Details`.
    looks_back : int
        A selector that is fitted on the spectra as they were this many steps earlier.
    ahead : bool
        Slow enough to be fitted in a stage of its own.
    may_stop_early : bool
        Its iteration limit is part of the method, so reaching it is no cause for a warning.
    keeps_bands : bool
        Later steps rely on its giving one value a band.
    place : str
        Where a user wrote it, to name in errors.
    """

    estimator: Any
    rows: Literal["prepare", "train", "choose"] = "train"
    folds: Literal["fold"] | int | None = "fold"
    given: Callable[[Fold], dict[str, Any]] | None = None
    describe: Callable[[Fitted], Details] | None = None
    looks_back: int = 0
    ahead: bool = False
    may_stop_early: bool = False
    keeps_bands: bool = False
    place: str = ""


@dataclass(frozen=True, eq=False)
class Method:
    """Steps that end in a model or, with `among`, a choice among other methods.

    Attributes
    ----------
    family : str
        The methods of a family are fitted in one task, where they can share steps.
    among : mapping
        By their value of `setting`, the methods from which the `choice_splits` pick one.
    tolerance : float
        How far its figures may move on another processor.
    optional : bool
        Whether it is left out, with a note, where its estimators refuse the data.
    """

    name: str
    steps: tuple[Step, ...] = ()
    family: str = ""
    among: Mapping[Any, Method] = field(default_factory=dict)
    setting: str = ""
    tolerance: float = EXACT
    optional: bool = False
