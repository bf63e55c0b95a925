"""Tables with a sample a row and a header of band names."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np

from phytospec.errors import InputError
from phytospec.io.numerals import Notation
from phytospec.io.parsed import Parsed
from phytospec.io.tables.bands import (
    AXIS_NAME,
    MIN_BANDS,
    Bands,
    is_same_axis,
    split_name,
    unit_named,
)
from phytospec.io.tables.layout import BandRow
from phytospec.io.tables.one_sample import is_ratio_of
from phytospec.io.tables.sheet import Row, Sheet
from phytospec.io.wording import named

_MOST_SUBHEADINGS = 4
_ZERO = re.compile(r"0(?:[.,]0+)?(?:[eE][+-]0+)?")
_CORNER = re.compile(rf"(?:\w+ ?[/\\] ?)?(?:{AXIS_NAME.pattern})", AXIS_NAME.flags)
_ABOUT_BANDS = re.compile(
    r"(?:fwhm|band ?widths?|wave(?:length|number)s?|units?)(?:\W+(?:nm|[uµ]m|cm\W*1)\W*)?",
    re.IGNORECASE,
)


def parse_rows(sheet: Sheet, layout: BandRow) -> Parsed:
    """Read the bands as values and every other column as metadata."""
    header, bands = sheet.head[layout.position], layout.bands
    names = [cell.strip() for cell in header.cells]
    if bands.has_wavelengths:
        names = [
            f"column_{n}" if _ZERO.fullmatch(name) else name for n, name in enumerate(names, 1)
        ]
    # Of a header in two rows, the upper may hold the other columns' names.
    upper = sheet.head[max(layout.position - 1, 0)]
    if all(map(upper.cell, bands.positions)):
        names = [name or upper.cell(n) for n, name in enumerate(names)]
    # "Name/cm-1" in the corner, or "Wavelengths (nm)" before the first band.
    corners = filter(_CORNER.fullmatch, (names[0], names[max(int(bands.positions.min()) - 1, 0)]))
    bands = bands._replace(unit=bands.unit or unit_named(" ".join(corners)))
    below = sheet.head[layout.position + 1 :][:_MOST_SUBHEADINGS]
    subheadings = list(takewhile(lambda row: _is_subheading(row, bands, sheet.notation), below))
    columns = bands.positions.tolist()
    # Under a row of types, one of roles may mark only the target.
    if subheadings and (rest := below[len(subheadings) :]) and not any(map(rest[0].cell, columns)):
        subheadings.append(rest[0])
    # Text beyond the last name means that a stray separator has shifted the line.
    if sheet.delimiter:
        names = names[: max(n for n, name in enumerate(names) if name) + 1]
    others = sorted(set(range(len(names))) - set(columns))
    unchosen = _other_sets(sheet, {n: names[n] for n in others}, len(columns))
    others = [n for n in others if n not in unchosen]
    passed_over = list(subheadings)

    def is_sample(row: Row) -> bool:
        if is_other := row.is_remark() or row.cells == header.cells:
            passed_over.append(row)
        return not is_other

    rows = filter(is_sample, sheet.rows_from(layout.position + 1 + len(subheadings)))
    values, table = sheet.read(rows, columns, names, others)
    if not len(values):
        raise InputError(f"{sheet.place(header)}: no spectra follow this header")
    sheet.note_left_out(passed_over)
    first, last = min(columns), max(columns)
    strays = (n for n in others if first < n < last or names[n].isdigit())
    if listed := named(names[n] or f"column {n + 1}" for n in strays):
        sheet.notes.append(f"Read as metadata and not as bands: {listed}.")
    parsed = sheet.parsed("samples in rows", values, bands, table)
    if is_ratio_of(bands.prefix, set(unchosen.values())):
        return replace(parsed, usual_quantity=parsed.usual_quantity or "reflectance")
    return parsed


def _other_sets(sheet: Sheet, names: dict[int, str], n_bands: int) -> dict[int, str]:
    """Return the columns, and prefixes, of the sets of bands that `band_prefix` did not choose."""
    if not sheet.options.band_prefix:
        return {}
    split = {n: split_name(name, sheet.notation) for n, name in names.items()}
    prefixes = {n: parts[0] for n, parts in split.items() if parts}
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
