"""What a user can say about files and cubes. The command line and dataset.yaml derive from this."""

# ruff: noqa: RUF009 (`_option` returns a field, not a shared default)

import math
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from phytospec.errors import InputError
from phytospec.quantity import Quantity

Layout = Literal["rows", "columns"]
Decimal = Literal["point", "comma"]
Replicates = Literal["keep", "average"]
AxisUnit = Literal["nm", "um", "cm-1"]
BandAxis = Literal["first", "middle", "last"]

_SAMPLES, _VALUES = "samples and lab values", "bands and values"
_TABLES, CUBES = "tables, where the file leaves doubt", "cubes"
_FILE = {"type": Path, "metavar": "FILE"}
_SPAN = {"nargs": 2, "type": float, "metavar": ("LOW", "HIGH")}


def _option(group: str, meaning: str, default: Any = None, **typed_as: Any) -> Any:
    """Declare an option, with the keywords that tell argparse how it is typed."""
    return field(default=default, metadata={"group": group, "help": meaning, **typed_as})


@dataclass(frozen=True, kw_only=True)
class _ValueOptions:
    """What point spectra and cubes both take."""

    wavelengths: Sequence[float] | str | Path | None = _option(
        _VALUES,
        "for files without them: a file that lists them, or the first and the last",
        nargs="+",
        metavar=("FILE|FIRST", "LAST"),
    )
    quantity: Quantity | None = _option(
        _VALUES, ", ".join(get_args(Quantity)), choices=get_args(Quantity), metavar="NAME"
    )
    scale: float | None = _option(
        _VALUES, "divide stored values by N: 100 for percent", type=float, metavar="N"
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            choices, value = option.metadata.get("choices"), getattr(self, option.name)
            if choices and value not in (None, *choices):
                raise InputError(
                    f"{option.name} must be one of {', '.join(choices)}, not {value!r}"
                )
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError(f"scale must be a positive number, not {self.scale:g}")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(_ValueOptions):
    """The options of `read_spectra`. Whatever is left at None is judged from the files.

    `precedent` is the `reading` of earlier spectra, such as those that a model was trained on. It
    settles only what these files leave open.
    """

    labels: str | Path | None = _option(_SAMPLES, "a lab sheet to join by id or file name", **_FILE)
    labels_id: str | None = _option(_SAMPLES, "its column of ids or file names", metavar="COL")
    labels_sheet: str | None = _option(_SAMPLES, "its sheet, in a workbook", metavar="NAME")
    id_column: str | None = _option(
        _SAMPLES, "the column that names the samples in a table of spectra", metavar="COL"
    )
    pattern: str | None = _option(
        _SAMPLES, "take columns from file names, as in '{id}_*' or '{plant}-{leaf}'"
    )
    replicates: Replicates = _option(
        _SAMPLES, "for spectra that share an id (keep)", "keep", choices=get_args(Replicates)
    )
    include: str | None = _option(
        _SAMPLES, "of a folder or zip file, read only these files, as in '*.asd'", metavar="GLOB"
    )
    exclude_samples: Sequence[str] = _option(
        _SAMPLES,
        "leave out an id or file; repeatable",
        (),
        flag="--exclude-sample",
        action="append",
        metavar="ID",
    )

    range: Sequence[float] | None = _option(_VALUES, "keep these wavelengths, in nm", **_SPAN)
    exclude_ranges: Sequence[Sequence[float]] = _option(
        _VALUES,
        "leave out these wavelengths; repeatable",
        (),
        flag="--exclude-range",
        action="append",
        **_SPAN,
    )
    axis_unit: AxisUnit | None = _option(
        _VALUES, "the unit of the numbers that name the bands", choices=get_args(AxisUnit)
    )
    no_data: float | None = _option(
        _VALUES, "a stored value that means missing", type=float, metavar="VALUE"
    )
    correct_splices: bool = _option(
        _VALUES, "remove steps at the files' own splices", False, action="store_true"
    )
    splices: Sequence[float] = _option(
        _VALUES, "remove steps at these wavelengths", (), nargs="+", type=float, metavar="NM"
    )

    encoding: str | None = _option(
        _TABLES, "of text files, as in cp1252 or gb18030", metavar="NAME"
    )
    decimal: Decimal | None = _option(_TABLES, "the decimal mark", choices=get_args(Decimal))
    sheet: str | None = _option(
        _TABLES, "the workbook's sheet of spectra, or the MATLAB or R variable", metavar="NAME"
    )
    layout: Layout | None = _option(
        _TABLES, "a sample a row, or a sample a column", choices=get_args(Layout)
    )
    band_prefix: str | None = _option(
        _TABLES, "which set of bands, as in R for R400, R401, ...", metavar="TEXT"
    )
    no_header: bool = _option(
        _TABLES, "the first row holds values, not names", False, action="store_true"
    )
    meta_columns: Sequence[int] = _option(
        _TABLES,
        "in a table without band names, the columns that are no bands: 1 is the first, -1 the last",
        (),
        nargs="+",
        type=int,
        metavar="N",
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

    white: str | Path | None = _option(CUBES, "the white reference, for raw counts", **_FILE)
    dark: str | Path | None = _option(CUBES, "the dark reference", **_FILE)
    white_reflectance: float = _option(
        CUBES, "of the panel, as a fraction (1)", 1.0, type=float, metavar="R"
    )
    mask: str | Path = _option(
        CUBES, "the pixels to use: auto, vegetation, all, a rule as in '800>0.2', or a file", "auto"
    )
    band_axis: BandAxis | None = _option(
        CUBES, "where an array has its bands", choices=get_args(BandAxis)
    )
    variable: str | None = _option(_TABLES, "the array to read, of several", dest="sheet")

    likely_bands: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < (panel := self.white_reflectance) <= 1:
            raise InputError(f"white_reflectance is a fraction above 0 and up to 1, not {panel:g}")


def user_options(kind: type[_ValueOptions]) -> list[Field]:
    """Return the options of `ReadOptions` or `CubeOptions` that a user can set."""
    return [option for option in fields(kind) if option.metadata]


def reading_for(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of `read_spectra` with which to read new files for a model.

    What the user has `given` comes first, then what each file states, and only then the `reading`
    that the model has `stored`. So a scale of 100 that a table needed never divides an ASD file.
    """
    return {**given, "precedent": dict(stored)} if stored else dict(given)
