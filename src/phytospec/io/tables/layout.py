"""Where in a table the spectra lie: a sample a row, or a sample a column."""

import re
from typing import NamedTuple

import numpy as np

from phytospec.errors import InputError
from phytospec.io.metadata import id_rank
from phytospec.io.numerals import Notation
from phytospec.io.parsed import NoSpectraError
from phytospec.io.tables.bands import AXIS_NAME, Bands, find_bands, is_even, split_name
from phytospec.io.tables.sheet import Sheet

_MOST_LEADING_COLUMNS = 4
_SURELY_A_HEADER = 20
_ID_TITLE = re.compile(
    r"(?:sample|plot|plant|leaf|tree|tag|year|.*id|n[or])\W?(?:n[or])?\W?", re.IGNORECASE
)


class BandRow(NamedTuple):
    """A header of band names, at `position` in the sheet's head."""

    position: int
    bands: Bands


class BandColumn(NamedTuple):
    """A column of band names that starts at `position` in the sheet's head."""

    position: int
    column: int
    title: str
    has_wavelengths: bool


def find_layout(sheet: Sheet) -> BandRow | BandColumn:
    """Find the row or column that names the bands."""
    options = sheet.options
    down = None if options.layout == "rows" else _band_column(sheet)
    across = None
    if options.layout != "columns" and not options.no_header:
        stop = down.position + 1 if down else len(sheet.head)
        across = _band_row(sheet, stop)
    if down and across:
        return _settle(sheet, across, down)
    if across:
        return across
    if down and not _is_lab_sheet(sheet, down):
        return down
    prefix = "" if options.band_prefix is None else f" that start with {options.band_prefix!r}"
    raise NoSpectraError(
        f"{sheet.path}: found no header or first column of band names{prefix}, "
        "such as 350, X350, 350 nm or Band1, in order; for spectra without them, say --layout rows "
        "or --layout columns, and give any --wavelengths"
    )


def _band_row(sheet: Sheet, stop: int) -> BandRow | None:
    def bands_in(position: int) -> Bands | None:
        row = sheet.head[position]
        bands = find_bands(row.cells, sheet.notation, sheet.place(row), sheet.options.band_prefix)
        return bands if bands and not _is_data(sheet, position, bands) else None

    for position in range(stop):
        if not (bands := bands_in(position)):
            continue
        # A row of band numbers may stand above the row of their wavelengths.
        below = None if bands.has_wavelengths or position + 1 == stop else bands_in(position + 1)
        if below and np.array_equal(below.positions, bands.positions):
            corner, numbers = sheet.head[position + 1].cell(0), below.wavelengths
            is_no_sample = numbers.min() > 150 or corner in ("", sheet.head[position].cell(0))
            if AXIS_NAME.fullmatch(corner) or (is_even(numbers) and is_no_sample):
                return BandRow(position + 1, below)
        return BandRow(position, bands)
    return None


def _is_data(sheet: Sheet, position: int, bands: Bands) -> bool:
    """Say whether some rising numbers are only values, under a header of another kind or none."""
    n_bands = len(bands.positions)
    if bands.has_wavelengths and not bands.prefix and bands.wavelengths.max() < 100:
        # Micrometres, unless the rows beside them look the same.
        beside = sheet.block(sheet.head[max(position - 1, 0) : position + 2], bands.positions)
        for ratios in beside / bands.wavelengths:
            low, high = ratios.min(), ratios.max()
            if (ratios != 1).any() and low > 0.5 and high < min(2, 1.3 * low):
                return True
    has_id_title = id_rank(sheet.head[position].cell(0)) is not None
    if bands.prefix or n_bands >= _SURELY_A_HEADER or has_id_title:
        return False
    return any(sum(map(bool, row.trimmed())) >= n_bands for row in sheet.head[:position])


def _band_column(sheet: Sheet) -> BandColumn | None:
    last = len(sheet.head[-1].trimmed()) - 1 if sheet.head else 0
    columns = sorted({*range(_MOST_LEADING_COLUMNS), last})
    candidates = filter(None, (_axis_in(sheet, column) for column in columns))
    return min(
        candidates, key=lambda its: (not its.has_wavelengths, not its.title, its), default=None
    )


def _axis_in(sheet: Sheet, column: int) -> BandColumn | None:
    """Return the column if it could name the bands."""
    names = ["" if row.is_remark() else row.cell(column) for row in sheet.head]
    start = next((n for n, name in enumerate(names) if is_band_name(name, sheet.notation)), None)
    if start is None:
        return None
    title = next((name for name in reversed(names[:start]) if AXIS_NAME.fullmatch(name)), "")
    # An untitled axis is the first column that holds anything.
    if not title and any(row.cell(left) for row in sheet.head[start:] for left in range(column)):
        return None
    bands = find_bands(names[start:], sheet.notation, str(sheet.path), axis=title)
    if not bands or len(bands.positions) < 0.8 * sum(map(bool, names[start:])):
        return None
    if not (bands.has_wavelengths or bands.prefix or title):
        return None
    return BandColumn(start, column, title, bands.has_wavelengths)


def _is_lab_sheet(sheet: Sheet, down: BandColumn) -> bool:
    """Say whether a column such as 201, 202, 203 is titled as ids, in a short or wordy table."""
    above = sheet.head[down.position - 1].cell(down.column) if down.position else ""
    has_words = any(sheet.number(cell) is None for cell in sheet.head[down.position].cells[1:])
    return not down.title and (sheet.is_short or has_words) and bool(_ID_TITLE.fullmatch(above))


def is_band_name(name: str, notation: Notation) -> bool:
    """Say whether a name could be a band's even on its own, as "500 nm" can and "leaf1" cannot."""
    parts = split_name(name, notation)
    if parts is None:
        return False
    prefix, _, suffix = parts
    is_axis_prefix = prefix in ("", "x", "r") or AXIS_NAME.fullmatch(prefix)
    return bool(is_axis_prefix and (not suffix or AXIS_NAME.fullmatch(suffix.lstrip("(["))))


def _settle(sheet: Sheet, across: BandRow, down: BandColumn) -> BandRow | BandColumn:
    """Choose where both axes could be bands, as when samples are numbered 1001, 1002, ..."""
    start = max(across.position + 1, down.position)
    block = sheet.block(sheet.head[start:][:50], across.bands.positions[:50])
    # A spectrum is smoother from band to band than from sample to sample.
    along_rows, along_columns = (roughness(block, axis) for axis in (1, 0))
    is_wide = sheet.is_short and len(across.bands.positions) > len(sheet.head)
    is_numbered = not across.bands.has_wavelengths and not across.bands.prefix.endswith("band")
    if down.title or (down.has_wavelengths and is_numbered):
        return across if along_rows < along_columns / 10 and (is_wide or not down.title) else down
    if across.position < down.position:
        is_count = np.median(np.diff(across.bands.wavelengths)) == 1
        return down if is_count and along_columns < along_rows / 10 else across
    if along_rows < along_columns / 2:
        return across
    if along_columns < along_rows / 2 or not is_wide:
        return down
    raise InputError(
        f"{sheet.place(sheet.head[across.position])}: both this row and the first column could be "
        "wavelengths; say --layout rows if each row is a sample, or --layout columns"
    )


def roughness(block: np.ndarray, axis: int) -> float:
    """Return the mean size of the second differences along an axis."""
    if block.ndim < 2 or block.shape[axis] < 3:
        return np.nan
    with np.errstate(all="ignore"):
        bends = np.abs(np.diff(block, n=2, axis=axis))
    bends = bends[np.isfinite(bends)]
    return float(bends.mean()) if bends.size else np.nan
