"""The keys of dataset.yaml."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    PositiveInt,
    WrapValidator,
    create_model,
    model_validator,
)

from phytospec.datasets.dataset import Task
from phytospec.errors import InputError
from phytospec.io.options import CubeOptions, ReadOptions, user_options
from phytospec.schema import Block, read_yaml, validated

_FORMAT = 1
_MAX_BYTES = 1_000_000
_SOURCES = ("files", "cubes", "twin", "public")
_READING = user_options(ReadOptions)
# These reading options stand at the top level, since they serve every kind of source.
_TOP_LEVEL = ("range", "exclude_ranges", "exclude_samples")
_LAB_SHEET = ("labels", "labels_id", "labels_sheet", "encoding", "decimal")


def _span(given: Any, as_numbers: Callable[[Any], tuple[float, float]]) -> tuple[float, float]:
    ends = given.removesuffix("nm").split("-") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("a range is two wavelengths in nm, as in [400, 1000]")
    low, high = as_numbers(ends)
    if low >= high:
        raise ValueError("give the lower wavelength first, as in [400, 1000]")
    return low, high


def _stays_inside(name: str) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError("copy it into the data set's folder, where DVC sees changes")
    return name


Public = Literal[
    "angers", "ely-crops", "myrtle-rust", "indian-pines", "spectra-db", "seeds", "sugarcane"
]
Span = Annotated[tuple[float, float], WrapValidator(_span)]
OwnFile = Annotated[str, AfterValidator(_stays_inside)]


class _SourceKeys(Block):
    """Where a user's own files are, relative to the data set's folder.

    `exclude_files` leaves files out before they are compared with the rest, as one without a white
    reference has to be. The other keys are made from the options of their `reader`.
    """

    reader: ClassVar[Any]
    path: OwnFile = "."
    exclude_files: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_valid_options(self) -> Self:
        self.reader(**self.options(self.reader, Path))
        return self

    def options(self, kind: Any, locate: Callable[[str], str | Path]) -> dict[str, Any]:
        """Return the options of `kind`, with each file where `locate` finds it."""
        keys: Any = {one.name: getattr(self, one.name, one.default) for one in user_options(kind)}
        files = (one.name for one in user_options(kind) if Path in get_args(one.type))
        return keys | {name: locate(keys[name]) for name in files if isinstance(keys[name], str)}


def _with_keys(base: Any, options: Iterable[Any]) -> Any:
    """Add options as keys. One that names a file must name one of the data set's own."""
    keys: dict[str, Any] = {}
    for option in options:
        kind, parts = option.type, get_args(option.type)
        if Path in parts:
            kind = reduce(or_, (part for part in parts if part not in (str, Path)), OwnFile)
        keys[option.name] = (kind, option.default)
    return create_model(base.__name__, __base__=base, **keys)


_Reading: Any = _with_keys(_SourceKeys, (one for one in _READING if one.name not in _TOP_LEVEL))
_Opening: Any = _with_keys(_SourceKeys, user_options(CubeOptions))


class FileKeys(_Reading):
    """The block `files`: point spectra."""

    reader = ReadOptions

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, keys: Any) -> Any:
        return {"path": keys} if isinstance(keys, str) else keys


class ViewKeys(_Opening):
    """One camera's cubes. In the name of a file, {name} and {folder} are each cube's."""

    reader = CubeOptions
    pattern: str | None = None
    tile_size: PositiveInt = 10


_Labelled: Any = _with_keys(ViewKeys, (one for one in _READING if one.name in _LAB_SHEET))


class CubeKeys(_Labelled):
    """The block `cubes`. A block under `views` overrides the keys above it."""

    views: dict[str, ViewKeys] = Field(default_factory=dict)
    objects: Literal["one", "separate"] = "one"
    rows: Literal["means", "tiles", "pixels"] = "means"


class TargetKeys(Block):
    """One thing to predict."""

    column: str | None = None
    task: Task | None = None
    unit: str = ""


class Description(Block):
    """A data set: one source of spectra, and what to do with them whatever the source."""

    format: int = _FORMAT
    description: str = ""
    credit: str = ""
    origin: Literal["simulated", "real"] = "real"

    files: FileKeys | None = None
    cubes: CubeKeys | None = None
    twin: Literal["pothos", "imisomap", "ramie", "eggplant", "pueraria"] | None = None
    public: Public | None = None
    recipe: dict[str, Any] = Field(default_factory=dict)

    target: str | None = None
    task: Task | None = None
    unit: str = ""
    targets: dict[str, TargetKeys] = Field(default_factory=dict)
    group: str | None = None
    independent: bool = False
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


def description_at(path: Path) -> Path | None:
    """The description that a path is or holds, if any."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return path
    return path / "dataset.yaml" if (path / "dataset.yaml").is_file() else None


def read_description(path: Path) -> Description:
    """Read and check a dataset.yaml."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than the {_MAX_BYTES:,} bytes allowed for a description")
    keys = read_yaml(path, as_text=True)
    # A later format may have keys unknown here, and its number is the more useful message.
    if str(keys.get("format", _FORMAT)) != str(_FORMAT):
        raise InputError(
            f"{path}: format {keys['format']!r} is not known; this phytospec reads format {_FORMAT}"
        )
    return validated(Description, _without_blanks(keys), str(path))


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
