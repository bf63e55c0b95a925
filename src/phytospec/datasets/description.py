"""The keys of dataset.yaml."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from phytospec.datasets.cube_files import CubesSource
from phytospec.datasets.dataset import Task
from phytospec.datasets.files import FilesSource
from phytospec.errors import InputError
from phytospec.schema import Block, read_yaml, validated

FORMAT = 1
MAX_BYTES = 1_000_000
_SOURCES = ("files", "cubes", "twin", "public")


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


class TargetKeys(Block):
    """One thing to predict."""

    column: str | None = None
    task: Task | None = None
    unit: str = ""


class Description(Block):
    """A data set: one source of spectra, and what to do with them whatever the source."""

    format: int = FORMAT
    description: str = ""
    credit: str = ""
    origin: Literal["simulated", "real"] = "real"

    files: FilesSource | None = None
    cubes: CubesSource | None = None
    twin: Literal["pothos", "imisomap", "ramie", "eggplant", "pueraria"] | None = None
    public: (
        Literal[
            "angers", "ely-crops", "myrtle-rust", "indian-pines", "spectra-db", "seeds", "sugarcane"
        ]
        | None
    ) = None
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


def read_description(path: Path) -> Description:
    """Read and check a dataset.yaml."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the {MAX_BYTES:,} bytes allowed for a description")
    keys = read_yaml(path, as_text=True)
    # A later format may have keys unknown here, and its number is the more useful message.
    if str(keys.get("format", FORMAT)) != str(FORMAT):
        raise InputError(
            f"{path}: format {keys['format']!r} is not known; this phytospec reads format {FORMAT}"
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
