"""The ways in which a table's columns and ids divide its rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

# Levels are numbered from 0 in the order of their first rows, so equal partitions are equal arrays.
Labels = NDArray[np.intp]

_PART = r"(?:\d+|[^\W\d_]+)"
_GAP = r"[\W_]*"
_FIELD = r"[^_\s/\\|-]+"
_STEMS = {
    "stem": rf"^(.*?[^\W_]){_GAP}(?<!\d(?=\d))(?<![^\W\d_](?=[^\W\d_])){_PART}{_GAP}$",
    "tail": rf"^{_FIELD}[_\s/\\|-]+(.+)$",
}
_SPECIES = re.compile(
    r"species|(?<![a-z])(?:spp?|taxon|taxa|crop)(?![a-z])|(?:common|latin|scientific)\W?_?name|物种",
    re.IGNORECASE,
)
_MOST_CUTS = 6
# Rows times combinations of columns, which bounds the time that a large table takes.
_CROSSING_BUDGET = 1_000_000
_MOST_CROSSINGS = 400


@dataclass(frozen=True, eq=False)
class Partition:
    """A division of the rows into levels. A row with a blank is a level of its own.

    Attributes
    ----------
    name : str
        That of the column, or one for a column that could hold `cells`.
    cells : tuple of Series
        What the levels are called, one part for each column that is crossed.
    numbers : ndarray of shape (n_samples,) or None
        The cells, if they are numbers. Those may be a quantity, and no names at all.
    crossed : tuple of Labels
        The partitions that this one is the crossing of, if any.
    is_column : bool
        Whether it comes from whole columns, and not from parts of names.
    """

    name: str
    labels: Labels
    cells: tuple[pd.Series, ...]
    numbers: NDArray[np.float64] | None = None
    crossed: tuple[Labels, ...] = ()
    is_column: bool = True

    @property
    def is_measure(self) -> bool:
        """Whether the cells have decimals, as another trait or a latitude does."""
        return self.numbers is not None and bool((np.modf(self.numbers)[0] > 0).any())

    @property
    def is_species(self) -> bool:
        """Whether the column's title says that its levels are kinds, and no objects."""
        return self.is_column and not self.crossed and bool(_SPECIES.search(self.name))

    @property
    def names(self) -> pd.Series:
        """Each row's level as it is first spelt; missing for a blank."""
        first, *others = (as_text(cells).astype("str") for cells in self.cells)
        names = first.str.cat(others, sep=" / ") if others else first
        return names.iloc[first_rows(self.labels)[self.labels]].reset_index(drop=True)


def as_text(column: pd.Series) -> pd.Series:
    """Spell cells as names: 3.0 as '3', and blanks as missing."""

    def spell(cell: object) -> str | None:
        whole = isinstance(cell, float) and cell.is_integer()
        return (f"{cell:.0f}" if whole else str(cell).strip()) or None

    return column.astype(object).map(spell, na_action="ignore")


def labels_of(values: Any) -> Labels:
    """Number the distinct values, and each missing one apart."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def first_rows(labels: Labels) -> Labels:
    """The first row of each level."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def is_tied(labels: Labels) -> NDArray[np.bool_]:
    """Whether each row shares its level with another."""
    return np.bincount(labels)[labels] > 1


def linked(n_rows: int, rows: Labels, partners: Labels) -> Labels:
    """The levels that arise when each of `rows` is put with its partner."""
    links = coo_array((np.ones(len(rows)), (rows, partners)), shape=(n_rows, n_rows))
    return labels_of(connected_components(links, directed=False)[1])


def joined(first: Labels, second: Labels) -> Labels:
    """The finest levels that part no level of either."""
    if first.max() + 1 == len(first):
        return second
    return linked(int(first.max()) + 1, first, first[first_rows(second)[second]])[first]


def partition_of(cells: pd.Series, name: str, is_column: bool = True) -> Partition:
    """The levels of a column. Names that differ only in case or spaces are one level."""
    if cells.dtype.kind in "iuf":
        return Partition(name, labels_of(cells), (cells,), cells.to_numpy(float, na_value=np.nan))
    codes, distinct = pd.factorize(cells)
    keys = as_text(pd.Series(distinct)).astype("str").str.normalize("NFKC").str.casefold()
    merged = np.append(pd.factorize(keys.str.replace(r"\s", "", regex=True))[0], -1)[codes]
    labels = labels_of(np.where(merged < 0, np.nan, merged))
    return Partition(name, labels, (cells,), is_column=is_column)


def simple_partitions(meta: pd.DataFrame, ids: pd.Series) -> list[Partition]:
    """Every distinct division by one column, or by a part of the ids or of other names."""
    columns = [partition_of(cells, str(name)) for name, cells in meta.items()]
    others = [
        (column.name, column.names)
        for column in columns
        if column.numbers is None and column.cells[0].nunique() > len(meta) / 2
    ]
    names = [("id", ids), *others[:2]]
    stems = (stem for name, cells in names for stem in _stems(cells, name))
    # Of two columns that say the same, words are the better evidence and the better name.
    return _distinct([*sorted(columns, key=lambda column: column.numbers is not None), *stems])


def crossings(partitions: Sequence[Partition]) -> list[Partition]:
    """Pairs and triples of columns, as for plants whose numbers start again in each plot."""
    n_rows = len(partitions[0].labels) if partitions else 1
    columns = [
        one
        for one in partitions
        if one.is_column and not one.is_measure and one.labels.max() < n_rows / 3
    ]
    sets = (parts for size in (2, 3) for parts in combinations(columns, size))
    most = min(_MOST_CROSSINGS, _CROSSING_BUDGET // n_rows + 10)
    made = _distinct([*partitions, *map(_crossing, islice(sets, most))])
    # Where many cells hold one row, a column is a rounded quantity and the rest is chance.
    return [one for one in made if one.crossed and is_tied(one.labels).mean() > 0.8]


def _crossing(parts: Sequence[Partition]) -> Partition:
    labels = parts[0].labels
    for part in parts[1:]:
        labels = labels_of(labels * len(labels) + part.labels)
    return Partition(
        " and ".join(part.name for part in parts),
        labels,
        tuple(part.cells[0] for part in parts),
        crossed=tuple(part.labels for part in parts),
    )


def _stems(names: pd.Series, column: str) -> Iterator[Partition]:
    """Cut ever more off either end: B2_leaf7_1 gives B2_leaf7, B2_leaf, B2, B, leaf7_1 and 1."""
    for kind, pattern in _STEMS.items():
        cells = names.astype("str")
        for _ in range(_MOST_CUTS):
            codes, distinct = pd.factorize(cells)
            cut = pd.Series(distinct, dtype="str").str[:200].str.extract(pattern)[0]
            if cut.count() <= len(cut) / 10:
                break
            cells = cut.fillna(pd.Series(distinct)).reindex(codes).reset_index(drop=True)
            yield partition_of(cells, f"{column} {kind}", is_column=False)


def _distinct(partitions: Sequence[Partition]) -> list[Partition]:
    """The first of each that puts some rows together, but not all."""
    kept: dict[bytes, Partition] = {}
    for one in partitions:
        if 0 < one.labels.max() < len(one.labels) - 1:
            kept.setdefault(one.labels.tobytes(), one)
    return list(kept.values())
