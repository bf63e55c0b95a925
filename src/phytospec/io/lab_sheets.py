"""Join a lab sheet to spectra, by sample id or file name."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from phytospec.errors import InputError
from phytospec.io.lab_ids import LabTable, best_match, loosest, sample_names
from phytospec.io.limits import check_shape
from phytospec.io.metadata import id_rank, text_table, typed, unused_name
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError
from phytospec.io.tables.cells import read_sheets
from phytospec.io.tables.layout import find_layout
from phytospec.io.tables.long import find_long_header
from phytospec.io.tables.sheet import Sheet
from phytospec.io.wording import counted, named, spectra_count
from phytospec.spectra import Spectra

_MOST_COLUMNS_NOTED = 10


def join_labels(spectra: Spectra, path: Path, options: ReadOptions) -> Spectra:
    """Add the columns of a lab sheet to the metadata.

    Every spectrum is kept; one without a row gets missing values. The notes count and name what
    did not match. An id whose rows disagree is an error, and so are two columns or two sheets
    that both fit.
    """
    tables = _read_tables(spectra.meta, path, options)
    match = best_match(spectra.meta, tables, options.labels_id, path)
    table, keys, ids = match.table.cells, match.sheet_keys, spectra.meta["id"]
    source = f"{path.name}, sheet {match.table.name!r}," if len(tables) > 1 else path.name
    notes = [
        f"{source} is joined by its column {match.column!r}"
        + ("" if match.is_exact else ", ignoring letter case, file endings and leading zeros")
        + f": {match.n_matched:,} of {spectra_count(len(ids))} matched."
    ]
    if not (has_row := match.spectra_keys.isin(keys)).all():
        notes.append(
            f"{spectra_count((~has_row).sum())} without a row in {path.name}: "
            f"{named(ids[~has_row])}."
        )
    if not (is_used := keys.isin(match.spectra_keys)).all():
        unused = table.loc[~is_used, match.column].replace("", "(no id)")
        notes.append(
            f"{counted(len(unused), 'row')} of {path.name} without a spectrum: {named(unused)}."
        )

    names = table.loc[is_used, match.column]
    labels = typed(table[is_used].drop(columns=match.column), match.table.notation, path, notes)
    for name in labels.columns[labels.isna().any() & labels.notna().any()][:_MOST_COLUMNS_NOTED]:
        empty = names[labels[name].isna()]
        notes.append(
            f"The column {name!r} is empty for {counted(len(empty), 'sample')}: {named(empty)}."
        )
    labels = _one_row_an_id(labels, keys[is_used], names, path, notes)
    if not has_row.all():
        labels = labels.astype(dict.fromkeys(labels.select_dtypes("int64"), "Int64"))
    labels = labels.reindex(match.spectra_keys).reset_index(drop=True)
    return replace(spectra, meta=_merged(spectra.meta, labels, path, notes)).noting(*notes)


def _read_tables(meta: pd.DataFrame, path: Path, options: ReadOptions) -> list[LabTable]:
    known = {loosest(name) for column in sample_names(meta) for name in column} - {""}
    # What is said about the table of spectra does not hold for this one.
    own = replace(options, layout=None, no_header=False, band_prefix=None)
    sheets = [sheet for sheet in read_sheets(path, own, options.labels_sheet) if sheet.head]
    if not sheets:
        raise InputError(f"{path}: the file is empty")
    # A workbook may also hold the spectra, whose sheet matches every id and adds nothing.
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if not _holds_spectra(sheet)] or sheets
    return [_read_table(sheet, known) for sheet in sheets]


def _holds_spectra(sheet: Sheet) -> bool:
    sheet.notation_of(sheet.head)  # a doubtful decimal mark stops the read, whatever the sheet is
    try:
        return bool(find_long_header(sheet, None) or find_layout(sheet))
    except InputError as error:
        return not isinstance(error, NoSpectraError)


def _read_table(sheet: Sheet, known: set[str]) -> LabTable:
    position = _header_position(sheet, known)
    header = sheet.head[position]
    rows = [row for row in sheet.rows_from(position + 1) if row.cells != header.cells]
    names = [cell.strip() for cell in header.cells]
    # Where commas separate the cells, a cell too many on every line may be a decimal comma.
    if sheet.has_row_names(position) and sheet.delimiter != ",":
        names = ["", *names]
    width = len(names)
    check_shape(sheet.path, len(rows), width)
    for row in rows:
        sheet.check_width(row, width)
    cells = [[row.cell(column) for column in range(width)] for row in rows]
    return LabTable(sheet.name, text_table(names, cells), sheet.notation_of(rows[:1000]))


def _header_position(sheet: Sheet, known: set[str]) -> int:
    """Choose, of the rows above the first known sample, the one that most looks like names."""
    rows = [row.trimmed()[:100] for row in sheet.head]
    is_sample = [not known.isdisjoint(map(loosest, row)) for row in rows]
    first_sample = next((n for n in range(1, len(rows)) if is_sample[n]), min(len(rows), 10))
    values = rows[min(first_sample, len(rows) - 1)][1:]
    has_numbers = any(Notation().number(cell) is not None for cell in values)

    def likeness(position: int) -> tuple[bool, int, int]:
        words = [cell for cell in rows[position] if Notation().number(cell) is None]
        is_titled = sheet.options.labels_id in words or any(id_rank(w) is not None for w in words)
        return is_titled and len(words) > 1, len(words), position if has_numbers else -position

    return max(range(first_sample), key=likeness)


def _one_row_an_id(
    labels: pd.DataFrame, keys: pd.Series, names: pd.Series, path: Path, notes: list[str]
) -> pd.DataFrame:
    is_repeat = pd.concat([keys, labels], axis=1, ignore_index=True).duplicated()
    if (conflicts := keys[~is_repeat].duplicated()).any():
        clashing = names[~is_repeat][conflicts]
        raise InputError(
            f"{path}: {counted(clashing.nunique(), 'id')} with rows that disagree: "
            f"{named(clashing)}; keep one row an id"
        )
    if is_repeat.any():
        notes.append(
            f"{counted(is_repeat.sum(), 'repeated row')} of {path.name} used once: "
            f"{named(names[is_repeat])}."
        )
    return labels[~is_repeat].set_axis(keys[~is_repeat])


def _merged(meta: pd.DataFrame, labels: pd.DataFrame, path: Path, notes: list[str]) -> pd.DataFrame:
    """Put the sheet's columns beside the others. Of two with one name, the sheet's keeps it."""
    for name in labels.columns.intersection(meta.columns):
        spare = unused_name(name, [*meta, *labels])
        if name in ("id", "file"):
            labels = labels.rename(columns={name: spare})
        elif meta[name].astype("str").equals(labels[name].astype("str")):
            meta = meta.drop(columns=name)
        else:
            meta = meta.rename(columns={name: spare})
            notes.append(
                f"The column {name!r} is from {path.name}; the spectra's own is {spare!r}."
            )
    return pd.concat([meta.reset_index(drop=True), labels], axis=1)
