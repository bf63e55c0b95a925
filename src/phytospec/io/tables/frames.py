"""Tables whose columns already have types, as Parquet, R and MATLAB store them."""

from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.io.metadata import with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import declared_in, quantity_named
from phytospec.io.tables.bands import find_bands
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.parse import parse_table


def as_sheet(path: Path, table: pd.DataFrame) -> Sheet:
    """Spell a table out as rows of text."""
    cells = [list(table.columns), *table.astype("str").fillna("").to_numpy().tolist()]
    return Sheet(path, (Row(number, row) for number, row in enumerate(cells)))


def parse_frame(path: Path, kind: str, table: pd.DataFrame, options: ReadOptions) -> Parsed:
    """Read the spectra. With a sample a row and numeric bands, the columns keep their types."""
    bands = find_bands(list(table.columns), Notation(), str(path), options.band_prefix)
    if (
        not (bands and bands.has_wavelengths + bool(bands.prefix) and len(table))
        or options.layout == "columns"
        or options.meta_columns
        or not table.columns.is_unique
        or any(dtype.kind not in "fiu" for dtype in table.dtypes.iloc[bands.positions])
    ):
        return parse_table(as_sheet(path, table), options)
    notes: list[str] = []
    others = table.drop(columns=table.columns[bands.positions])
    meta = with_ids(others, options.id_column, path, notes)
    return Parsed(
        path,
        kind,
        table.iloc[:, bands.positions].to_numpy(np.float64, na_value=np.nan, copy=True),
        bands.wavelengths,
        meta,
        bands.has_wavelengths,
        bands.unit,
        declared=declared_in(meta),
        quantity=quantity_named([bands.prefix], short_forms=True),
        notes=notes,
    )
