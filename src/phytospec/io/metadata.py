"""A table's other columns: their names, their types, and which of them holds the ids."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.errors import InputError, suggestion
from phytospec.io.numerals import DOUBTFUL, NO_DATA_VALUES, NOT_AVAILABLE, Notation
from phytospec.io.tables.bands import AXIS_NAME
from phytospec.io.wording import counted, named

ROWS_NUMBERED = "No column names the samples, so they are called row1, row2, ..."
# In order of preference, without case, spaces or punctuation.
_ID_NAMES = """
    id sampleid spectrumid spectraid samplename sample sampleno samplenumber spectrum spectra
    spectranames filename file name 样品编号 样本编号 编号
""".split()  # noqa: SIM905
_FILE_SUFFIX = re.compile(
    r"(?:\.(?:asd|sig|sed|sli|txt|csv[2y]?|tsv|dat|asc|prn|xlsx?|parquet|ref|rad|spc|jdx|dx|jaz|dpt|t[tra]t))+$",
    re.IGNORECASE,
)
GENOTYPE = re.compile(r"(?:(.)\1)+", re.IGNORECASE)
# Leading zeros and very long numbers are codes, which a number type would change.
_CODE = re.compile(r"0\d+|\d{16,}")
_CODE_TITLE = re.compile(
    r"(?:sub)?(?:plot|block|line|genotype|accession|batch|lot|.*code)[\W_]*(?:no\.?|nr\.?|number)?",
    re.IGNORECASE,
)
# In plots 1.1 to 1.20, the part after the point is a count even if some are missing.
_SMALL_COUNT = 20
_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")


def stem(name: str) -> str:
    """Drop the endings that name a file's format. One such as `.001` is part of the name."""
    return _FILE_SUFFIX.sub("", name) or name


def id_rank(name: str) -> int | None:
    """Say how surely a column's name means "id": 0 is surest, and None is not at all."""
    plain = re.sub(r"[\W_]", "", name.casefold())
    return _ID_NAMES.index(plain) if plain in _ID_NAMES else None


def ends_in_id(name: str) -> bool:
    """Say whether a column is called something like "leaf_id" or "PlotID"."""
    return bool(re.search(r"(?i:(?:\b|_)id$)|[a-z]ID$", name))


def is_id_title(name: str) -> bool:
    """Say whether a column is called as ids are, in either way."""
    return id_rank(name) is not None or ends_in_id(name)


def find_name(name: str, known: Iterable[str]) -> str | None:
    """Return `name` as it is spelt in `known`, in any letter case if that leaves no doubt."""
    alike = [other for other in known if str(other).strip().casefold() == name.strip().casefold()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def choose_name(kind: str, name: str, known: Iterable[str], place: object = "") -> str:
    """Return the column, sheet or other `kind` of thing that `name` means, or stop with a hint."""
    if found := find_name(name, known := list(known)):
        return found
    hint = suggestion(name, known) or f"; there are {named(known) or 'none'}"
    raise InputError(f"{place}: there is no {kind} {name!r}{hint}".removeprefix(": "))


def row_ids(n_rows: int) -> pd.Series:
    """Return the ids of spectra that have no names."""
    return pd.Series([f"row{n + 1}" for n in range(n_rows)], dtype="str", name="id")


def text_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Make a table of text with distinct column names, without its unnamed empty columns."""
    columns: dict[str, list[str]] = {}
    for position, name in enumerate(names):
        cells = [plain_text(row[position]) for row in rows]
        if name or any(cells):
            title = plain_text(" ".join(name.split())) or f"column {position + 1}"
            columns[unused_name(title, columns)] = cells
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), dtype="str")


def plain_text(text: str) -> str:
    """Undo what only differs by how a file was saved: accents, hard spaces, formula guards."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    return _ESCAPED_FORMULA.sub("", text.strip("\0"))


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Return `name`, or if that is taken `name_2`, `name_3`, ..."""
    taken = set(taken)
    options = (name if n == 1 else f"{name}_{n}" for n in range(1, len(taken) + 2))
    return next(option for option in options if option not in taken)


def with_ids(
    table: pd.DataFrame, id_column: str | None, path: Path, notes: list[str]
) -> pd.DataFrame:
    """Put a column `id` of text first: the one asked for, the likeliest, or row numbers."""
    source = choose_name("column", id_column, table, path) if id_column else _likely_ids(table)
    # pandas and R number the rows in a column without a name. From 0, these are nobody's ids.
    if not id_column and source == "column 1":
        rest, firsts = table.drop(columns=source), table[source].tolist()
        counts = [str(n) for n in range(len(table) + 1)]
        if firsts == counts[:-1] or (firsts == counts[1:] and _likely_ids(rest)):
            table, source = rest, _likely_ids(rest)
    if source is None:
        notes.append(ROWS_NUMBERED)
        ids = row_ids(len(table))
    else:
        ids = table[source].astype("str").fillna("")
        if (is_blank := ids == "").any():
            ids = ids.mask(is_blank, row_ids(len(table)))
            notes.append(f"{counted(is_blank.sum(), 'row')} without an id: {named(ids[is_blank])}.")
        if source.casefold() in ("id", "column 1"):
            table = table.drop(columns=source)
        elif not id_column:
            notes.append(f"Ids are from the column {source!r}.")
    table = table.rename(columns={"id": unused_name("id", table)})
    return pd.concat([ids.rename("id"), table], axis=1)


def _likely_ids(table: pd.DataFrame) -> str | None:
    ranks = {name: rank for name in table if (rank := id_rank(name)) is not None}
    for name in sorted(ranks, key=ranks.__getitem__):
        # A mere "name" that repeats is more likely a species than a sample.
        if ranks[name] < _ID_NAMES.index("filename") or table[name].is_unique:
            return name
    if not len(table.columns):
        return None
    name, first = table.columns[0], table.iloc[:, 0].astype("str")
    is_corner = name == "column 1" or AXIS_NAME.fullmatch(name)
    is_words = len(first) > 1 and first.str.contains(r"[^\W\deE]|^0\d+$").all()
    return name if ends_in_id(name) or (first.is_unique and (is_corner or is_words)) else None


def typed(table: pd.DataFrame, notation: Notation, path: Path, notes: list[str]) -> pd.DataFrame:
    """Turn the columns that hold only numbers into numbers. Ids and codes stay text."""
    columns = {
        name: table[name] if name == "id" else _typed_column(table[name], notation, path, notes)
        for name in table
    }
    return pd.DataFrame(columns, index=table.index)


def _are_codes(title: str, cells: set[str]) -> bool:
    """Say whether cells that read as numbers are names, such as plot 1.10 or line 1E2."""
    if any(map(_CODE.fullmatch, cells)):
        return True
    if is_id_title(title) or _CODE_TITLE.fullmatch(title):
        return any(
            re.search(r"[.,]\d*[1-9]0+$|\d[eE]\d", c) or DOUBTFUL.fullmatch(c) for c in cells
        )
    if all(re.fullmatch(r"\d+(?:E\d+)?", cell) for cell in cells):
        return any("E" in cell for cell in cells)
    if not all(re.fullmatch(r"\d+\.[1-9]\d{0,2}", cell) for cell in cells):
        return False
    counts = {int(cell.partition(".")[2]) for cell in cells}
    is_counting = max(counts) <= max(_SMALL_COUNT, len(counts))
    return is_counting and min(counts) < 10 and any(count % 10 == 0 for count in counts)


def _typed_column(column: pd.Series, notation: Notation, path: Path, notes: list[str]) -> pd.Series:
    cells, title = column.tolist(), str(column.name)
    numbers = {cell: notation.number(cell) for cell in dict.fromkeys(cells)}
    words = [cell for cell in cells if numbers[cell] is None]
    is_number = np.isfinite(np.array([numbers[cell] for cell in cells], dtype=np.float64))
    if words or not is_number.any() or _are_codes(title, set(column[is_number].tolist())):
        if 0 < len(words) <= is_number.sum() / 2:
            notes.append(
                f"The column {title!r} is read as text, because among its numbers "
                f"stands {named(map(repr, words))}."
            )
        column = column.mask(column.isin(NOT_AVAILABLE))
        return column if id_rank(title) is not None else spelt_alike(column, notes)
    values = notation.column(cells, f"{path}, column {title!r}")
    if (is_code := np.isin(values, NO_DATA_VALUES)).any():
        notes.append(
            f"In the column {column.name!r}, {values[is_code][0]:g} is taken to mean missing "
            f"({counted(is_code.sum(), 'row')})."
        )
        values[is_code] = np.nan
    typed_column = pd.Series(values, index=column.index)
    known = values[~np.isnan(values)]
    is_whole = np.abs(known).max(initial=0) < 1e15 and (known % 1 == 0).all()
    if not is_whole or column.str.contains(r"\d[.,]0+$").any():
        return typed_column
    return typed_column.astype("int64" if len(known) == len(values) else "Int64")


def spelt_alike(column: pd.Series, notes: list[str]) -> pd.Series:
    """Give "Healthy" and "healthy." their commonest spelling, so that they are one class.

    Letter case has meaning in short codes and in genotypes such as AaBb, which stay as they are.
    """
    commonest: dict[str, str] = {}
    changes = {}
    counts = column.value_counts().to_dict()
    for text in sorted(
        counts, key=lambda text: (-counts[text], len(text.encode()), text.isupper(), text)
    ):
        key = " ".join(unicodedata.normalize("NFKC", text).casefold().removesuffix(".").split())
        is_word = re.search(r"[^\W\d_]{3}", key) and not GENOTYPE.fullmatch(key)
        if is_word and commonest.setdefault(key, text) != text:
            changes[text] = commonest[key]
    if changes:
        pairs = named(f"{odd!r} as {usual!r}" for odd, usual in changes.items())
        notes.append(f"The column {column.name!r} has spellings that are read alike: {pairs}.")
    return column.replace(changes)
