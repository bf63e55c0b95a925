"""Read a YAML file, check its keys against a model, and word what is wrong in one line."""

import re
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from phytospec.errors import InputError, suggestion

_EXPECTED = {
    "list_type": "expected a list in brackets, as in [a, b]",
    "tuple_type": "expected a list in brackets, as in [a, b]",
    "model_type": "expected indented lines of the form 'key: value'",
    "dict_type": "expected indented lines of the form 'key: value'",
    "string_type": "expected text; put quotes around a value that starts with { or [",
}


class Block(BaseModel):
    """Keys with values, of which it refuses those that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def read_yaml(path: Path, as_text: bool = False) -> dict[str, Any]:
    """Read a mapping as DVC does, by YAML 1.2; with `as_text`, 007 stays '007'."""
    try:
        keys = YAML(typ="base" if as_text else "safe").load(path.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "not UTF-8 text; save it as UTF-8"
        if re.search(r"'[{%*]'|alias|<block end>, but found '<scalar>'", cause):
            cause += "; put quotes around a value that starts with {, * or %"
        raise InputError(f"{path}{place}: {' '.join(cause.split())}") from error
    except RecursionError:
        raise InputError(f"{path}: its blocks are nested too deeply") from None
    if not isinstance(keys, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    return keys


def validated[Checked: BaseModel](
    model: type[Checked], keys: Any, place: str = "", within: str = "", context: Any = None
) -> Checked:
    """Build `model` from `keys`, which stand under the key `within`, or refuse them at `place`."""
    try:
        return model.model_validate(keys, context=context)
    except ValidationError as error:
        # A misspelt key also leaves a required one missing, and is the one to report.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        location = [str(part) for part in first["loc"]]
        # pydantic names each member of a union that it tried, which is no key of the user's.
        parts = (part for part in location if not re.search(r"\[|^constrained-", part))
        key = ".".join(filter(None, [within, *parts]))
        cause = _EXPECTED.get(first["type"], first["msg"].removeprefix("Value error, "))
        if first["type"] == "extra_forbidden":
            near = suggestion(location[-1], _keys_at(model, location[:-1]))
            key, cause = "", f"unknown key {key!r}{near}"
        elif first["type"] == "missing":
            key, cause = "", f"the key {key!r} is missing"
        elif isinstance(first["input"], str | int | float):
            cause += f" (found {first['input']!r})"
        raise InputError(": ".join(filter(None, (place, key, cause)))) from error


def _keys_at(annotation: Any, location: list[str]) -> list[str]:
    """Return the keys that are allowed in the block at `location`."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys_at(inner, location)]
    for depth, part in enumerate(location):
        if part in annotation.model_fields:
            return _keys_at(annotation.model_fields[part].annotation, location[depth + 1 :])
    return list(annotation.model_fields)
