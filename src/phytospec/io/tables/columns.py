"""Tables with a sample a column beside a column of wavelengths."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phytospec.errors import InputError
from phytospec.io.metadata import id_rank, stem, text_table
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import AXIS_NAME, Bands, find_bands, is_same_axis, split_name
from phytospec.io.tables.layout import BandColumn, is_band_name
from phytospec.io.tables.one_sample import scan_column, spreads_among
from phytospec.io.tables.sheet import SUMMARY, Row, Sheet
from phytospec.io.wording import named
from phytospec.spectra import Quantity

_CODES: dict[str, Quantity] = {"R": "reflectance", "T": "transmittance"}
_ABOUT_AXIS = re.compile(r"\W*x[\W_]*(?:unit|axis)", re.IGNORECASE)
_BLOCK_TITLE = re.compile(r"(?:\w+(?:ance|ion)|scope|counts)\s*(?:[\[(].*)?", re.IGNORECASE)


def parse_columns(sheet: Sheet, layout: BandColumn) -> Parsed:
    """Read the columns as spectra and the rows above the first band as metadata."""
    axis = layout.column
    width = max(len(row.trimmed()) for row in sheet.head[layout.position :])
    header, fields = _rows_above(sheet, layout, width)
    names = header.trimmed() if header else []
    names += [""] * (width - len(names))
    columns = _sample_columns(sheet, layout, names)
    columns = np.delete(columns, spreads_among([names[column] for column in columns])).tolist()
    above = sheet.head[: layout.position]
    quantity = None
    if scan := scan_column([names[column] for column in columns], sheet.options.quantity):
        columns, quantity = [columns[scan[0]]], scan[1]
    band_rows: list[Row] = []
    values = sheet.read(_band_lines(sheet, layout, band_rows), columns, names)[0].T
    axis_titles = [row.cell(axis) for row in above if AXIS_NAME.fullmatch(row.cell(axis))]
    axis_titles += [" ".join(row.cells) for row in above if _ABOUT_AXIS.match(row.cell(0))]
    bands = _bands(sheet, band_rows, " ".join(axis_titles))
    values = np.ascontiguousarray(values[:, bands.positions])
    read = {axis, *columns}
    if unread := [name for n, name in enumerate(names) if name and n not in read]:
        sheet.notes.append(f"Columns not read as spectra: {named(unread)}.")

    titles = [names[column] for column in columns]
    preamble = "\n".join(" ".join(row.trimmed())[:200] for row in above if row is not header)
    declared = _declared(preamble, len(columns), sheet)
    usual = (
        quantity_named(titles, short_forms=len(set(titles)) == 1)
        or (len(columns) == 1 and quantity_named([sheet.path.name]))
        or quantity_named([preamble])
    )
    # ViewSpec names its column after the measurement, which is a better id than the file name.
    if declared or (len(columns) == 1 and not titles[0].lower().endswith(".asd")):
        about = [row.cell(columns[0]) for row in above if quantity] + titles
        about += [line for line in preamble.splitlines() if quantity_named([line])]
        has_percent = any("%" in text or "percent" in text.lower() for text in about)
        scale = 100 if has_percent and (quantity or usual) else None
        parsed = bands.parsed(sheet.path, "table of one sample", values, None, sheet.notes)
        return replace(
            parsed, quantity=quantity, declared=declared, usual_quantity=usual, usual_scale=scale
        )
    # Where each sample has its own wavelength column, its name stands above that.
    lefts = [fields[0].cell(column - 1) for column in columns] if fields else []
    if len(set(titles)) == 1 and lefts and all(lefts) and not fields[0].cell(columns[0]):
        titles, fields = lefts, fields[1:]
    cells = [
        [stem(title), *(row.cell(n) for row in fields)]
        for title, n in zip(titles, columns, strict=True)
    ]
    table = text_table(["id", *(row.cell(axis) for row in fields)], cells)
    parsed = sheet.parsed("samples in columns", values, bands, table)
    return replace(parsed, usual_quantity=parsed.usual_quantity or usual)


def _band_lines(sheet: Sheet, layout: BandColumn, band_rows: list[Row]) -> Iterator[Row]:
    """Yield the rows of bands, keep their names in `band_rows`, and note what lies between."""
    above = [row.trimmed() for row in sheet.head[: layout.position]]
    passed_over: list[Row] = []
    new_title = footer = None
    for row in sheet.rows_from(layout.position):
        name = row.cell(layout.column)
        if new_title and not row.is_remark() and row.trimmed() in above:
            # The same header under the title of another quantity or unit.
            line = new_title.line
            sheet.notes.append(f"Only the first block is read; another starts at line {line}.")
            passed_over = passed_over[: passed_over.index(new_title)]
            break
        is_title = _BLOCK_TITLE.fullmatch(name)
        is_apart = bool(band_rows) and row.line > band_rows[-1].line + 1
        is_band = (
            is_band_name(name, sheet.notation) if is_apart else split_name(name, sheet.notation)
        )
        if is_band and not is_title:
            if footer:
                raise InputError(_no_wavelength(sheet, footer, layout))
            band_rows.append(Row(row.line, [name]))
            new_title = None
            yield row
        elif row.is_remark() or SUMMARY.fullmatch(name) or name == layout.title != "":
            passed_over.append(row)
            if row.trimmed() not in above and is_title:
                new_title = row
        elif is_apart:
            # Instruments append their settings, after an empty line.
            passed_over.append(row)
            footer = footer or row
        else:
            raise InputError(_no_wavelength(sheet, row, layout))
    sheet.note_left_out(passed_over)


def _no_wavelength(sheet: Sheet, row: Row, layout: BandColumn) -> str:
    return f"{sheet.place(row)}: {row.cell(layout.column)[:40]!r} is not a wavelength"


def _declared(preamble: str, n_columns: int, sheet: Sheet) -> tuple[Quantity, ...]:
    """Return what each column holds, from the `spectra_types` of a CSVY file's front matter."""
    listed = re.search(r"^#? ?spectra_types:(.*(?:\n#? *- .*)*)", preamble, re.MULTILINE)
    codes = re.findall(r"\w+", listed[1]) if listed else []
    if len(codes) not in (0, 1, n_columns):
        raise InputError(
            f"{sheet.path}: declares {len(codes)} spectra_types for {n_columns} columns of values"
        )
    codes *= n_columns if len(codes) == 1 else 1
    return tuple(_CODES.get(code) or quantity_named([code]) or "unknown" for code in codes)


def _rows_above(sheet: Sheet, layout: BandColumn, width: int) -> tuple[Row | None, list[Row]]:
    """Return the row that names the samples, and the rows of metadata."""
    axis, rows = layout.column, []
    for row in sheet.head[: layout.position]:
        # Titles, and metadata that stray commas put out of step with the columns, are of no use.
        is_aligned = 1 < len(row.trimmed()) <= width and not row.cells[0].startswith("#")
        is_prose = sheet.delimiter == " " and any(cell.endswith(":") for cell in row.cells)
        if not is_prose and (is_aligned or row.cell(axis) == layout.title != ""):
            rows.append(row)

    def rank(row: Row) -> tuple[bool, bool, bool]:
        names, title = row.trimmed()[1:], row.cell(axis)
        is_doubtful = len(set(names)) < len(names) or len(names) < width - 1
        return is_doubtful, not AXIS_NAME.fullmatch(title), id_rank(title) is None

    for last in rows[-1:]:
        is_value = re.fullmatch(r"\d[.,]\d{3,}\S*", last.cell(axis + 1))
        if is_value and sheet.number(last.cell(axis)) is not None:
            raise InputError(f"{sheet.place(last)}: the wavelength is missing")
    header = min(rows, key=rank, default=None)
    fields = [row for row in rows if row is not header and sheet.number(row.cell(axis)) is None]
    return header, fields


def _sample_columns(sheet: Sheet, layout: BandColumn, names: Sequence[str]) -> list[int]:
    """Return the columns of spectra: not remarks, row numbers or repeats of the wavelengths."""
    rows = [row for row in sheet.head[layout.position :][:8] if not row.is_remark()]
    axis = [row.cell(layout.column) for row in rows]
    bands = np.array([sheet.number(name) for name in axis], dtype=float)
    columns = []
    for column, name in enumerate(names):
        cells = [row.cell(column) for row in rows]
        numbers = [sheet.number(cell) for cell in cells]
        is_count = numbers[0] in (0, 1) and numbers == [numbers[0] + n for n in range(len(rows))]
        is_titled = AXIS_NAME.fullmatch(name) and name != layout.title
        is_axis = cells == axis or numbers == bands.tolist()
        is_axis |= bool(is_titled) and is_same_axis(np.array(numbers, dtype=float), bands)
        if is_axis or is_count or set(numbers) == {None} or not (name or any(cells)):
            continue
        if name == layout.title != "":
            raise InputError(
                f"{sheet.path}, column {column + 1}: has other wavelengths than the first "
                f"{name!r} column; put each grid in a file of its own"
            )
        columns.append(column)
    if not columns:
        raise InputError(f"{sheet.path}: no column of values stands beside the wavelengths")
    return columns


def _bands(sheet: Sheet, rows: list[Row], title: str) -> Bands:
    bands = find_bands([row.cells[0] for row in rows], sheet.notation, str(sheet.path), axis=title)
    if bands is None:
        raise InputError(f"{sheet.path}: the wavelengths are out of order or out of range")
    if strays := set(range(len(rows))) - set(bands.positions.tolist()):
        stray = rows[min(strays)]
        raise InputError(f"{sheet.place(stray)}: {stray.cells[0]!r} is off the wavelength axis")
    return bands
