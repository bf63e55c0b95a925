"""Tables of spectra, with a sample a row or a sample a column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.bands import AXIS_NAME, Bands, find_bands, split_name
from phytospec.io.cells import Row, Sheet
from phytospec.io.layout import BandColumn, BandRow, find_layout
from phytospec.io.limits import check_shape
from phytospec.io.metadata import id_rank, stem, text_table, typed, with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.wording import counted, named

_CELLS_AT_ONCE = 100_000
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|std|stdev|sd):?", re.IGNORECASE)


def parse_table(sheet: Sheet, options: ReadOptions) -> Parsed:
    """Read the spectra and the metadata of one sheet."""
    notation = sheet.notation(sheet.head, options.decimal)
    layout = find_layout(sheet, notation, options)
    if isinstance(layout, BandRow):
        return _from_rows(sheet, layout, notation, options)
    return _from_columns(sheet, layout, notation, options)


def _from_rows(sheet: Sheet, layout: BandRow, notation: Notation, options: ReadOptions) -> Parsed:
    header, bands = sheet.head[layout.position], layout.bands
    names = header.trimmed()
    below = sheet.head[layout.position + 1 :][:20]
    # R writes row names without a name above them.
    if below and all(
        len(row.cells) == len(header.cells) + 1 and row.cells[-1].strip() for row in below
    ):
        names, bands = ["", *names], bands._replace(positions=bands.positions + 1)
    width = max(
        [len(names), *(len(row.cells) for row in below if len(row.cells) <= len(header.cells))]
    )
    names += [""] * (width - len(names))
    others = sorted(set(range(width)) - set(bands.positions.tolist()))
    other_cells: list[list[str]] = []
    passed_over: list[Row] = []

    def samples() -> Iterator[Row]:
        for row in sheet.rows_from(layout.position + 1):
            if _is_remark(row) or row.cells == header.cells:
                passed_over.append(row)
            else:
                other_cells.append([row.cell(column) for column in others])
                yield row

    values = _numbers(sheet, samples(), bands.positions.tolist(), names, notation)
    if not len(values):
        raise InputError(f"{sheet.place(header)}: no spectra follow this header")
    notes = _passed_over(passed_over)
    if strays := [names[n] for n in others if notation.number(names[n]) and names[n][:1].isdigit()]:
        notes.append(f"Not taken for bands, being off the wavelength axis: {named(strays)}.")
    table = text_table([names[column] for column in others], other_cells)
    return _finished(sheet, "rows", values, bands, table, notation, options, notes)


def _from_columns(
    sheet: Sheet, layout: BandColumn, notation: Notation, options: ReadOptions
) -> Parsed:
    start, axis = layout.position, layout.column
    width = max(len(row.trimmed()) for row in sheet.head[start:])
    above = [
        row
        for row in sheet.head[:start]
        if not row.cell(0).startswith("#") or row.cell(axis) == layout.title != ""
    ]
    # Titles, and metadata whose stray commas put them out of step with the columns, are no use.
    fields = [
        row
        for row in above
        if axis + 1 < len(row.trimmed())
        and (len(row.trimmed()) <= width or row.cell(axis) == layout.title != "")
    ]
    header = _header_among(fields, layout)
    width = max(width, len(header.trimmed())) if header else width
    names = [header.cell(column) if header else "" for column in range(width)]
    columns = _sample_columns(names, axis)
    band_rows: list[Row] = []
    passed_over: list[Row] = []

    def band_lines() -> Iterator[Row]:
        for row in sheet.rows_from(start):
            is_band = split_name(row.cell(axis), notation)
            if not is_band and (
                _is_remark(row)
                or _SUMMARY.fullmatch(row.cell(axis))
                or row.cell(axis) == layout.title != ""
            ):
                passed_over.append(row)
            elif not is_band:
                raise InputError(f"{sheet.place(row)}: {row.cell(axis)[:40]!r} is not a wavelength")
            else:
                band_rows.append(Row(row.line, [row.cell(axis)]))
                yield row

    values = _numbers(sheet, band_lines(), columns, names, notation).T
    bands = find_bands(
        [row.cells[0] for row in band_rows], notation, str(sheet.path), axis=layout.title
    )
    if bands is None:
        raise InputError(f"{sheet.path}: the wavelengths are out of order or out of range")
    if strays := sorted(set(range(len(band_rows))) - set(bands.positions.tolist())):
        stray = band_rows[strays[0]]
        raise InputError(f"{sheet.place(stray)}: {stray.cells[0]!r} is off the wavelength axis")
    values = np.ascontiguousarray(values[:, bands.positions])

    notes = _passed_over(passed_over)
    if len(columns) < width - axis - 1:
        notes.append(
            f"Of the columns {named(filter(None, names))}, only {names[columns[0]]!r} is read."
        )
    titles = [names[column] for column in columns]
    if len(columns) == 1 and not titles[0].lower().endswith(".asd"):
        return Parsed(
            sheet.path,
            "table of one spectrum",
            values,
            bands.wavelengths,
            has_wavelengths=bands.has_wavelengths,
            usual_quantity=quantity_named(titles, short_forms=True)
            or quantity_named([sheet.path.name]),
            notes=notes,
        )
    fields = [row for row in fields if row is not header and row.cell(axis)]
    table = text_table(
        ["id", *(row.cell(axis) for row in fields)],
        [
            [stem(title), *(row.cell(column) for row in fields)]
            for title, column in zip(titles, columns, strict=True)
        ],
    )
    return _finished(sheet, "columns", values, bands, table, notation, options, notes)


def _header_among(rows: Sequence[Row], layout: BandColumn) -> Row | None:
    """Choose the row that names the samples, of those above the first band."""

    def rank(row: Row) -> int:
        title = row.cell(layout.column)
        is_distinct = len(set(names := row.trimmed()[layout.column + 1 :])) == len(names)
        return (
            0
            if AXIS_NAME.fullmatch(title) and is_distinct
            else 1
            if id_rank(title) is not None
            else 2
            if is_distinct
            else 3
        )

    return min(reversed(rows), key=rank, default=None)


def _sample_columns(names: Sequence[str], axis: int) -> list[int]:
    """Return the columns of samples; only "Reflectance" where it stands beside its raw signals."""
    columns = list(range(axis + 1, len(names)))
    ratios = [n for n in columns if re.fullmatch(r"reflectance\W*", names[n], re.IGNORECASE)]
    return ratios if len(ratios) == 1 and len(columns) <= 5 else columns


def _is_remark(row: Row) -> bool:
    return not any(map(str.strip, islice(row.cells, 1, None))) or row.cells[0].startswith("# ")


def _passed_over(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return []
    starts = named(f"{row.line} ({row.trimmed()[0][:30]!r})" for row in rows)
    return [f"{counted(len(rows), 'line')} without a spectrum left out: {starts}."]


def _numbers(
    sheet: Sheet, rows: Iterator[Row], columns: list[int], names: Sequence[str], notation: Notation
) -> NDArray[np.float64]:
    """Convert some columns of every row, a batch at a time, so that little text is held."""
    first, last = min(columns), max(columns)
    is_block = columns == list(range(first, last + 1))
    pick: Callable[[list[str]], Iterable[str]] = (
        itemgetter(slice(first, last + 1)) if is_block else itemgetter(*columns)
    )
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
            cells += pick(row.cells)

        def place(cell: int) -> str:
            row, column = batch[cell // len(columns)], columns[cell % len(columns)]
            return f"{sheet.place(row)}, column {names[column] or column + 1!r}"

        blocks.append(notation.numbers(cells, place).reshape(len(batch), len(columns)))
    return np.concatenate(blocks)


def _finished(
    sheet: Sheet,
    layout: str,
    values: NDArray[np.float64],
    bands: Bands,
    table: pd.DataFrame,
    notation: Notation,
    options: ReadOptions,
    notes: list[str],
) -> Parsed:
    is_summary = table.iloc[:, :1].map(_SUMMARY.fullmatch).notna().any(axis=1).to_numpy()
    is_summary = np.logical_and.accumulate(is_summary[::-1])[::-1]
    if 0 < is_summary.sum() < len(table) / 2:
        notes.append(f"Left out as a summary of the samples: {named(table.iloc[is_summary, 0])}.")
        values, table = values[~is_summary], table[~is_summary]
    meta = typed(with_ids(table, options.id_column, sheet.path, notes), notation, notes)
    return Parsed(
        sheet.path,
        f"table with samples in {layout}",
        values,
        bands.wavelengths,
        meta,
        bands.has_wavelengths,
        quantity=quantity_named([bands.prefix], short_forms=True),
        usual_quantity=quantity_named(meta["id"]),
        notes=notes,
    )
