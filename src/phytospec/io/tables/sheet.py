"""A table as rows of text cells, and the steps that all its layouts share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.metadata import text_table, typed, with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import Bands
from phytospec.io.tables.one_sample import spreads_among
from phytospec.io.wording import counted, named

SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|std|stdev|sd):?", re.IGNORECASE)
_HEAD_ROWS = 200
_CELLS_AT_ONCE = 100_000


class Row(NamedTuple):
    """A line that is not empty. Its cells may have spaces around them."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return one cell, trimmed; nothing past the end of the row."""
        return self.cells[column].strip() if column < len(self.cells) else ""

    def is_remark(self) -> bool:
        """Say whether this is a title, a comment or a footnote, and no row of the table."""
        return self.cells[0].startswith("# ") or not any(
            map(str.strip, islice(self.cells, 1, None))
        )

    def trimmed(self) -> list[str]:
        """Return the cells, trimmed, without the empty ones at the end."""
        cells = [cell.strip() for cell in self.cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells


class Sheet:
    """A table whose first rows, its `head`, can be looked at before the rest is read, once.

    It carries the `options` by which it is read, and gathers the `notes` on what is left out.
    """

    def __init__(
        self,
        path: Path,
        rows: Iterator[Row],
        options: ReadOptions,
        delimiter: str = "",
        name: str = "",
    ) -> None:
        self.path, self.options, self.delimiter, self.name = path, options, delimiter, name
        self.head = list(islice(rows, _HEAD_ROWS))
        self.is_short = len(self.head) < _HEAD_ROWS
        self.notes: list[str] = []
        self._rest = rows

    def rows_from(self, position: int) -> Iterator[Row]:
        """Yield the rows from a position in `head` to the end of the table."""
        return chain(self.head[position:], self._rest)

    def has_row_names(self, header: int) -> bool:
        """Say whether the rows start with a cell that the header has no name for, as R writes."""
        width = len(self.head[header].cells) + 1
        below = self.head[header + 1 :]
        return bool(below) and all(
            len(row.cells) == width and row.cell(width - 1) for row in below[:20]
        )

    def place(self, row: Row) -> str:
        """Name a row for a message."""
        if self.name:
            return f"{self.path}, sheet {self.name!r}, row {row.line}"
        return f"{self.path}, line {row.line}"

    def notation_of(self, rows: Iterable[Row]) -> Notation:
        """Judge how numbers are written from both ends of some rows."""
        cells = (cell.strip() for row in rows for cell in row.cells[:30] + row.cells[30:][-10:])
        return Notation.judge(cells, self.path, self.delimiter, self.options.decimal)

    @cached_property
    def notation(self) -> Notation:
        return self.notation_of(self.head)

    def number(self, cell: str) -> float | None:
        """Return a cell's number, NaN if it marks a missing one, or None if it is text."""
        return self.notation.number(cell)

    def block(self, rows: Iterable[Row], columns: Sequence[int] | NDArray) -> NDArray[np.float64]:
        """Return a few rows' numbers to judge them by, with NaN for text."""
        return np.array([[self.number(row.cell(n)) for n in columns] for row in rows], dtype=float)

    def read(
        self, rows: Iterator[Row], columns: list[int], names: list[str], others: Sequence[int] = ()
    ) -> tuple[NDArray[np.float64], pd.DataFrame]:
        """Return `columns` as numbers and `others` as text. Little text is held at a time."""
        first, last = min(columns), max(columns)
        is_block = columns == list(range(first, last + 1))
        blocks, texts = [np.empty((0, len(columns)))], []
        while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // len(columns))):
            texts += [[row.cell(n) for n in others] for row in batch]
            check_shape(self.path, len(texts), len(columns))
            cells: list[str] = []
            for row in batch:
                self.check_width(row, len(names), last)
                cells += (
                    row.cells[first : last + 1] if is_block else [row.cells[n] for n in columns]
                )

            def place(cell: int) -> str:
                row, column = batch[cell // len(columns)], columns[cell % len(columns)]
                return f"{self.place(row)}, column {names[column] or column + 1!r}"

            blocks.append(self.notation.numbers(cells, place).reshape(len(batch), len(columns)))
        return np.concatenate(blocks), text_table([names[n] for n in others], texts)

    def check_width(self, row: Row, width: int, last_needed: int = -1) -> None:
        """Refuse a row with text beyond the table's width, or without a column that is needed."""
        is_short = len(row.cells) <= last_needed
        if is_short or any(map(str.strip, row.cells[width:])):
            cause = "is cut short" if is_short else "has a stray separator or a decimal comma"
            raise InputError(
                f"{self.place(row)}: has {len(row.cells):,} cells where the table has {width:,}; "
                f"the line {cause}"
            )

    def note_left_out(self, rows: Sequence[Row]) -> None:
        """Name the lines that were passed over, if there are any."""
        if starts := named(f"{row.line} ({row.trimmed()[0][:30]!r})" for row in rows):
            self.notes.append(
                f"{counted(len(rows), 'line')} without a spectrum left out: {starts}."
            )

    def parsed(
        self, layout: str, values: NDArray, bands: Bands, table: pd.DataFrame, ids: str = ""
    ) -> Parsed:
        """Give the spectra their ids and typed metadata, without a closing "Mean" or "Total"."""
        firsts, notes = table.iloc[:, :1].to_numpy().ravel(), self.notes
        n_closing = next((n for n, its in enumerate(firsts[::-1]) if not SUMMARY.fullmatch(its)), 0)
        summaries = spreads_among(list(firsts)) or [*range(len(firsts) - n_closing, len(firsts))]
        if summaries:
            notes.append(f"Left out as a summary of the samples: {named(firsts[summaries][::-1])}.")
            values = np.delete(values, summaries, axis=0)
            table = table.drop(index=summaries).reset_index(drop=True)
        table = with_ids(table, ids or self.options.id_column, self.path, notes)
        meta = typed(table, self.notation, self.path, notes)
        parsed = bands.parsed(self.path, f"table with {layout}", values, meta, notes)
        return replace(parsed, usual_quantity=quantity_named(meta["id"]))
