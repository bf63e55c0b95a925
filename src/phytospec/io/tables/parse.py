"""Tables of spectra in any layout, as text cells or with typed columns."""

from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.io.metadata import with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.tables.bands import find_bands
from phytospec.io.tables.cells import as_sheet
from phytospec.io.tables.columns import parse_columns
from phytospec.io.tables.layout import BandRow, find_layout
from phytospec.io.tables.long import find_long_header, parse_long
from phytospec.io.tables.rows import parse_rows
from phytospec.io.tables.sheet import Sheet
from phytospec.io.tables.unnamed import parse_unnamed


def parse_table(sheet: Sheet) -> Parsed:
    """Read the spectra and the metadata of one sheet."""
    options = sheet.options
    if sheet.head and sheet.has_row_names(0):
        sheet.head[0].cells.insert(0, "")
    if options.meta_columns and options.no_header:
        return parse_unnamed(sheet)
    if not options.layout and (header := find_long_header(sheet, options.id_column)):
        return parse_long(sheet, header)
    try:
        layout = find_layout(sheet)
    except NoSpectraError:
        is_told = options.layout or options.no_header or options.meta_columns
        if options.band_prefix or not (is_told or options.wavelengths is not None):
            raise
        return parse_unnamed(sheet)
    if not isinstance(layout, BandRow):
        return parse_columns(sheet, layout)
    # Among V1, V2, ... only the user knows which is the target.
    if options.meta_columns and not layout.bands.has_wavelengths:
        return parse_unnamed(sheet)
    return parse_rows(sheet, layout)


def parse_frame(path: Path, kind: str, table: pd.DataFrame, options: ReadOptions) -> Parsed:
    """Read a table of Parquet, R or MATLAB. With a sample a row, its columns keep their types."""
    bands = find_bands(list(table.columns), Notation(), str(path), options.band_prefix)
    if (
        not (bands and (bands.has_wavelengths or bands.prefix) and len(table))
        or options.layout == "columns"
        or options.meta_columns
        or not table.columns.is_unique
        or any(dtype.kind not in "fiu" for dtype in table.dtypes.iloc[bands.positions])
    ):
        return parse_table(as_sheet(path, table, options))
    notes: list[str] = []
    meta = with_ids(
        table.drop(columns=table.columns[bands.positions]), options.id_column, path, notes
    )
    values = table.iloc[:, bands.positions].to_numpy(np.float64, na_value=np.nan, copy=True)
    return bands.parsed(path, kind, values, meta, notes)
