"""Tables with a sample a row and a header of band names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from phytospec.errors import InputError
from phytospec.io.metadata import text_table
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.tables.bands import (
    AXIS_NAME,
    MIN_BANDS,
    Bands,
    is_same_axis,
    split_name,
    unit_named,
)
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.layout import BandRow
from phytospec.io.tables.parts import note_left_out, read_numbers, with_metadata
from phytospec.io.tables.signals import is_ratio_of
from phytospec.io.wording import named

_MOST_SUBHEADINGS = 4
_ZERO = re.compile(r"0(?:[.,]0+)?(?:[eE][+-]0+)?")
_CORNER = re.compile(rf"(?:\w+ ?[/\\] ?)?(?:{AXIS_NAME.pattern})", AXIS_NAME.flags)
_ABOUT_BANDS = re.compile(
    r"(?:fwhm|band ?widths?|wave(?:length|number)s?|units?)(?:\W+(?:nm|[uµ]m|cm\W*1)\W*)?",
    re.IGNORECASE,
)


def parse_rows(sheet: Sheet, layout: BandRow, notation: Notation, options: ReadOptions) -> Parsed:
    """Read the bands as values and every other column as metadata."""
    header, bands = sheet.head[layout.position], layout.bands
    names = [
        f"column_{n + 1}"
        if _ZERO.fullmatch(name := cell.strip()) and bands.has_wavelengths
        else name
        for n, cell in enumerate(header.cells)
    ]
    # Of a header in two rows, the upper may hold the other columns' names.
    upper = sheet.head[max(layout.position - 1, 0)]
    if all(map(upper.cell, bands.positions)):
        names = [name or upper.cell(n) for n, name in enumerate(names)]
    # "Name/cm-1" in the corner, or "Wavelengths (nm)" before the first band.
    corners = [
        name
        for name in (names[0], names[max(bands.positions.min() - 1, 0)])
        if _CORNER.fullmatch(name)
    ]
    bands = bands._replace(unit=bands.unit or unit_named(" ".join(corners)))
    below = sheet.head[layout.position + 1 :][:_MOST_SUBHEADINGS]
    subheadings = list(takewhile(lambda row: _is_subheading(row, bands, notation), below))
    columns = bands.positions.tolist()
    # Under a row of types, one of roles may mark only the target.
    if subheadings and (rest := below[len(subheadings) :]) and not any(map(rest[0].cell, columns)):
        subheadings.append(rest[0])
    others = sorted(set(range(len(names))) - set(columns))
    unchosen = _other_sets(names, others, len(columns), notation) if options.band_prefix else {}
    others = [n for n in others if n not in unchosen]
    other_cells: list[list[str]] = []
    passed_over = list(subheadings)

    def samples() -> Iterator[Row]:
        for row in sheet.rows_from(layout.position + 1 + len(subheadings)):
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
    parsed = with_metadata(
        sheet, "samples in rows", values, bands, table, notation, options.id_column, notes
    )
    if is_ratio_of(bands.prefix, set(unchosen.values())):
        return replace(parsed, usual_quantity=parsed.usual_quantity or "reflectance")
    return parsed


def _other_sets(
    names: list[str], others: list[int], n_bands: int, notation: Notation
) -> dict[int, str]:
    """Return the columns, and prefixes, of the sets of bands that were not chosen."""
    prefixes = {n: parts[0] for n in others if (parts := split_name(names[n], notation))}
    sizes = Counter(prefixes.values())
    return {n: its for n, its in prefixes.items() if sizes[its] >= max(n_bands / 2, MIN_BANDS)}


def _is_subheading(row: Row, bands: Bands, notation: Notation) -> bool:
    """Say whether a row goes on about the bands: their types, units or widths, or another axis."""
    cells = [notation.number(row.cell(column)) for column in bands.positions]
    numbers = np.array(cells, dtype=np.float64)
    if cells.count(None) > 0.9 * len(cells) or _ABOUT_BANDS.fullmatch(row.cell(0)):
        return True
    is_count = len(numbers) >= 10 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return is_count or (bands.has_wavelengths and is_same_axis(numbers, bands.wavelengths))
