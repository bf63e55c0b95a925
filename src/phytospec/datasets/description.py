"""The keys of dataset.yaml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from phytospec.datasets.cube_files import CubesSource
from phytospec.datasets.dataset import Task
from phytospec.datasets.files import FilesSource
from phytospec.datasets.source import Section
from phytospec.errors import InputError, suggestion

FORMAT = 1
MAX_BYTES = 1_000_000
_SOURCES = ("files", "cubes", "twin", "public")

Model = TypeVar("Model", bound=BaseModel)


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("give the lower wavelength first, as in [400, 1000]")
    return span


def _two_ends(span: Any) -> Any:
    ends = span.removesuffix("nm").split("-") if isinstance(span, str) else span
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("a range is two wavelengths in nm, as in [400, 1000]")
    return ends


Span = Annotated[tuple[float, float], BeforeValidator(_two_ends), AfterValidator(_rising)]


class TargetKeys(Section):
    """One thing to predict."""

    column: str | None = None
    task: Task | None = None
    unit: str = ""


class Description(Section):
    """A data set: one source of spectra, and what to do with them whatever the source."""

    format: int = FORMAT
    description: str = ""
    credit: str = ""
    origin: Literal["simulated", "real"] = "real"

    files: FilesSource | None = None
    cubes: CubesSource | None = None
    twin: Literal["pothos", "imisomap", "ramie", "eggplant", "pueraria"] | None = None
    public: Literal["angers", "ely-crops", "myrtle-rust", "indian-pines"] | None = None
    recipe: dict[str, Any] = Field(default_factory=dict)

    target: str | None = None
    task: Task | None = None
    unit: str = ""
    targets: dict[str, TargetKeys] = Field(default_factory=dict)
    group: str | None = None
    range: Span | None = None
    exclude_ranges: list[Span] = Field(default_factory=list)
    exclude_samples: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if sum(getattr(self, source) is not None for source in _SOURCES) != 1:
            raise ValueError(f"give exactly one of the keys {', '.join(_SOURCES)}")
        if self.recipe and not (self.twin or self.public):
            raise ValueError("recipe goes with twin or public only")
        if bool(self.target) == bool(self.targets):
            raise ValueError("name the column to predict with target, or several with targets")
        if self.targets and (self.task or self.unit):
            raise ValueError("with targets, task and unit go under each target's name")
        return self

    @property
    def all_targets(self) -> dict[str, TargetKeys]:
        """The targets by name, however they were written."""
        if self.target:
            return {self.target: TargetKeys(task=self.task, unit=self.unit)}
        return self.targets


def read_description(path: Path) -> Description:
    """Read and check a dataset.yaml."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the {MAX_BYTES:,} bytes allowed for a description")
    try:
        # Every value arrives as text and its key decides the type, so that sample 007 stays 007.
        keys = YAML(typ="base").load(path.read_bytes())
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
    # A later format may have keys unknown here, and its number is the more useful message.
    if str(keys.get("format", FORMAT)) != str(FORMAT):
        raise InputError(
            f"{path}: format {keys['format']!r} is not known; this phytospec reads format {FORMAT}"
        )
    return validated(Description, _without_blanks(keys), str(path))


def validated(model: type[Model], keys: dict[str, Any], place: str) -> Model:
    """Build `model` from `keys`, or refuse in one line that starts with `place`."""
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        # A misspelt key also leaves a required one missing, and is the one to report.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        location = [str(part) for part in first["loc"]]
        key = ".".join(location)
        if first["type"] == "extra_forbidden":
            near = suggestion(location[-1], _keys_at(model, location[:-1]))
            raise InputError(f"{place}: unknown key {key!r}{near}") from error
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] in ("list_type", "tuple_type"):
            cause = "expected a list in brackets, as in [a, b]"
        elif first["type"] in ("model_type", "dict_type"):
            cause = "expected indented lines of the form 'key: value'"
        elif first["type"] == "string_type":
            cause = "expected text; put quotes around a value that starts with { or ["
        if isinstance(first["input"], str):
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


def _without_blanks(keys: dict[str, Any]) -> dict[str, Any]:
    """Let a key with no value take its default. A bare name under `targets` is a target."""
    kept = {}
    for key, value in keys.items():
        if key == "targets" and isinstance(value, dict | list):
            named = value if isinstance(value, dict) else dict.fromkeys(map(str, value))
            kept[key] = {name: details or {} for name, details in named.items()}
        elif isinstance(value, dict):
            kept[key] = _without_blanks(value)
        elif value not in ("", "~", "null"):
            kept[key] = value
    return kept
