"""What `compare` tries, and on which folds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, field_validator
from sklearn.linear_model import LinearRegression, LogisticRegression

from phytospec.case import Case
from phytospec.datasets.sampling import Sampling
from phytospec.errors import InputError, suggestion
from phytospec.evaluation.folds import Fold, nested_fold
from phytospec.evaluation.leaderboard import NO_SKILL
from phytospec.evaluation.methods import Details, Fitted, Method, Step
from phytospec.io.metadata import find_name
from phytospec.io.wording import named
from phytospec.prediction.classes import Calling
from phytospec.prediction.model import Model
from phytospec.priors.sources import source_of
from phytospec.settings import Share
from phytospec.studies.catalogue import load_paper, paper_names, require_paper
from phytospec.studies.compare.priors import UNCHANGED, WITH_PRIOR, prior_methods, suggestions
from phytospec.studies.params import Distinct
from phytospec.studies.study import Study, suits
from phytospec.training.estimators import METHODS, SpectralClassifier, SpectralRegressor
from phytospec.training.indices import INDICES, IndexTerms
from phytospec.validation.splits import Rows

MOST_CLASSES = 100
FEWEST_WITH_PRIOR = 5
_FEW_LEVELS = 10
_OWN = (WITH_PRIOR, *METHODS)


class Compare(Study):
    """The settings of `compare`, which are its section of `params.yaml`.

    Attributes
    ----------
    prior : str, Model, dict or None
        A trait of the leaf prior, or an earlier model or its path; or one of those by target.
    save : str or None
        The method to save: by default the stack, with the prior if there is one. It is named
        beforehand, so that its error is not the luckiest of many.
    papers : list of str or None
        The studies whose methods to run. None is all that suit the task or, with a prior, none.
    positive, threshold, prevalence
        How classes are called, as in `Calling`. Of two classes the rarer is positive by default.
    """

    name = "compare"
    fewest_samples = 10
    fewest_bands = 1

    datasets: Distinct[str] = Field(default_factory=list)
    data: Sampling = Sampling()
    autoencoder: bool = False
    prior: Any = None
    save: str | None = None
    papers: list[str] | None = None
    positive: str | None = None
    threshold: Share | None = None
    prevalence: Share | None = None

    @field_validator("positive", mode="before")
    @classmethod
    def _as_text(cls, name: Any) -> str | None:
        return None if name is None else str(name).removesuffix(".0")

    def prior_for(self, target: str) -> str | Model | None:
        """A target's prior: a trait's name, or a model."""
        choice = self.prior
        if isinstance(choice, Mapping):
            choice = choice.get(find_name(target, choice))
        return None if choice is None else source_of(choice, target)

    def methods_for(
        self,
        case: Case,
        folds: list[Fold],
        params: Any,
        prior: str | Model | None,
        notes: list[str],
    ) -> list[Method]:
        """Every method that suits a case. The papers' settings come from `params`."""
        corrected = self.preprocessing_or()
        kind = SpectralClassifier if case.classes else SpectralRegressor
        if prior is None:
            methods = self._paper_methods(case, folds, params, notes)
            notes += suggestions(case)
        else:
            methods = prior_methods(prior, case, notes)
            if self.papers is not None or self.autoencoder or self.save not in (None, *_OWN):
                methods += self._paper_methods(case, folds, params, notes)
            else:
                notes.append("With a prior, the papers' methods run only if --papers names them.")
        for name in METHODS:
            step = Step(kind(name, None, self.validation.seed, screen=False), describe=_filters)
            # A filter sensor has no spectrum to correct.
            methods.append(
                Method(name, (step,) if name == "ten-band" else (*corrected, step), name)
            )
        if case.has_wavelengths and case.quantity == "reflectance":
            model = (
                LogisticRegression(alpha=0.01, max_iter=1000)
                if case.classes
                else LinearRegression()
            )
            methods += [
                Method(f"index: {name}", (Step(IndexTerms(name)), Step(model)), "index")
                for name, index in INDICES.items()
                if index.bands(case.wavelengths) is not None
            ]
        every = self.with_pipelines([*methods, Method(NO_SKILL)])
        users = [method for method in every[len(methods) + 1 :] if suits(method, case.task)]
        # They go first, so that a bad step stops the run at once.
        return [*users, *methods]

    def saved_among(self, methods: list[Method]) -> Method:
        by_name = {method.name: method for method in methods}
        by_name.pop(UNCHANGED, None)
        save = self.save or (WITH_PRIOR if self.prior and WITH_PRIOR in by_name else "stack")
        matches = [name for name in by_name if name.rpartition(": ")[2].lower() == save.lower()]
        if found := find_name(save, by_name) or (len(matches) == 1 and matches[0]):
            return replace(by_name[found], optional=False)
        if save in (self.pipelines or ()):
            raise InputError(f"compare.pipelines.{save}: its model does not suit every target")
        hint = suggestion(save, by_name) or f"; there are {', '.join(by_name)}"
        raise InputError(f"there is no method {save!r} to save{hint}")

    def calling_for(self, case: Case) -> Calling:
        if not case.classes:
            return Calling()
        counts = np.bincount(case.y)
        positive = int(counts[1] <= counts[0]) if case.n_classes == 2 else None
        if self.positive is not None:
            if (found := find_name(self.positive, case.classes)) is None:
                raise InputError(
                    f"{case.target!r} has no class {self.positive!r}, only {named(case.classes)}"
                )
            positive = case.classes.index(found)
        elif self.threshold or self.prevalence:
            raise InputError(
                "a threshold or a prevalence is that of one class; name it with --positive: "
                f"{named(case.classes)}"
            )
        return Calling(positive=positive, threshold=self.threshold, prevalence=self.prevalence)

    def fold_of(self, case: Case, train: Rows, test: Rows, number: int = 1) -> Fold:
        fold = nested_fold(case, train, test, self.validation.inner_folds, number)
        if not fold.inner or min(len(rows) for rows, _ in fold.inner) < 2 or len(train) < 4:
            raise InputError("a fold leaves too few rows to train on; add samples, groups or folds")
        if case.classes and len(set(case.y[train])) < 2:
            raise InputError("a fold leaves only one class to train on; add groups of each class")
        return fold

    def samples_needed(self) -> int:
        return FEWEST_WITH_PRIOR if self.prior else self.fewest_samples

    def check(self, case: Case) -> None:
        super().check(case)
        if case.n_classes > min(MOST_CLASSES, len(case.y) / 2):
            raise InputError(
                f"{case.target!r} has {case.n_classes:,} classes in {len(case.y):,} rows "
                f"({named(case.classes)}); the limit is {MOST_CLASSES}, and one for every two rows"
            )
        if case.classes and (_groups_a_class(case) > 1).sum() < 2:
            raise InputError(
                f"{case.target!r} needs two classes that each occur in two groups or more, "
                "so that a class can be learnt from one group and tested on another"
            )

    def _paper_methods(
        self, case: Case, folds: list[Fold], params: Any, notes: list[str]
    ) -> list[Method]:
        for name in self.papers or ():
            require_paper(name)
        methods = []
        for name in paper_names() if self.papers is None else self.papers:
            paper = load_paper(name, params if params and name in params else None)
            if self.papers is None and (paper.task != case.task or (params and name not in params)):
                continue
            try:
                if paper.task != case.task:
                    raise InputError(f"they are not for {case.task}")
                paper.check(case)
                for fold in folds:
                    paper.check_fold(case, fold)
            except InputError as refusal:
                notes.append(f"The {name} methods are left out: {refusal}.")
                continue
            paper = paper.model_copy(update={"preprocessing": self.preprocessing})
            methods += _filed_under(name, paper.untuned().for_comparison(self.autoencoder))
        return methods


def target_notes(case: Case) -> list[str]:
    """What a reader should know of the target."""
    if case.classes:
        lone = np.array(case.classes)[_groups_a_class(case) == 1]
        note = f"A class with one group is always wrong when held out: {named(lone)}."
        return [note] if len(lone) else []
    if len(values := np.unique(case.y)) > _FEW_LEVELS or (values % 1).any():
        return []
    return [
        f"{case.target!r} takes only the values {named(f'{v:g}' for v in values)}. They are "
        "treated as quantities (regression); if they are classes, use --task classification."
    ]


def _groups_a_class(case: Case) -> Any:
    return pd.Series(case.groups).groupby(case.y).nunique().to_numpy()


def _filed_under(paper: str, methods: list[Method]) -> list[Method]:
    return [
        replace(one, name=f"{paper}: {one.name}", family=f"{paper}: {one.family}", optional=True)
        for one in methods
    ]


def _filters(step: Fitted) -> Details:
    predictor = step.estimator.predictor_
    bands = None if predictor.filters is None else predictor.filters.any(axis=1)
    return Details(n_features=len(predictor.coef), bands=bands)
