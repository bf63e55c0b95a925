"""The parts of `params.yaml` that studies share. Only optional keys have defaults here."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from phytospec.settings import Count, Params, Positive, Seed, Several, Share


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


type Distinct[T] = Annotated[list[T], AfterValidator(_distinct)]
type Grid[T] = Annotated[Distinct[T], Field(min_length=1)]


class Validation(Params):
    seed: Seed
    outer_folds: Several
    inner_folds: Several


class Rounds(Params):
    """How often the leak-free folds are dealt, by the origin of the data."""

    real: Count = 1
    simulated: Count = 1


class PaperValidation(Validation):
    rounds: Rounds = Rounds()


class HoldoutValidation(PaperValidation):
    test_share: Share


class RbfSvm(Params):
    C: Positive
    gamma: Positive | Literal["scale"]


class SvmGrid(Params):
    C: Grid[Positive]
    gamma: Grid[Positive]


class Components(Params):
    max_components: Count


class PaperMethods(Params):
    """`tuning` has what the leak-free protocol chooses in its inner folds, in place of a guess."""

    tuning: Any = None
