"""Long tables: a row for each sample and wavelength."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.metadata import ends_in_id, id_rank, text_table
from phytospec.io.numerals import Notation
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import AXIS_NAME, find_bands
from phytospec.io.tables.cells import Row, Sheet
from phytospec.io.tables.parts import SUMMARY, read_numbers, with_metadata
from phytospec.io.tables.signals import has_signals
from phytospec.io.wording import named

_MOST_COLUMNS = 50


class LongHeader(NamedTuple):
    """The header's position in the sheet's head, and its three necessary columns."""

    position: int
    id: int
    axis: int
    value: int


def find_long_header(sheet: Sheet, notation: Notation, id_column: str | None) -> LongHeader | None:
    """Find a header that names an id, a wavelength and a value."""
    for position, row in enumerate(sheet.head[:-1][:20]):
        if len(row.cells) > _MOST_COLUMNS:
            continue
        roles = (
            lambda name: (
                name == id_column if id_column else id_rank(name) is not None or ends_in_id(name)
            ),
            AXIS_NAME.fullmatch,
            lambda name: name.lower() == "value" or quantity_named([name], short_forms=True),
        )
        found = [
            next((n for n, name in enumerate(row.trimmed()) if fits(name)), -1) for fits in roles
        ]
        if -1 in found or len(set(found)) < len(found):
            continue
        # A column called "Sample" may also be the sample's signal, beside its reference's.
        ids = [
            later.cell(found[0])
            for later in sheet.head[position + 1 :]
            if _has_band(later, found[1], notation)
        ]
        # Dark pixels repeat a signal too, but never a wavelength.
        axis = [later.cell(found[1]) for later in sheet.head[position + 1 :]]
        repeats = len(set(ids)) <= len(ids) / 2 and (
            len(set(axis)) < len(axis) or not has_signals(row.trimmed())
        )
        if ids and (repeats or any(notation.number(name) is None for name in ids)):
            return LongHeader(position, *found)
    return None


def _has_band(row: Row, column: int, notation: Notation) -> bool:
    return notation.number(row.cell(column)) is not None


def parse_long(sheet: Sheet, header: LongHeader, notation: Notation) -> Parsed:
    """Spread the values into spectra. Columns that are constant within each id are metadata."""
    names = [cell.strip() for cell in sheet.head[header.position].cells]
    rows = [row for row in sheet.rows_from(header.position + 1) if not row.is_remark()]
    leading = [notation.number(rows[0].cell(n)) for n in (header.axis, header.value)]
    is_units = np.isnan(np.array(leading, dtype=float)).all()
    rows = rows[int(is_units) : -1 if SUMMARY.fullmatch(rows[-1].cell(0)) else None]
    axis, values = read_numbers(sheet, iter(rows), [header.axis, header.value], names, notation).T
    if (is_absent := ~np.isfinite(axis)).any():
        raise InputError(f"{sheet.place(rows[is_absent.argmax()])}: the wavelength is missing")
    sample, ids = pd.factorize(np.array([row.cell(header.id) for row in rows], dtype=object))
    numbers, band = np.unique(axis, return_inverse=True)
    if (is_repeat := pd.Series(sample * len(numbers) + band).duplicated()).any():
        row = rows[is_repeat.idxmax()]
        raise InputError(
            f"{sheet.place(row)}: {row.cell(header.id)!r} has a second value at "
            f"{row.cell(header.axis)}; name the column that tells spectra apart with --id-column"
        )
    bands = find_bands(
        [f"{number:.10g}" for number in numbers],
        Notation(),
        str(sheet.path),
        axis=names[header.axis],
    )
    if bands is None or len(bands.positions) < len(numbers):
        raise InputError(f"{sheet.path}: the column {names[header.axis]!r} is no wavelength axis")
    check_shape(sheet.path, len(ids), len(numbers))
    spectra = np.full((len(ids), len(numbers)), np.nan)
    spectra[sample, band] = values

    firsts = [rows[n] for n in np.unique(sample, return_index=True)[1]]
    others = [n for n in range(len(names)) if n not in (header.axis, header.value)]
    varying = [
        n
        for n in others
        if any(row.cell(n) != firsts[s].cell(n) for row, s in zip(rows, sample, strict=True))
    ]
    kept = [n for n in others if n not in varying]
    unread = named(filter(None, (names[n] for n in varying)))
    notes = [f"Not read, since they vary within a spectrum: {unread}."] if unread else []
    table = text_table([names[n] for n in kept], [[row.cell(n) for n in kept] for row in firsts])
    bands = bands._replace(prefix=names[header.value])
    return with_metadata(
        sheet, "a row a value", spectra, bands, table, notation, names[header.id], notes
    )
