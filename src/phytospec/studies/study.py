"""A study is methods on folds. A paper's study also has a published protocol and claims."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field
from sklearn.base import is_classifier, is_regressor

from phytospec.case import Case
from phytospec.datasets.dataset import Task
from phytospec.datasets.sampling import Sampling
from phytospec.errors import InputError
from phytospec.evaluation.claims import Arm, Claim
from phytospec.evaluation.details import describe_pls
from phytospec.evaluation.evaluator import Trial
from phytospec.evaluation.folds import PUBLISHED, Fold, leak_free_folds
from phytospec.evaluation.methods import Method, Step
from phytospec.evaluation.names import method_of, preprocessing_of
from phytospec.io.wording import counted, named
from phytospec.pls import PLSCV
from phytospec.settings import Params
from phytospec.studies.params import Distinct, PaperMethods, PaperValidation, Validation

ALL_BANDS = "All bands"


def beats(favoured: str, rival: str, paper_errors: tuple[float, float] | None = None) -> Claim:
    """The claim that one method beats another."""
    text = f"{favoured} beats {rival.lower() if rival == ALL_BANDS else rival}"
    return Claim(text, Arm((favoured,)), Arm((rival,)), paper_errors)


def final_pls(max_components: int, rows: Any = "train") -> Step:
    """The PLS model that ends a paper's regression method."""
    return Step(PLSCV(max_components), rows, describe=describe_pls)


def suits(method: Method, task: Task) -> bool:
    """Whether a method's model can serve a task, as far as it says."""
    return not (is_classifier if task == "regression" else is_regressor)(method.steps[-1].estimator)


class Study(Params):
    """The settings of one section of `params.yaml`, and the methods that they give."""

    name: ClassVar[str]
    fewest_samples: ClassVar[int] = 12
    fewest_bands: ClassVar[int] = 4
    fewest_groups: ClassVar[int] = 4

    datasets: Distinct[str]
    data: Sampling
    validation: Validation
    preprocessing: list[Any] | None = None
    pipelines: dict[str, Any] | None = None

    def preprocessing_or(self, *own: Step) -> tuple[Step, ...]:
        """The steps under `preprocessing`, or else the study's own."""
        if self.preprocessing is None:
            return own
        return preprocessing_of(self.preprocessing, f"{self.name}.preprocessing")

    def with_pipelines(self, own: Sequence[Method]) -> list[Method]:
        """The study's own methods, then those under `pipelines`."""
        methods = list(own)
        for name, steps in (self.pipelines or {}).items():
            place = f"{self.name}.pipelines.{name}"
            if name.casefold() in (method.name.casefold() for method in methods):
                raise InputError(f"{place}: there is a method of that name already")
            methods.append(method_of(name, steps, place))
        return methods

    def nested_folds(self, case: Case, rounds: int = 1) -> list[Fold]:
        """The leak-free folds. Raises InputError if the case cannot serve this study."""
        self.check(case)
        settings = self.validation
        seeded = replace(case, seed=settings.seed)
        return leak_free_folds(seeded, settings.outer_folds, settings.inner_folds, rounds)

    def samples_needed(self) -> int:
        return self.fewest_samples

    def check(self, case: Case) -> None:
        """Raise InputError if the case is too small or too uniform."""
        for what, found, fewest in (
            ("sample", len(case.y), self.samples_needed()),
            ("band", case.X.shape[1], self.fewest_bands),
        ):
            if found < fewest:
                raise InputError(
                    f"{self.name} needs at least {fewest} {what}s, and {case.target!r} has {found}"
                )
        if case.n_groups < self.fewest_groups:
            raise InputError(
                f"{self.name} needs at least {self.fewest_groups} groups, and the rows fall into "
                f"{counted(case.n_groups, 'group')} ({named(np.unique(case.groups))}); give a "
                "finer --group, or --independent if every row is an object of its own"
            )
        if len(values := np.unique(case.measured)) < 2:
            what = "class" if case.classes else "value"
            raise InputError(f"{case.target!r} has only one {what}, {values[0].item()!r}")
        if not np.ptp(case.X, axis=0).any():
            raise InputError("all spectra are the same")


class Paper(Study):
    """A paper's methods, written once. Its two protocols differ in their folds and tuning."""

    task: ClassVar[Task]

    validation: PaperValidation
    methods: PaperMethods = PaperMethods()
    tracked: str | None
    tables_only: Distinct[str] = Field(default_factory=list)

    @property
    @abstractmethod
    def proposed(self) -> str:
        """The method that the paper recommends."""

    @property
    def baseline(self) -> str:
        """The plain method that the paper sets out to beat."""
        return ALL_BANDS

    @abstractmethod
    def own_methods(self) -> list[Method]:
        """The paper's methods, in the order of its tables."""

    @abstractmethod
    def published_folds(self, case: Case) -> list[Fold]:
        """Our reading of how the paper used its rows."""

    @abstractmethod
    def claims(self, case: Case) -> list[Claim]:
        """The paper's claims that this case can test."""

    def for_comparison(self, autoencoder: bool) -> list[Method]:
        """The paper's methods without the costly ones that `compare` leaves out."""
        return self.own_methods()

    def with_methods(self, **settings: Any) -> Self:
        return self.model_copy(update={"methods": self.methods.model_copy(update=settings)})

    def untuned(self) -> Self:
        """The study with the fixed settings of its published protocol."""
        return self.with_methods(tuning=None)

    def is_repeated(self, method: Method) -> bool:
        """Whether a method runs in the later rounds of folds too."""
        return True

    def all_methods(self) -> list[Method]:
        """The paper's methods and the user's. Raises InputError for a step that cannot work."""
        own = self.own_methods()
        methods = self.with_pipelines(own)
        for method in methods[len(own) :]:
            if not suits(method, self.task):
                raise InputError(f"{method.steps[-1].place}: {self.name} needs a {self.task} model")
        if self.tracked not in (None, *(names := [method.name for method in methods])):
            raise InputError(
                f"{self.name}.tracked cannot be {self.tracked!r}: the methods are "
                + ", ".join(names)
            )
        return methods

    def folds(self, case: Case) -> list[Fold]:
        """The folds of both protocols. Raises InputError if the case cannot serve this study."""
        nested = self.nested_folds(case, getattr(self.validation.rounds, case.origin))
        folds = [*self.published_folds(case), *nested]
        for fold in folds:
            self.check_fold(case, fold)
        return folds

    def trials(self, cases: Sequence[Case]) -> list[Trial]:
        """Every method on every fold of every case."""
        published, tuned = self.untuned().all_methods(), self.all_methods()
        repeated = list(filter(self.is_repeated, tuned))

        def methods_of(fold: Fold) -> list[Method]:
            return (
                published if fold.protocol == PUBLISHED else repeated if fold.seed_offset else tuned
            )

        return [Trial(case, fold, methods_of(fold)) for case in cases for fold in self.folds(case)]

    def check(self, case: Case) -> None:
        super().check(case)
        if case.classes and np.sum(np.bincount(case.y) >= 3) < 2:
            raise InputError(f"{case.target!r} needs two classes of at least three samples each")

    def check_fold(self, case: Case, fold: Fold) -> None:
        """Raise InputError if a split leaves the paper's methods too little to learn from."""
        parts = [fold.choose[train] for train, _ in fold.choice_splits]
        if not parts or min(map(len, parts)) < 3:
            raise InputError(
                f"{case.target!r} leaves under three samples to train on in a {fold.protocol} "
                "fold; add samples or groups, or hold out less"
            )
        if case.classes and any(len(set(case.y[rows])) < 2 for rows in parts):
            raise InputError(
                f"{case.target!r} leaves only one class to train on in a {fold.protocol} fold; "
                "each class needs samples from at least three groups"
            )
