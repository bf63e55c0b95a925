"""Tables with a sample a row and a header of band names."""

from collections.abc import Iterator

from phytospec.errors import InputError
from phytospec.io.metadata import text_table
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.layout import BandRow
from phytospec.io.tables.parts import note_left_out, read_numbers, with_metadata
from phytospec.io.wording import named


def parse_rows(sheet: Sheet, layout: BandRow, notation: Notation, options: ReadOptions) -> Parsed:
    """Read the bands as values and every other column as metadata."""
    header, bands = sheet.head[layout.position], layout.bands
    names = [cell.strip() for cell in header.cells]
    columns = bands.positions.tolist()
    others = sorted(set(range(len(names))) - set(columns))
    other_cells: list[list[str]] = []
    passed_over: list[Row] = []

    def samples() -> Iterator[Row]:
        for row in sheet.rows_from(layout.position + 1):
            if row.is_remark() or row.cells == header.cells:
                passed_over.append(row)
            else:
                other_cells.append([row.cell(column) for column in others])
                yield row

    # Text beyond the last name means that a stray separator has shifted the line.
    width = max(n for n, name in enumerate(names) if name) + 1 if sheet.delimiter else len(names)
    values = read_numbers(sheet, samples(), columns, names[:width], notation)
    if not len(values):
        raise InputError(f"{sheet.place(header)}: no spectra follow this header")
    notes = note_left_out(passed_over)
    first, last = min(columns), max(columns)
    if strays := [
        names[n] or f"column {n + 1}" for n in others if first < n < last or names[n].isdigit()
    ]:
        notes.append(f"Read as metadata and not as bands: {named(strays)}.")
    table = text_table([names[column] for column in others], other_cells)
    return with_metadata(
        sheet, "samples in rows", values, bands, table, notation, options.id_column, notes
    )
