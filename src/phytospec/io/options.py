"""What a user can say about their files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from phytospec.errors import InputError
from phytospec.spectra import Quantity

Layout = Literal["rows", "columns"]
Decimal = Literal["point", "comma"]
Replicates = Literal["keep", "average"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read_spectra`. Whatever is left at None is judged from the files.

    Attributes
    ----------
    include : str
        Of a folder, read only the files that match this pattern, such as "*.asd".
    encoding : str
        Of text files.
    decimal : {"point", "comma"}
        The decimal mark of tables.
    sheet : str
        The sheet of a workbook that holds the spectra.
    layout : {"rows", "columns"}
        Whether a table has a sample a row or a sample a column.
    band_prefix : str
        The text before the number in a table's band names, where it has two sets of bands.
    id_column : str
        The column that names the samples.
    quantity : str
        What the values measure.
    scale : float
        Stored values are divided by this: 100 for percent.
    no_data : float
        A stored value that means "missing", beside the usual ones.
    pattern : str
        Takes columns from file names, or from a table's ids: "{id}_*", or a regular expression
        with named groups. A column called `id` replaces the ids.
    correct_splices : bool
        Remove the steps between detectors, at each file's own splice positions.
    splices : sequence of float
        Remove the steps at these wavelengths, in nm.
    range : (float, float)
        The wavelengths to keep, in nm, ends included.
    exclude_ranges : sequence of (float, float)
    exclude_samples : sequence of str
        Ids or file names.
    replicates : {"keep", "average"}
        What to do with spectra that share an id.
    labels : path
        A lab sheet to join.
    labels_id, labels_sheet : str
        Its column of ids or file names, and its sheet if it is a workbook.
    """

    include: str | None = None
    encoding: str | None = None
    decimal: Decimal | None = None
    sheet: str | None = None
    layout: Layout | None = None
    band_prefix: str | None = None
    id_column: str | None = None
    quantity: Quantity | None = None
    scale: float | None = None
    no_data: float | None = None
    pattern: str | None = None
    correct_splices: bool = False
    splices: Sequence[float] = ()
    range: Sequence[float] | None = None
    exclude_ranges: Sequence[Sequence[float]] = ()
    exclude_samples: Sequence[str] = ()
    replicates: Replicates = "keep"
    labels: str | Path | None = None
    labels_id: str | None = None
    labels_sheet: str | None = None

    def __post_init__(self) -> None:
        choices = {
            "decimal": Decimal,
            "layout": Layout,
            "quantity": Quantity,
            "replicates": Replicates,
        }
        for name, kind in choices.items():
            if (value := getattr(self, name)) not in (None, *get_args(kind)):
                raise InputError(
                    f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}"
                )
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError(f"scale must be a positive number, not {self.scale:g}")
        if isinstance(self.exclude_samples, str):
            raise InputError(f"exclude_samples takes a list, as in [{self.exclude_samples!r}]")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not the name of an encoding") from None
