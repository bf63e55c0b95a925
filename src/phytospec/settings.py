"""An estimator's constructor says once what its settings may be; `fit` and `params.yaml` obey."""

from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, create_model

from phytospec.schema import Block, validated


def _odd(number: int) -> int:
    if number % 2 == 0:
        raise ValueError("it should be odd")
    return number


Natural = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Several = Annotated[int, Field(ge=2)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Odd = Annotated[Count, AfterValidator(_odd)]
NotNegative = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
ZeroToOne = Annotated[float, Field(ge=0, le=1)]


class Params(Block):
    """Settings whose types must be the right ones, as YAML or Python gave them."""

    model_config = ConfigDict(strict=True)


def check_settings(estimator: Any, place: str = "") -> None:
    """Raise InputError for a setting that its annotation in the constructor rules out."""
    kind: type = type(estimator)
    model = settings_of(kind)
    settings = {name: _plain(getattr(estimator, name)) for name in model.model_fields}
    validated(model, settings, place or kind.__name__)


@cache
def settings_of(kind: Any, *names: str) -> type[Params]:
    """A block with these settings of an estimator, or with all whose annotations have a rule."""
    hints = get_type_hints(kind.__init__, include_extras=True)
    ruled = names or [name for name, hint in hints.items() if _is_ruled(hint)]
    return create_model(kind.__name__, __base__=Params, **{name: hints[name] for name in ruled})


def _is_ruled(hint: Any) -> bool:
    return get_origin(hint) in (Annotated, Literal) or any(map(_is_ruled, get_args(hint)))


def _plain(value: Any) -> Any:
    """A grid search gives NumPy's numbers."""
    if isinstance(value, list | tuple | np.ndarray):
        return list(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
