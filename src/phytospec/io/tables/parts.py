"""Steps that the table layouts share."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.metadata import typed, with_ids
from phytospec.io.numerals import Notation
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import declared_in, quantity_named
from phytospec.io.tables.bands import Bands
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.wording import counted, named

SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|std|stdev|sd):?", re.IGNORECASE)
_CELLS_AT_ONCE = 100_000


def read_numbers(
    sheet: Sheet, rows: Iterator[Row], columns: list[int], names: Sequence[str], notation: Notation
) -> NDArray[np.float64]:
    """Convert some columns of every row, a batch at a time, so that little text is held."""
    first, last = min(columns), max(columns)
    is_block = columns == list(range(first, last + 1))
    blocks, n_rows = [np.empty((0, len(columns)))], 0
    while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // len(columns))):
        n_rows += len(batch)
        check_shape(sheet.path, n_rows, len(columns))
        cells: list[str] = []
        for row in batch:
            if len(row.cells) <= last or any(map(str.strip, row.cells[len(names) :])):
                cause = "is cut short" if len(row.cells) <= last else "has a stray separator"
                raise InputError(
                    f"{sheet.place(row)}: has {len(row.cells):,} cells where the table has "
                    f"{len(names):,}; the line {cause}"
                )
            cells += row.cells[first : last + 1] if is_block else [row.cells[n] for n in columns]

        def place(cell: int) -> str:
            row, column = batch[cell // len(columns)], columns[cell % len(columns)]
            return f"{sheet.place(row)}, column {names[column] or column + 1!r}"

        blocks.append(notation.numbers(cells, place).reshape(len(batch), len(columns)))
    return np.concatenate(blocks)


def note_left_out(rows: Sequence[Row]) -> list[str]:
    """Name the lines that were passed over, if there are any."""
    starts = named(f"{row.line} ({row.trimmed()[0][:30]!r})" for row in rows)
    return [f"{counted(len(rows), 'line')} without a spectrum left out: {starts}."] if rows else []


def with_metadata(
    sheet: Sheet,
    layout: str,
    values: NDArray[np.float64],
    bands: Bands,
    table: pd.DataFrame,
    notation: Notation,
    id_column: str | None,
    notes: list[str],
) -> Parsed:
    """Give the spectra their ids and typed metadata, without a closing "Mean" or "Total"."""
    firsts = table.iloc[::-1, :1].to_numpy().ravel()
    n_summaries = next((n for n, text in enumerate(firsts) if not SUMMARY.fullmatch(text)), 0)
    if n_summaries:
        notes.append(f"Left out as a summary of the samples: {named(firsts[:n_summaries])}.")
        values, table = values[:-n_summaries], table.iloc[:-n_summaries]
    meta = typed(with_ids(table, id_column, sheet.path, notes), notation, sheet.path, notes)
    return Parsed(
        sheet.path,
        f"table with {layout}",
        values,
        bands.wavelengths,
        meta,
        bands.has_wavelengths,
        bands.unit,
        quantity=quantity_named([bands.prefix], short_forms=True),
        declared=declared_in(meta),
        usual_quantity=quantity_named(meta["id"]),
        notes=notes,
    )
