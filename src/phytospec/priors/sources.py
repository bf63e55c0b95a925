"""The prior that a user's choice means: a trait of the leaf prior, or a model."""

from os import PathLike
from pathlib import Path
from typing import Any

from phytospec.arrays import Floats
from phytospec.errors import InputError, suggestion
from phytospec.io.metadata import find_name
from phytospec.io.wording import named
from phytospec.prediction.model import Model, ModelSet
from phytospec.prediction.model_file import load_model
from phytospec.priors.earlier import earlier_prior
from phytospec.priors.leaves import leaf_prior
from phytospec.priors.prior import Prior
from phytospec.priors.traits import UNITS
from phytospec.quantity import Quantity


def source_of(choice: Any, target: str | None = "") -> str | Model:
    """A trait's name, or the model for a target from a path, a model or a set of models.

    A target of None takes the first of a set.
    """
    if isinstance(choice, str) and choice.lower() in UNITS:
        return choice.lower()
    if isinstance(choice, str | PathLike):
        if not Path(choice).exists():
            raise InputError(
                f"the prior {str(choice)!r} is no model file, nor one of {named(UNITS)}"
                f"{suggestion(str(choice), UNITS)}"
            )
        choice = load_model(Path(choice))
    if not isinstance(choice, Model | ModelSet):
        raise InputError(f"a prior is one of {named(UNITS)}, a model or its path, not {choice!r}")
    models = {model.target: model for model in choice.models}
    if len(models) == 1 or target is None:
        return choice.models[0]
    if (found := find_name(target, models)) is None:
        raise InputError(f"the earlier model has several targets, so name one: {named(models)}")
    return models[found]


def prior_for(
    choice: Any, spectra: Floats, wavelengths: Floats | None, quantity: Quantity = "unknown"
) -> Prior:
    """The prior for some spectra. Raises InputError if it cannot serve them."""
    if isinstance(choice, Prior):
        return choice
    source = source_of(choice)
    if isinstance(source, str):
        return leaf_prior(source, spectra, wavelengths, quantity)
    return earlier_prior(source, spectra, wavelengths, quantity)
