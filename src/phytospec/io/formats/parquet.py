"""Parquet tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from phytospec.errors import InputError
from phytospec.io.limits import check_bytes, check_shape
from phytospec.io.metadata import with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import find_bands
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.parse import parse_table


def read_parquet(path: Path) -> pd.DataFrame:
    """Read a table, with any named index as columns."""
    check_bytes(path, path.stat().st_size)
    try:
        with pq.ParquetFile(path) as file:
            check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
            table = file.read().to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).split())[:100]
        raise InputError(f"{path}: the Parquet file is damaged or cut short ({cause})") from None
    is_row_number = table.index.name is None and table.index.dtype.kind == "i"
    return table.reset_index(drop=is_row_number, allow_duplicates=True).rename(columns=str)


def as_sheet(path: Path, table: pd.DataFrame) -> Sheet:
    """Spell a table out as rows of text."""
    cells = [list(table.columns), *table.astype("str").fillna("").to_numpy().tolist()]
    return Sheet(path, (Row(number, row) for number, row in enumerate(cells)))


def parse_parquet(path: Path, options: ReadOptions) -> Parsed:
    """Read the spectra. With a sample a row and numeric bands, the columns keep their types."""
    table = read_parquet(path)
    bands = find_bands(list(table.columns), Notation(), str(path), options.band_prefix)
    if (
        not (bands and bands.has_wavelengths + bool(bands.prefix) and len(table))
        or options.layout == "columns"
        or not table.columns.is_unique
        or any(dtype.kind not in "fiu" for dtype in table.dtypes.iloc[bands.positions])
    ):
        return parse_table(as_sheet(path, table), options)
    notes: list[str] = []
    others = table.drop(columns=table.columns[bands.positions])
    return Parsed(
        path,
        "Parquet table",
        table.iloc[:, bands.positions].to_numpy(np.float64, na_value=np.nan, copy=True),
        bands.wavelengths,
        with_ids(others, options.id_column, path, notes),
        bands.has_wavelengths,
        quantity=quantity_named([bands.prefix], short_forms=True),
        notes=notes,
    )
