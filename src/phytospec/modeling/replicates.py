"""Find the rows that look like repeated measurements of one object."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from phytospec.io.wording import counted, named
from phytospec.modeling.record import Floats

Labels = NDArray[np.intp]

# The ending of leaf7_2, leaf7-rep2, leaf7 (2), leafA00002 or leaf7b.
_COUNTER = r"(?i)(?:[-_.#\s(]*(?:rep|scan|pos)?[-_.\s]*\d+\)?|(?<=\d)[-_.\s]?[a-z]|[-_.\s][a-z])$"
_FEWEST_OBJECTS = 5
_MOST_REPLICATES = 12
# Replicates are this many times closer to each other than to the next spectrum.
_JUMP = 4.0


def group_replicates(
    X: Floats, y: NDArray[Any], ids: pd.Series, groups: NDArray[Any], classify: bool, guess: bool
) -> tuple[NDArray[Any], list[str]]:
    """Merge the groups that hold replicates of one object, with a note for each kind of evidence.

    Rows with the same id or the very same spectrum are always merged. With `guess`, so are rows
    that their names, targets or spectra give away. A merged group takes its first row's name.
    """
    evidence = [
        ("share an id", _labels(ids)),
        ("have identical spectra", _labels([hash(row.tobytes()) for row in X])),
    ]
    if guess:
        evidence += _guesses(X, _labels(y) if classify else y, ids, classify)
    merged, notes = _labels(groups), []
    for reason, labels in evidence:
        joined = _join(merged, labels)
        if joined.max() < merged.max():
            rows = np.bincount(joined)[joined] > np.bincount(merged)[merged]
            sets = counted(len(np.unique(joined[rows])), "group")
            together = ids[rows].iloc[np.argsort(joined[rows], kind="stable")]
            notes.append(
                f"{rows.sum():,} rows {reason}, so they are taken as replicates and kept "
                f"together in {sets}: {named(together)}."
            )
        merged = joined
    return groups[_first_rows(merged)], notes


def neighbours_are_related(X: Floats, y: NDArray[Any], groups: NDArray[Any]) -> bool:
    """Whether a spectrum's nearest is the next row, in another group, more often than by chance.

    Chance is judged from rows a little further off, which share the class or site just as much.
    """
    if y.dtype.kind == "f" and _is_sorted(y):
        return False
    nearest = _nearest(X)[1][:, 0]
    lags = np.abs(nearest - np.arange(len(y)))[groups != groups[nearest]]
    counts = np.bincount(lags, minlength=_MOST_REPLICATES)
    return bool(counts[1] >= max(3 * counts[4:_MOST_REPLICATES].mean() + 5, len(y) / 20))


def _guesses(
    X: Floats, y: NDArray[Any], ids: pd.Series, classify: bool
) -> Iterator[tuple[str, Labels]]:
    stems = _labels(ids.str.replace(_COUNTER, "", regex=True))
    if _names_objects(stems, y, classify):
        yield "differ only in the ending of their ids", stems
    distances, neighbours = _nearest(X)
    if not classify and _ties_are_copies(y, neighbours[:, 0]):
        ties = _labels(y)
        # A value that many rows share, such as a severity of zero, is no object.
        common = np.bincount(ties)[ties] > len(y) / _FEWEST_OBJECTS
        yield "repeat one lab value", np.where(common, len(y) + np.arange(len(y)), ties)
    yield "have one target and nearly one spectrum", _tight_clusters(y, distances, neighbours)


def _names_objects(stems: Labels, y: NDArray[Any], classify: bool) -> bool:
    """Whether the stems are leaves or plants, rather than a series, species or treatment."""
    by_stem = pd.Series(y).groupby(stems)
    if by_stem.ngroups < _FEWEST_OBJECTS or by_stem.size().max() > len(y) / 3:
        return False
    if classify:
        return bool(pd.Series(stems).groupby(y).nunique().median() >= 3)
    return bool(by_stem.size().median() <= _MOST_REPLICATES or by_stem.nunique().median() == 1)


def _nearest(X: Floats) -> tuple[Floats, Labels]:
    """Neighbours by shape, since replicates differ most in brightness."""
    starts = np.unique(np.linspace(0, X.shape[1], 100, endpoint=False).astype(int))
    shapes = np.add.reduceat(X, starts, axis=1) / np.diff(starts, append=X.shape[1])
    if shapes.shape[1] >= 10:
        shapes -= shapes.mean(axis=1, keepdims=True)
        shapes /= shapes.std(axis=1, keepdims=True) + 1e-30
    shapes = (shapes - shapes.mean(axis=0)) / (shapes.std(axis=0) + 1e-12)
    count = min(_MOST_REPLICATES, len(X) - 1)
    return NearestNeighbors(n_neighbors=count).fit(shapes).kneighbors()


def _ties_are_copies(y: Floats, nearest: Labels) -> bool:
    """Whether equal lab values are one measurement written several times, not a rounding."""
    values, ranks = np.unique(y, return_inverse=True)
    if len(values) <= _FEWEST_OBJECTS:
        return False
    next_rows = [] if _is_sorted(y) else [np.diff(ranks)]
    for steps in (ranks - ranks[nearest], *next_rows):
        # Rounding makes the next value up or down about as likely as the same one.
        same, next_door = np.sum(steps == 0), np.sum(np.abs(steps) == 1) / 2
        if same >= max(3 * next_door + 3, len(y) / 10):
            return True
    return False


def _tight_clusters(y: NDArray[Any], distances: Floats, neighbours: Labels) -> Labels:
    """Link each row to neighbours of its target that lie far closer than all others."""
    alike = np.logical_and.accumulate(y[neighbours] == y[:, None], axis=1)
    ends = alike[:, :-1] & (distances[:, 1:] > _JUMP * distances[:, :-1])
    if y.dtype.kind == "i":
        # A small class far from the others is tight too, but it is not one object.
        ends &= np.arange(2, ends.shape[1] + 2) <= np.bincount(y)[y, None] / 3
    rows, places = np.nonzero(np.logical_or.accumulate(ends[:, ::-1], axis=1)[:, ::-1])
    return _components(len(y), rows, neighbours[rows, places])


def _is_sorted(y: Floats) -> bool:
    return bool((np.diff(y) >= 0).all() or (np.diff(y) <= 0).all())


def _labels(values: Any) -> Labels:
    return pd.factorize(np.asarray(values))[0]


def _first_rows(labels: Labels) -> Labels:
    _, firsts, positions = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[positions]


def _join(first: Labels, second: Labels) -> Labels:
    rows = np.tile(np.arange(len(first)), 2)
    return _components(len(first), rows, np.concatenate([_first_rows(first), _first_rows(second)]))


def _components(n_rows: int, rows: Labels, partners: Labels) -> Labels:
    links = coo_array((np.ones(len(rows)), (rows, partners)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1].astype(np.intp)
