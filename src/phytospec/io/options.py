"""What a user can say about files and cubes. The command line and dataset.yaml derive from this."""

# ruff: noqa: RUF009 (`_option` returns a field, not a shared default)

import math
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from phytospec.errors import InputError
from phytospec.quantity import Quantity

Decimal = Literal["point", "comma"]
AxisUnit = Literal["nm", "um", "cm-1"]
BandAxis = Literal["first", "middle", "last"]
CUBES = "cubes"


def _option(
    group: str, meaning: str, shown_as: Any = None, default: Any = None, **more: Any
) -> Any:
    """Declare an option. `more` are keywords of argparse that its annotation does not imply."""
    metadata = {"group": group, "help": meaning, **({"metavar": shown_as} if shown_as else {})}
    return field(default=default, metadata=metadata | more)


_samples = partial(_option, "samples and lab values")
_values = partial(_option, "bands and values")
_tables = partial(_option, "tables, where the file leaves doubt")
_cubes = partial(_option, CUBES)
_SPAN = ("LOW", "HIGH")


@dataclass(frozen=True, kw_only=True)
class _ValueOptions:
    """What point spectra and cubes both take."""

    wavelengths: Sequence[float] | str | Path | None = _values(
        "for files without them: a file that lists them, or the first and the last",
        ("FILE|FIRST", "LAST"),
        type=str,
        nargs="+",
    )
    quantity: Quantity | None = _values(", ".join(get_args(Quantity)), "NAME")
    scale: float | None = _values("divide stored values by N: 100 for percent", "N")

    def __post_init__(self) -> None:
        for option in fields(self):
            choices, value = choices_of(option), getattr(self, option.name)
            if choices and value not in (None, *choices):
                raise InputError(f"{option.name} is one of {', '.join(choices)}, not {value!r}")
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError(f"scale must be a positive number, not {self.scale:g}")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(_ValueOptions):
    """The options of `read_spectra`. Whatever is left at None is judged from the files.

    `precedent` is the `reading` of earlier spectra, such as those that a model was trained on. It
    settles only what these files leave open.
    """

    labels: str | Path | None = _samples("a lab sheet to join by id or file name", "FILE")
    labels_id: str | None = _samples("its column of ids or file names", "COL")
    labels_sheet: str | None = _samples("its sheet, in a workbook", "NAME")
    id_column: str | None = _samples("the column that names the samples in their table", "COL")
    pattern: str | None = _samples("take columns from file names, as in '{plant}-{leaf}_*'")
    replicates: Literal["keep", "average"] = _samples("that share an id (keep)", default="keep")
    include: str | None = _samples("read only these files of a folder, as in '*.asd'", "GLOB")
    exclude_samples: Sequence[str] = _samples(
        "leave out an id or file; repeatable", "ID", (), flag="--exclude-sample", action="append"
    )

    range: Sequence[float] | None = _values("keep these wavelengths, in nm", _SPAN, nargs=2)
    exclude_ranges: Sequence[Sequence[float]] = _values(
        "leave these out; repeatable", _SPAN, (), nargs=2, flag="--exclude-range", action="append"
    )
    axis_unit: AxisUnit | None = _values("the unit of the numbers that name the bands")
    no_data: float | None = _values("a stored value that means missing", "VALUE")
    correct_splices: bool = _values("remove steps at the files' own splices", default=False)
    splices: Sequence[float] = _values("remove steps at these wavelengths", "NM", (), nargs="+")

    encoding: str | None = _tables("of text files, as in cp1252 or gb18030", "NAME")
    decimal: Decimal | None = _tables("the decimal mark")
    sheet: str | None = _tables("the sheet of spectra, or the MATLAB or R variable", "NAME")
    layout: Literal["rows", "columns"] | None = _tables("a sample a row, or a sample a column")
    band_prefix: str | None = _tables("which set of bands, as in R for R400, R401, ...", "TEXT")
    no_header: bool = _tables("the first row holds values, not names", default=False)
    meta_columns: Sequence[int] = _tables(
        "columns of numbers that are no bands: 1 is the first, -1 the last", "N", (), nargs="+"
    )

    precedent: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.exclude_samples, str):
            raise InputError(f"exclude_samples takes a list, as in [{self.exclude_samples!r}]")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not the name of an encoding") from None


@dataclass(frozen=True, kw_only=True)
class CubeOptions(_ValueOptions):
    """The options of `open_cube`, and the `mask` with which to find its objects.

    An array's bands are on the axis as long as `likely_bands`, if nothing else says where they are.
    """

    white: str | Path | None = _cubes("the white reference, if the cube holds counts", "FILE")
    dark: str | Path | None = _cubes("the dark reference", "FILE")
    white_reflectance: float = _cubes("of the panel, as a fraction (1)", "R", 1.0)
    mask: str | Path = _cubes(
        "auto, vegetation, all, a rule as in '800>0.2', or a file", default="auto", type=str
    )
    band_axis: BandAxis | None = _cubes("where an array has its bands")
    variable: str | None = _tables("the array to read, of several", dest="sheet")

    likely_bands: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < (panel := self.white_reflectance) <= 1:
            raise InputError(f"white_reflectance is a fraction above 0 and up to 1, not {panel:g}")


def user_options(kind: type[_ValueOptions]) -> list[Field]:
    """Return the options of `ReadOptions` or `CubeOptions` that a user can set."""
    return [option for option in fields(kind) if option.metadata]


def parts_of(annotation: Any) -> list[Any]:
    """Return an annotation and all that it is made of, such as Path in `str | Path`."""
    return [annotation, *(part for inner in get_args(annotation) for part in parts_of(inner))]


def choices_of(option: Field) -> tuple[str, ...]:
    """Return the words that an option may be, if it has to be one of a few."""
    return next((get_args(its) for its in parts_of(option.type) if get_origin(its) is Literal), ())


def reading_for(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of `read_spectra` with which to read new files for a model.

    What the user has `given` comes first, then what each file states, and only then the `reading`
    that the model has `stored`. So a scale of 100 that a table needed never divides an ASD file.
    """
    return {**given, "precedent": dict(stored)} if stored else dict(given)
