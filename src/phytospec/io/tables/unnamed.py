"""Tables whose bands have no names: a block of numbers, with or without a header."""

import re
from collections import Counter
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from phytospec.errors import InputError
from phytospec.io.metadata import text_table
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.tables.bands import MIN_BANDS, Bands
from phytospec.io.tables.sheet import Row, Sheet


def parse_unnamed(sheet: Sheet) -> Parsed:
    """Read every column of numbers as values, but for `meta_columns`, and the rest as metadata."""
    options = sheet.options
    width = max((len(row.trimmed()) for row in sheet.head), default=0)

    def is_in_table(row: Row) -> bool:
        return not (row.is_remark() if width > 1 else row.cell(0).startswith("#"))

    head = [row for row in sheet.head if is_in_table(row)]
    head = list(dropwhile(lambda row: 2 * len(row.cells) < width, head))  # a preamble
    body = head[1:] or head
    columns = [
        n for n in range(width) if _is_numbers([row.cell(n) for row in body], sheet.notation)
    ]
    if not columns:
        raise NoSpectraError(f"{sheet.path}: has no column of numbers")
    # A band that is empty throughout still has its place.
    columns += [n for n in range(columns[0], columns[-1]) if not any(row.cell(n) for row in head)]
    columns.sort()
    firsts = [sheet.number(head[0].cell(column)) for column in columns]
    # pandas heads the columns that have no names with 0, 1, 2, ...
    is_count = any(firsts == list(range(n, n + len(firsts))) for n in (0, 1))
    is_count &= head[0].cell(columns[0]).isdigit()
    has_header = not options.no_header and (None in firsts or is_count)
    titles = [head[0].cell(n) if has_header else "" for n in range(width)]
    if has_header and not titles[0] and any(titles):
        columns = [column for column in columns if column]
    names = [title or f"column_{n + 1}" for n, title in enumerate(titles)]

    # Names such as spec_1, spec_2, ... set the bands apart from a few traits.
    stems = Counter(re.sub(r"\d+", "", titles[column]) for column in columns).most_common(1)
    if options.layout != "columns" and stems and stems[0][1] >= max(20, 0.8 * len(columns)):
        columns = [n for n in columns if re.sub(r"\d+", "", titles[n]) == stems[0][0]]
    if strays := [n for n in options.meta_columns if not 1 <= abs(n) <= width]:
        raise InputError(f"{sheet.path}: has {width:,} columns, so no column {strays[0]}")
    # New samples may come without the lab values that stood beside the earlier ones.
    if len(columns) != options.precedent.get("n_bands"):
        columns = sorted(set(columns) - {(n - (n > 0)) % width for n in options.meta_columns})
    others = sorted(set(range(width)) - set(columns))
    too_few = NoSpectraError(f"{sheet.path}: has fewer than {MIN_BANDS} values a sample")
    if not columns:
        raise too_few
    rows = filter(is_in_table, sheet.rows_from(sheet.head.index(head[0]) + has_header))
    values, table = sheet.read(rows, columns, names, others)
    layout = options.layout or _likely_layout(values.shape, options)
    if layout == "columns":
        values = np.ascontiguousarray(values.T)
        table = text_table(["id"], [[titles[n] if has_header else names[n]] for n in columns])
    n_spectra, n_bands = values.shape
    if not n_spectra or n_bands < MIN_BANDS:
        raise too_few
    is_alone = n_spectra == 1 and (layout == "columns" or not others)
    parsed = sheet.parsed("no band names", values, Bands.numbered(n_bands), table)
    reading = {
        "layout": layout,
        "no_header": options.no_header,
        "meta_columns": [int(n) for n in options.meta_columns],
        "n_bands": n_bands if layout == "rows" and options.meta_columns else None,
    }
    parsed = replace(parsed, reading={key: value for key, value in reading.items() if value})
    return replace(parsed, meta=None, notes=[]) if is_alone else parsed


def _is_numbers(cells: list[str], notation: Notation) -> bool:
    """Say whether most cells are numbers. A word among them is then an error, not a label."""
    n_words = sum(notation.number(cell) is None for cell in cells[:20])
    return any(cells) and n_words < min(len(cells), 20) / 2


def _likely_layout(shape: tuple[int, ...], options: ReadOptions) -> str:
    """A sample a row, unless there is one column or the wavelengths fit only the rows."""
    listed = np.size(options.wavelengths)  # type: ignore[arg-type]
    return "columns" if shape[1] == 1 or (shape[0] == listed != shape[1] and listed > 2) else "rows"
