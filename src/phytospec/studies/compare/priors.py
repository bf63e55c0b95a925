"""The methods that a prior adds to a comparison, kept from the samples that each fold holds out."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.folds import Fold
from phytospec.evaluation.methods import Method, Step
from phytospec.io.wording import counted, named
from phytospec.prediction.model import Model
from phytospec.priors.earlier import can_read, leaf_trait, own_spectra, rescans
from phytospec.priors.leaves import leaf_prior
from phytospec.priors.sources import prior_for
from phytospec.priors.traits import trait_like
from phytospec.spectra import Spectra
from phytospec.training.estimators import SpectralRegressor
from phytospec.validation.splits import Rows

WITH_PRIOR, UNCHANGED = "prior", "earlier model"

# With more lab values than this, the leaf prior gains a few percent at most.
_FEW_VALUES = 100


class Unchanged(RegressorMixin, BaseEstimator):
    """A saved model, which learns nothing from the rows that it is fitted on."""

    def __init__(self, model: Model, bands: Floats) -> None:
        self.model = model
        self.bands = bands

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.model, self.bands)

    def fit(self, X: Floats, y: Floats) -> Self:
        return self

    def predict(self, X: Floats) -> Floats:
        meta = pd.DataFrame({"id": range(len(X))})
        spectra = Spectra(X, self.bands, meta, "unknown", self.model.has_wavelengths)
        return self.model.outputs(self.model.as_trained(spectra)[0])[:, 0]


def prior_methods(source: str | Model, case: Case, notes: list[str]) -> list[Method]:
    """The stack with a prior and, if that is a model which can read the case, that model."""
    if case.classes:
        raise InputError(f"a prior is for a numeric target, and {case.target!r} holds classes")
    prior = prior_for(
        source, case.X, case.wavelengths if case.has_wavelengths else None, case.quantity
    )
    notes.append(
        f"The method {WITH_PRIOR!r} starts from {prior.name}; 'stack' has only these rows."
    )
    step = Step(SpectralRegressor(random_state=case.seed, screen=False, prior=prior))
    if isinstance(source, str):
        return [Method(WITH_PRIOR, (step,), WITH_PRIOR)]

    old = Step(Unchanged(source, case.wavelengths))
    twins = rescans(source, case)
    if again := [row for row, found in enumerate(twins) if len(found)]:
        ids = f"{counted(len(again), 'row')} ({named(case.meta['id'].iloc[again])})"
        if own_spectra(source) is None:
            raise InputError(
                f"the earlier model was trained on the samples of {ids}, which could not be held "
                "out, as it lacks its training spectra; give one saved as a plain stack, or leave "
                "those samples out"
            )
        notes.append(
            f"The earlier model was trained on the samples of {ids}. In each fold it is fitted "
            "again without those that are held out."
        )
        kept = _Forgetting(source, twins).model
        step = replace(step, given=lambda fold: {"prior": kept(fold)})
        old = replace(old, given=lambda fold: {"model": kept(fold)})
    elif source.values is None:
        notes.append(
            "The earlier model's file does not list its samples. If any of these is one of them, "
            "scanned again, the errors are too low; compare its data anew to make one that does."
        )
    methods = [Method(WITH_PRIOR, (step,), WITH_PRIOR)]
    if can_read(source, case.wavelengths):
        return [*methods, Method(UNCHANGED, (old,), WITH_PRIOR)]
    notes.append("The earlier model needs bands that these spectra lack, so it has no row.")
    return methods


def suggestions(case: Case) -> list[str]:
    """A note, if the leaf prior would serve a case that has few lab values."""
    trait = trait_like(case.target)
    if not trait or case.classes or len(np.unique(case.y)) > _FEW_VALUES:
        return []
    try:
        leaf_prior(trait, case.X, case.wavelengths if case.has_wavelengths else None, case.quantity)
    except InputError:
        return []
    return [
        f"These look like fresh leaves, with few values of {case.target!r}. If that is {trait}, "
        f"in any unit, --prior {trait} will probably lower the error."
    ]


class _Forgetting:
    """Gives each fold an earlier model that knows none of its held-out samples."""

    def __init__(self, model: Model, twins: list[Rows]) -> None:
        self.twins = twins
        self.models = {frozenset[int](): model}

    def model(self, fold: Fold) -> Model:
        hidden = frozenset(int(twin) for row in fold.test for twin in self.twins[row])
        if hidden not in self.models:
            self.models[hidden] = _without(self.models[frozenset()], list(hidden))
        return self.models[hidden]


def _without(model: Model, hidden: list[int]) -> Model:
    """The model fitted again on its other samples, without any model that it started from."""
    own = own_spectra(model)
    assert own is not None
    kept = ~np.isin(own[1], hidden)
    spectra = own[0][kept]
    # A file of format 1 has no lab values.
    values = model.outputs(spectra)[:, 0] if model.values is None else model.values[own[1][kept]]
    if len(np.unique(values)) < 4:
        raise InputError("without a fold's samples the earlier model has too few; add folds")
    bands = model.wavelengths if model.has_wavelengths else None
    again = SpectralRegressor(wavelengths=bands, screen=False, prior=leaf_trait(model) or None)
    # Scans that share a lab value are taken for one sample.
    return model.model_copy(update={"predictor": again.fit(spectra, values, values).predictor_})
