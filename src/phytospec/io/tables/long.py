"""Long tables: a row for each sample and wavelength."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.metadata import is_id_title, plain_text, text_table
from phytospec.io.numerals import Notation
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import AXIS_NAME, find_bands
from phytospec.io.tables.one_sample import has_signals
from phytospec.io.tables.sheet import SUMMARY, Sheet
from phytospec.io.wording import named

_MOST_COLUMNS = 50


class LongHeader(NamedTuple):
    """The header's position in the sheet's head, and its three necessary columns."""

    position: int
    id: int
    axis: int
    value: int


def find_long_header(sheet: Sheet, id_column: str | None) -> LongHeader | None:
    """Find a header that names an id, a wavelength and a value."""

    def is_id(name: str) -> bool:
        return name == id_column if id_column else is_id_title(name)

    def is_value(name: str) -> bool:
        return name.lower() == "value" or bool(quantity_named([name], short_forms=True))

    for position, row in enumerate(sheet.head[:-1][:20]):
        titles = row.trimmed() if len(row.cells) <= _MOST_COLUMNS else []
        roles = (is_id, AXIS_NAME.fullmatch, is_value)
        found = [next((n for n, name in enumerate(titles) if fits(name)), -1) for fits in roles]
        if -1 in found or len(set(found)) < len(found):
            continue
        header, below = LongHeader(position, *found), sheet.head[position + 1 :]
        # A column called "Sample" may also be the sample's signal, beside its reference's.
        axis = [its.cell(header.axis) for its in below]
        ids = [
            its.cell(header.id) for its in below if sheet.number(its.cell(header.axis)) is not None
        ]
        # Dark pixels repeat a signal too, but never a wavelength.
        could_repeat = len(set(axis)) < len(axis) or not has_signals(titles)
        repeats = could_repeat and len(set(ids)) <= len(ids) / 2
        if ids and (repeats or any(sheet.number(name) is None for name in ids)):
            return header
    return None


def parse_long(sheet: Sheet, header: LongHeader) -> Parsed:
    """Spread the values into spectra. Columns that are constant within each id are metadata."""
    names = [cell.strip() for cell in sheet.head[header.position].cells]
    rows = [row for row in sheet.rows_from(header.position + 1) if not row.is_remark()]
    is_units = np.isnan(sheet.block(rows[:1], [header.axis, header.value])).all()
    rows = rows[int(is_units) : -1 if SUMMARY.fullmatch(rows[-1].cell(0)) else None]
    axis, values = sheet.read(iter(rows), [header.axis, header.value], names)[0].T
    if (is_absent := ~np.isfinite(axis)).any():
        raise InputError(f"{sheet.place(rows[is_absent.argmax()])}: the wavelength is missing")
    spelled = pd.Series([row.cell(header.id) for row in rows], dtype=object)
    sample, ids = pd.factorize(spelled.map({name: plain_text(name) for name in set(spelled)}))
    numbers, band = np.unique(axis, return_inverse=True)
    if (is_repeat := pd.Series(sample * len(numbers) + band).duplicated()).any():
        row = rows[is_repeat.idxmax()]
        raise InputError(
            f"{sheet.place(row)}: {row.cell(header.id)!r} has a second value at "
            f"{row.cell(header.axis)}; name the column that tells spectra apart with --id-column"
        )
    texts = [f"{number:.10g}" for number in numbers]
    bands = find_bands(texts, Notation(), str(sheet.path), axis=names[header.axis])
    if bands is None or len(bands.positions) < len(numbers):
        raise InputError(f"{sheet.path}: the column {names[header.axis]!r} is no wavelength axis")
    check_shape(sheet.path, len(ids), len(numbers))
    spectra = np.full((len(ids), len(numbers)), np.nan)
    spectra[sample, band] = values

    firsts = [rows[n] for n in np.unique(sample, return_index=True)[1]]
    others = [n for n in range(len(names)) if n not in (header.axis, header.value)]
    pairs = [(row, firsts[its]) for row, its in zip(rows, sample, strict=True)]
    kept = [n for n in others if n == header.id or all(a.cell(n) == b.cell(n) for a, b in pairs)]
    if unread := named(names[n] for n in others if names[n] and n not in kept):
        sheet.notes.append(f"Not read, since they vary within a spectrum: {unread}.")
    table = text_table([names[n] for n in kept], [[row.cell(n) for n in kept] for row in firsts])
    bands = bands._replace(prefix=names[header.value])
    return sheet.parsed("a row a value", spectra, bands, table, names[header.id])
