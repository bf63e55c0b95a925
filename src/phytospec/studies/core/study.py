"""What a study must say about itself."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from phytospec.datasets.dataset import Task
from phytospec.errors import InputError
from phytospec.studies.core.case import Case, Outcome
from phytospec.studies.core.settings import Data, Distinct, Settings, Validation
from phytospec.validation.protocol import Fold, leak_free_folds

ALL_BANDS = "All bands"
FEWEST_SAMPLES = 12
FEWEST_GROUPS = 4
FEWEST_BANDS = 4


@dataclass(frozen=True)
class Arm:
    """One side of a claim: the mean loss of some methods, in one view or in the view at hand."""

    methods: tuple[str, ...]
    view: str | None = None


@dataclass(frozen=True)
class Claim:
    """The claim that `favoured` has a lower loss than `rival`.

    `paper_errors` are the two arms' errors in the paper, as RMSE or error rate. They are shown
    beside ours and feed no verdict.
    """

    text: str
    favoured: Arm
    rival: Arm
    paper_errors: tuple[float, float] | None = None


def beats(favoured: str, rival: str, paper_errors: tuple[float, float] | None = None) -> Claim:
    """The claim that one method beats another."""
    text = f"{favoured} beats {rival.lower() if rival == ALL_BANDS else rival}"
    return Claim(text, Arm((favoured,)), Arm((rival,)), paper_errors)


class Study(Settings):
    """A paper's methods, with the settings of its section in `params.yaml`.

    The methods are written once, against a `Fold`; the protocols differ only in their folds.
    """

    name: ClassVar[str]
    task: ClassVar[Task]

    datasets: Distinct[str]
    tracked: str | None
    data: Data
    validation: Validation

    @model_validator(mode="after")
    def _tracks_a_method(self) -> Self:
        if self.tracked is not None and self.tracked not in self.method_names():
            known = ", ".join(self.method_names())
            raise ValueError(f"tracked cannot be {self.tracked!r}: the methods are {known}")
        return self

    @property
    @abstractmethod
    def proposed(self) -> str:
        """The method that the paper recommends."""

    @property
    def baseline(self) -> str:
        """The plain method that the paper sets out to beat."""
        return ALL_BANDS

    @abstractmethod
    def method_names(self) -> list[str]:
        """Every method, in the order of the tables."""

    @abstractmethod
    def published_folds(self, case: Case) -> list[Fold]:
        """Our reading of how the paper used its rows."""

    def jobs(self) -> Sequence[Hashable]:
        """The pieces of work on one fold that can run side by side."""
        return [None]

    @abstractmethod
    def fit(self, job: Any, case: Case, fold: Fold) -> dict[str, Outcome]:
        """Fit one job's methods on one fold."""

    def choose(self, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        """The methods that pick among the outcomes of a fold's jobs."""
        return {}

    @abstractmethod
    def claims(self, case: Case) -> list[Claim]:
        """The paper's claims that this case can test."""

    def for_comparison(self, autoencoder: bool) -> Self:
        """This study without the costly parts that `compare` leaves out."""
        return self

    def fit_all(self, case: Case, fold: Fold) -> dict[str, Outcome]:
        """Fit every method on one fold, in this process."""
        return self.gather([self.fit(job, case, fold) for job in self.jobs()])

    def gather(self, parts: Sequence[dict[str, Outcome]]) -> dict[str, Outcome]:
        """Join what a fold's jobs returned, and make the choices among them."""
        outcomes = {name: outcome for part in parts for name, outcome in part.items()}
        outcomes |= self.choose(outcomes)
        return {name: outcomes[name] for name in self.method_names()}

    def folds(self, case: Case) -> list[Fold]:
        """The folds of both protocols. Raises InputError if the case cannot serve this study."""
        self.check(case)
        nested = leak_free_folds(
            case.y,
            case.groups,
            self.validation.outer_folds,
            self.validation.inner_folds,
            self.validation.seed,
            stratify=self.task == "classification",
        )
        folds = [*self.published_folds(case), *nested]
        for fold in folds:
            _check_fold(case, fold)
        return folds

    def check(self, case: Case) -> None:
        """Raise InputError if the case is too small or too uniform for this study."""
        for what, found, fewest in (
            ("samples", len(case.y), FEWEST_SAMPLES),
            ("groups", len(np.unique(case.groups)), FEWEST_GROUPS),
            ("bands", case.X.shape[1], FEWEST_BANDS),
        ):
            if found < fewest:
                raise InputError(
                    f"{self.name} needs at least {fewest} {what}, and {case.target!r} has {found}"
                )
        values, counts = np.unique(case.y, return_counts=True)
        if len(values) < 2:
            what = "class" if self.task == "classification" else "value"
            raise InputError(f"{case.target!r} has only one {what}, {values[0].item()!r}")
        if self.task == "classification" and np.sum(counts >= 3) < 2:
            raise InputError(f"{case.target!r} needs two classes of at least three samples each")


def _check_fold(case: Case, fold: Fold) -> None:
    parts = [fold.judged[train] for train, _ in fold.judge]
    if not parts or min(map(len, parts)) < 3:
        raise InputError(
            f"{case.target!r} leaves under three samples to train on in a {fold.protocol} fold; "
            "add samples or groups, or hold out less"
        )
    if case.task == "classification" and any(len(set(case.y[rows])) < 2 for rows in parts):
        raise InputError(
            f"{case.target!r} leaves only one class to train on in a {fold.protocol} fold; "
            "each class needs samples from at least three groups"
        )
