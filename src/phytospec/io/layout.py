"""Where in a table the spectra lie: a sample a row, or a sample a column."""

from typing import NamedTuple

import numpy as np

from phytospec.errors import InputError
from phytospec.io.bands import AXIS_NAME, Bands, find_bands, split_name
from phytospec.io.cells import Sheet
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError

_MOST_LEADING_COLUMNS = 4


class BandRow(NamedTuple):
    """A header of band names, at `position` in the sheet's head."""

    position: int
    bands: Bands


class BandColumn(NamedTuple):
    """A column of band names that starts at `position` in the sheet's head."""

    position: int
    column: int
    title: str


def find_layout(sheet: Sheet, notation: Notation, options: ReadOptions) -> BandRow | BandColumn:
    """Find the row or column that names the bands."""
    down = None if options.layout == "rows" else _band_column(sheet, notation)
    across = None
    if options.layout != "columns":
        stop = down.position + 1 if down else len(sheet.head)
        across = _band_row(sheet, notation, options.band_prefix, stop)
    if down and across:
        return _settle(sheet, notation, across, down)
    if found := across or down:
        return found
    prefix = "" if options.band_prefix is None else f" that start with {options.band_prefix!r}"
    raise NoSpectraError(
        f"{sheet.path}: found no header or first column of band names{prefix}, "
        "such as 350, X350, 350 nm or Band1, in order"
    )


def _band_row(sheet: Sheet, notation: Notation, prefix: str | None, stop: int) -> BandRow | None:
    for position, row in enumerate(sheet.head[:stop]):
        bands = find_bands(row.cells, notation, sheet.place(row), prefix)
        # A header has as many names as the table has columns, or a row of data passes for one.
        if bands and not _is_data(sheet, position, bands, notation):
            return BandRow(position, bands)
    return None


def _is_data(sheet: Sheet, position: int, bands: Bands, notation: Notation) -> bool:
    """Say whether rising numbers are only values: words or their like stand above or below."""
    if bands.prefix:
        return False
    if position and all(sheet.head[position - 1].cell(column) for column in bands.positions):
        above = [sheet.head[position - 1].cell(column) for column in bands.positions]
        if len(above) < 20 or all(notation.number(cell) is not None for cell in above):
            return True
    # Fractions that rise could be micrometres, but these do not crowd into so narrow a range.
    cells = sheet.head[position].cells
    is_micrometres = (notation.number(cells[bands.positions[0]]) or 100) < 100
    return bands.has_wavelengths and is_micrometres and bands.wavelengths.min() < 170


def _band_column(sheet: Sheet, notation: Notation) -> BandColumn | None:
    found = (_axis_in(sheet, column, notation) for column in range(_MOST_LEADING_COLUMNS))
    candidates = [candidate for candidate in found if candidate]
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _axis_in(sheet: Sheet, column: int, notation: Notation) -> tuple[int, BandColumn] | None:
    """Return a column that could name the bands, after its rank: lower is more likely."""
    names = [
        row.cell(column) if any(map(str.strip, row.cells[column + 1 :])) else ""
        for row in sheet.head
    ]
    start = next((n for n, name in enumerate(names) if _is_band_name(name, notation)), None)
    if start is None:
        return None
    title = next((name for name in reversed(names[:start]) if AXIS_NAME.fullmatch(name)), "")
    # An untitled axis is the first column that holds anything.
    if not title and any(row.cell(left) for row in sheet.head[start:] for left in range(column)):
        return None
    bands = find_bands(names[start:], notation, str(sheet.path), axis=title)
    if not bands or len(bands.positions) < 0.8 * sum(map(bool, names[start:])):
        return None
    if not (bands.has_wavelengths or bands.prefix or title):
        return None
    # Ids such as 101, 102, 103 beside a lab's columns are no spectrum.
    if not title and not bands.prefix and start and _is_lab_sheet(names[start - 1], bands):
        return None
    return 2 * (not bands.has_wavelengths) + (not title), BandColumn(start, column, title)


def _is_lab_sheet(title: str, bands: Bands) -> bool:
    words = ("id", "sample", "plot", "plant", "leaf", "tree", "no", "year")
    return title.lower().startswith(words) and len(title) < 10 and bands.has_wavelengths


def _is_band_name(name: str, notation: Notation) -> bool:
    parts = split_name(name, notation)
    if parts is None:
        return False
    prefix, _, suffix = parts
    is_axis_prefix = prefix in ("", "x") or AXIS_NAME.fullmatch(prefix)
    return bool(is_axis_prefix and (not suffix or AXIS_NAME.fullmatch(suffix.lstrip("(["))))


def _settle(
    sheet: Sheet, notation: Notation, across: BandRow, down: BandColumn
) -> BandRow | BandColumn:
    """Choose where both axes could be bands, as when samples are numbered 1001, 1002, ..."""
    if down.title and across.position == down.position:
        return down
    columns = across.bands.positions[:50]
    rows = sheet.head[across.position + 1 :][:50]
    block = np.array([[notation.number(row.cell(n)) for n in columns] for row in rows], dtype=float)
    # A spectrum is smoother from band to band than from sample to sample.
    along_rows, along_columns = (_roughness(block, axis) for axis in (1, 0))
    if down.title and not along_rows < along_columns / 10:
        return down
    if along_rows < along_columns / 2:
        return across
    if along_columns < along_rows / 2 and across.position == down.position:
        return down
    if across.bands.prefix or len(across.bands.positions) > 10 * len(sheet.head):
        return across
    if along_columns < along_rows / 2:
        return down
    raise InputError(
        f"{sheet.place(sheet.head[across.position])}: both this row and the first column could be "
        "wavelengths; say --layout rows if each row is a sample, or --layout columns"
    )


def _roughness(block: np.ndarray, axis: int) -> float:
    if block.ndim < 2 or block.shape[axis] < 3:
        return np.nan
    with np.errstate(all="ignore"):
        bends = np.abs(np.diff(block, n=2, axis=axis))
    bends = bends[np.isfinite(bends)]
    return float(bends.mean()) if bends.size else np.nan
