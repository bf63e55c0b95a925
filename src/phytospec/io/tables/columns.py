"""Tables with a sample a column beside a column of wavelengths."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from phytospec.errors import InputError
from phytospec.io.metadata import id_rank, stem, text_table
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import AXIS_NAME, Bands, find_bands, split_name
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.layout import BandColumn
from phytospec.io.tables.parts import SUMMARY, note_left_out, read_numbers, with_metadata
from phytospec.io.wording import named


def parse_columns(
    sheet: Sheet, layout: BandColumn, notation: Notation, options: ReadOptions
) -> Parsed:
    """Read the columns as spectra and the rows above the first band as metadata."""
    axis = layout.column
    width = max(len(row.trimmed()) for row in sheet.head[layout.position :])
    header, fields = _rows_above(sheet, layout, width, notation)
    names = header.trimmed() if header else []
    names += [""] * (width - len(names))
    columns = _sample_columns(sheet, layout, names, notation)
    band_rows: list[Row] = []
    passed_over: list[Row] = []

    def band_lines() -> Iterator[Row]:
        for row in sheet.rows_from(layout.position):
            name = row.cell(axis)
            if split_name(name, notation):
                band_rows.append(Row(row.line, [name]))
                yield row
            elif row.is_remark() or SUMMARY.fullmatch(name) or name == layout.title != "":
                passed_over.append(row)
            else:
                raise InputError(f"{sheet.place(row)}: {name[:40]!r} is not a wavelength")

    values = read_numbers(sheet, band_lines(), columns, names, notation).T
    bands = _bands(sheet, band_rows, layout.title, notation)
    values = np.ascontiguousarray(values[:, bands.positions])
    notes = note_left_out(passed_over)
    read = {axis, *columns}
    if unread := [name for n, name in enumerate(names) if name and n not in read]:
        notes.append(f"Columns not read as spectra: {named(unread)}.")

    titles = [names[column] for column in columns]
    # ViewSpec names its column after the measurement, which is a better id than the file name.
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
    table = text_table(
        ["id", *(row.cell(axis) for row in fields)],
        [[stem(names[column]), *(row.cell(column) for row in fields)] for column in columns],
    )
    return with_metadata(
        sheet, "samples in columns", values, bands, table, notation, options.id_column, notes
    )


def _rows_above(
    sheet: Sheet, layout: BandColumn, width: int, notation: Notation
) -> tuple[Row | None, list[Row]]:
    """Return the row that names the samples, and the rows of metadata."""
    axis, rows = layout.column, []
    for row in sheet.head[: layout.position]:
        # Titles, and metadata that stray commas put out of step with the columns, are of no use.
        is_aligned = 1 < len(row.trimmed()) <= width and not row.cells[0].startswith("#")
        if is_aligned or row.cell(axis) == layout.title != "":
            rows.append(row)

    def rank(row: Row) -> tuple[bool, bool, bool]:
        names, title = row.trimmed()[1:], row.cell(axis)
        is_doubtful = len(set(names)) < len(names) or len(names) < width - 1
        return is_doubtful, not AXIS_NAME.fullmatch(title), id_rank(title) is None

    if (
        rows
        and notation.number(rows[-1].cell(axis)) is not None
        and re.fullmatch(r"\d[.,]\d{3,}\S*", rows[-1].cell(axis + 1))
    ):
        raise InputError(f"{sheet.place(rows[-1])}: the wavelength is missing")
    header = min(rows, key=rank, default=None)
    return header, [
        row for row in rows if row is not header and notation.number(row.cell(axis)) is None
    ]


def _sample_columns(
    sheet: Sheet, layout: BandColumn, names: Sequence[str], notation: Notation
) -> list[int]:
    """Return the columns of spectra: not remarks, row numbers or repeats of the wavelengths."""
    rows = [row for row in sheet.head[layout.position :][:8] if not row.is_remark()]
    axis = [row.cell(layout.column) for row in rows]
    columns = []
    for column, name in enumerate(names):
        cells = [row.cell(column) for row in rows]
        numbers = [notation.number(cell) for cell in cells]
        is_count = numbers[0] in (0, 1) and numbers == [numbers[0] + n for n in range(len(rows))]
        if cells == axis or is_count or set(numbers) == {None} or not (name or any(cells)):
            continue
        if name == layout.title != "":
            raise InputError(
                f"{sheet.path}, column {column + 1}: has other wavelengths than the first "
                f"{name!r} column; put each grid in a file of its own"
            )
        columns.append(column)
    if not columns:
        raise InputError(f"{sheet.path}: no column of values stands beside the wavelengths")
    # "Reflectance" beside a few others is one spectrum with its raw signals or its error.
    ratios = [n for n in columns if re.fullmatch(r"reflectance\W*", names[n], re.IGNORECASE)]
    return ratios if len(ratios) == 1 and len(columns) <= 5 else columns


def _bands(sheet: Sheet, rows: list[Row], title: str, notation: Notation) -> Bands:
    bands = find_bands([row.cells[0] for row in rows], notation, str(sheet.path), axis=title)
    if bands is None:
        raise InputError(f"{sheet.path}: the wavelengths are out of order or out of range")
    if strays := set(range(len(rows))) - set(bands.positions.tolist()):
        stray = rows[min(strays)]
        raise InputError(f"{sheet.place(stray)}: {stray.cells[0]!r} is off the wavelength axis")
    return bands
