"""Which sheet and column of a lab file name the samples. Where two could, none is chosen."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from phytospec.errors import InputError
from phytospec.io.metadata import choose_name, find_name, is_id_title, stem
from phytospec.io.numerals import Notation
from phytospec.io.wording import named

_MOST_COLUMNS = 100
_NEARLY_ALL = 0.8
_COUNTER_TITLE = re.compile(r"column 1|no\.?|nr\.?|n|#|s/?n|row|index|序号", re.IGNORECASE)


class LabTable(NamedTuple):
    """One sheet of a lab file, as text."""

    name: str
    cells: pd.DataFrame
    notation: Notation


class Match(NamedTuple):
    """A sheet with the column that names its rows, and both sides' names spelt alike."""

    table: LabTable
    column: str
    sheet_keys: pd.Series
    spectra_keys: pd.Series
    is_exact: bool
    n_matched: int

    @property
    def rows(self) -> pd.Series:
        """The first row of the sheet for each spectrum, or NaN."""
        keys = self.sheet_keys[self.sheet_keys != ""].drop_duplicates()
        return self.spectra_keys.map(pd.Series(keys.index, index=keys)).astype(float)


def _loosely(name: str) -> str:
    return " ".join(stem(unicodedata.normalize("NFKC", name).replace("\\", "/")).casefold().split())


def _without_folders(name: str) -> str:
    return _loosely(name).rpartition("/")[2]


def loosest(name: str) -> str:
    """Spreadsheets turn 007 into 7, and some programs turn 7 into 7.0."""
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", _without_folders(name))


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, _loosely, _without_folders, loosest)
_SpeltNames = list[tuple[Callable[[str], str], pd.Series]]


def sample_names(meta: pd.DataFrame) -> list[pd.Series]:
    """Return the columns by which a lab sheet may call the spectra."""
    return [_text(meta[column]) for column in ("id", "file") if column in meta]


def best_match(
    meta: pd.DataFrame, tables: list[LabTable], id_column: str | None, path: Path
) -> Match:
    """Find the one sheet and column that fit the spectra, or stop and name the option."""
    if id_column:
        tables = [table for table in tables if find_name(id_column, table.cells)] or tables[:1]
    tables = [table for table in tables if table.cells.shape[1] > 1] or tables
    by_sheet = [_ranked_columns(meta, table, id_column, path) for table in tables]
    (best, *others), *other_sheets = sorted(by_sheet, key=lambda found: -found[0].n_matched)
    if not best.n_matched:
        shared = [name for name in best.table.cells if name in meta and name != "id"]
        is_unnamed = shared and meta["id"].iloc[0] == "row1"
        fix = (
            f"--id-column {shared[0]!r}"
            if is_unnamed
            else "--labels-id, or a --pattern such as '{id}_*'"
        )
        held = named(best.table.cells[best.column][:3]) or "nothing"
        raise InputError(
            f"{path}: no id matches; the spectra are called {named(meta['id'][:3])} but the column "
            f"{best.column!r} holds {held}; try {fix}"
        )
    for other, *_ in other_sheets:
        if 2 * other.n_matched >= best.n_matched and not other.table.cells.equals(best.table.cells):
            raise InputError(
                f"{path}: the sheets {_both(best.table.name, other.table.name, best, other)}; "
                "choose with --labels-sheet"
            )
    if _is_namesake(best.column, meta):
        return best
    _check_shared_columns(best, meta, bool(id_column), path)
    for other in others:
        if _is_rival(other, best):
            raise InputError(
                f"{path}: the columns {_both(best.column, other.column, best, other)}, but with "
                "different rows; choose with --labels-id"
            )
    return best


def _ranked_columns(
    meta: pd.DataFrame, table: LabTable, id_column: str | None, path: Path
) -> list[Match]:
    """Match each column that could name the samples; the likeliest comes first."""
    cells, names = table.cells, _spelt_names(meta)
    if id_column:
        return [_match(table, choose_name("column", id_column, cells, path), names)]
    columns = list(cells.columns[:_MOST_COLUMNS])
    wordy = [name for name in columns if cells[name].str.contains(r"[^\d.,\s-]").any()]
    namesakes = [name for name in cells if _is_namesake(name, meta)]
    # A running number matches any samples that are numbered, so it must be all there is.
    counters = [
        name
        for name in columns
        if name not in namesakes
        and _is_running(cells[name])
        and (
            namesakes
            or (name == "column 1" and cells[name].iloc[0] == "0" and len(columns) > 2)
            or (_COUNTER_TITLE.fullmatch(name) and any(cells[n].is_unique for n in wordy))
        )
    ]
    columns = [name for name in columns if name not in counters]
    titled = [name for name in cells if is_id_title(name) and name not in counters]
    likely = dict.fromkeys([*namesakes, *(titled or columns[:1]), *wordy])
    matches = sorted((_match(table, name, names) for name in likely), key=lambda m: -m.n_matched)
    distinct = (name for name in columns if _is_distinct(cells[name]))
    whole = [name for name in distinct if cells[name].str.fullmatch(r"\d*").all()]
    return matches + [_match(table, name, names) for name in whole if name not in likely]


def _spelt_names(meta: pd.DataFrame) -> _SpeltNames:
    """Spell the spectra's names in each way under which no two samples become one."""
    spelt = ((way, own, own.map(way)) for way in _SPELLINGS for own in sample_names(meta))
    return [(way, keys) for way, own, keys in spelt if keys.nunique() == own.nunique()]


def _match(table: LabTable, column: str, names: _SpeltNames) -> Match:
    cells, matches = table.cells[column], []
    for spelling, keys in names:
        spelt = {cell: spelling(cell) for cell in cells.unique()}
        known = set(spelt.values()) - {""}
        n_matched = sum(key in known for key in keys.tolist())
        matches.append(Match(table, column, cells.map(spelt), keys, spelling is str, n_matched))
        if n_matched == len(keys):
            break
    return max(matches, key=lambda match: match.n_matched)


def _is_rival(other: Match, best: Match) -> bool:
    """Say whether another column could as well name the samples, and joins them differently."""
    if not (other.rows - best.rows).abs().gt(0).any():
        return False
    share = other.n_matched / best.n_matched
    is_running = _is_running(best.sheet_keys)
    if is_id_title(other.column) or not other.sheet_keys.str.fullmatch(r"\d*").all():
        is_numbered = is_id_title(other.column) and (share >= 0.5 or is_running)
        return share >= 1 or (is_numbered and _is_distinct(other.sheet_keys))
    is_weak = is_running or not is_id_title(best.column)
    return is_weak and share >= _NEARLY_ALL


def _check_shared_columns(best: Match, meta: pd.DataFrame, is_chosen: bool, path: Path) -> None:
    """Stop if ids are mere numbers, and a column that both tables have pairs the rows otherwise."""
    cells, rows = best.table.cells, best.rows.dropna().astype(int)
    if not best.sheet_keys[rows].map(loosest).str.isdigit().all():
        return
    for column in [best.column] if is_chosen else cells:
        own = find_name(column, meta.columns.drop(["id", "file"], errors="ignore"))
        if own and (column == best.column or _is_distinct(cells[column])):
            ours, theirs = _text(meta[own]).map(loosest), cells[column].map(loosest)
            agreeing = ours[rows.index].to_numpy() == theirs[rows].to_numpy()
            if ours.isin(theirs).mean() >= 0.5 > agreeing.mean():
                raise InputError(
                    f"{path}: its column {best.column!r} matches the ids, but the spectra's own "
                    f"{own!r} pairs the rows differently; say --id-column {own!r} to join by that"
                )


def _is_namesake(column: str, meta: pd.DataFrame) -> bool:
    """Say whether the spectra's ids come from a column of this name. "id" says too little."""
    own = find_name(column, meta.columns.drop("id"))
    return own is not None and _text(meta[own]).map(loosest).equals(_text(meta["id"]).map(loosest))


def _is_running(cells: pd.Series) -> bool:
    """Say whether a column counts the rows, from 0 or 1. A closing "Total" does not matter."""
    numbers = [cell for cell in cells.tolist() if cell.isdigit()]
    counts = [str(n) for n in range(len(numbers) + 1)]
    return len(numbers) > max(2, len(cells) / 2) and numbers in (counts[:-1], counts[1:])


def _is_distinct(cells: pd.Series) -> bool:
    return cells[cells != ""].nunique() >= _NEARLY_ALL * len(cells)


def _text(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("")


def _both(name: str, other_name: str, best: Match, other: Match) -> str:
    return f"{name!r} and {other_name!r} match {best.n_matched:,} and {other.n_matched:,} spectra"
