"""Parquet tables."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from phytospec.io.limits import check_bytes, check_shape
from phytospec.io.parsed import refusing_damage


def read_parquet(path: Path) -> pd.DataFrame:
    """Read a table, with any named index as columns."""
    check_bytes(path, path.stat().st_size)
    with refusing_damage(path, "Parquet file"), pq.ParquetFile(path) as file:
        check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().to_pandas()
    is_row_number = table.index.name is None and table.index.dtype.kind == "i"
    return table.reset_index(drop=is_row_number, allow_duplicates=True).rename(columns=str)
