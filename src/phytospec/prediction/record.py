"""The base of everything that goes into a model file: checked fields of numbers and text."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator
from pydantic import SerializationInfo as Writing
from pydantic import ValidationInfo as Reading

from phytospec.arrays import Floats
from phytospec.schema import Block


def _read_array(value: Any, info: Reading) -> Floats:
    if info.context is not None:
        if not isinstance(value, str) or value not in info.context:
            raise ValueError("its array is missing")
        value = info.context[value]
    array = np.asarray(value, dtype=np.float64, order="C")
    if not np.isfinite(array).all():
        raise ValueError("it holds a value that is not finite")
    return array


def _write_array(array: Floats, info: Writing) -> Any:
    if info.context is None:
        return array.tolist()
    name = f"arrays/{len(info.context)}.npy"
    info.context[name] = array
    return name


# In JSON an array is a name, and pydantic's context maps the names to the arrays.
Array = Annotated[Floats, PlainValidator(_read_array), PlainSerializer(_write_array)]


def _read_steps(value: Any, info: Reading) -> Any:
    return value if info.context is None or value is None else info.context[value]


def _write_steps(pipeline: Any, info: Writing) -> str | None:
    if pipeline is None:
        return None
    name = f"steps/{len(info.context or ())}.skops"
    if info.context is not None:
        info.context[name] = pipeline
    return name


# A fitted scikit-learn Pipeline, which is stored beside the arrays.
StoredSteps = Annotated[Any, PlainValidator(_read_steps), PlainSerializer(_write_steps)]


class Record(Block):
    """A part of a model file."""


def require_shape(name: str, array: Floats, *shape: int) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
