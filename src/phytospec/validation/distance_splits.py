"""Kennard-Stone and SPXY splits, in memory that grows linearly with the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from math import ceil
from numbers import Integral, Real
from operator import iadd
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.validation.arrays import is_clean
from phytospec.validation.splits import Rows, Split

_MAX_MATRIX_ROWS = 2048  # up to here all distances are formed at once, in 32 MB
_MAX_MATRIX_RATIO = 4  # and so they are if they take at most this many times the spectra's memory
_CACHED_VALUES = 40_000  # distances go through all their steps in blocks of this size
_SHORTLIST = 128  # rows that compete in one round
_CHUNK = 256  # rows on each side of a block of distances
# Squared distances are rounded to this share of the largest, so that equal rows tie exactly and
# the last digits of a matrix product, which vary by processor, decide nothing.
_RESOLUTION = 2.0**-40


def spxy(
    X: ArrayLike, y: ArrayLike, test_size: float | int = 0.25, groups: ArrayLike | None = None
) -> Split:
    """Split so that the training rows span both the spectra and the target.

    As `kennard_stone`, with the distance d_x / max d_x + d_y / max d_y (Galvão et al., Talanta 67
    (2005) 736). The split looks at the test rows' targets and leaves interior points for testing,
    so the test error tends to flatter.

    Parameters
    ----------
    X, test_size, groups
        As for `kennard_stone`.
    y : (n_samples,) or (n_samples, n_targets)
    """
    if not is_clean(y, 1):
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
    return _split([X, np.reshape(y, (np.shape(y)[0], -1))], test_size, groups)


def kennard_stone(
    X: ArrayLike, test_size: float | int = 0.25, groups: ArrayLike | None = None
) -> Split:
    """Split so that the training rows span the spectra.

    Start with the farthest pair and keep adding the row farthest from its nearest chosen one; ties
    go to the lowest index (Kennard and Stone, Technometrics 11 (1969) 137).

    Parameters
    ----------
    X : (n_samples, n_bands)
    test_size : float or int
        The share of rows to test on, rounded up, or their number.
    groups : (n_samples,), optional
        Choose whole groups by their means, coming as near to `test_size` as they allow.

    Returns
    -------
    train, test : row indices, each in rising order.
    """
    return _split([X], test_size, groups)


def _split(tables: list[ArrayLike], test_size: float | int, groups: ArrayLike | None) -> Split:
    spaces = [
        table if is_clean(table, 2) else check_array(table, dtype=np.float64, input_name="X")
        for table in tables
    ]
    n_rows = len(spaces[0])
    if groups is not None or len(spaces[-1]) != n_rows:
        check_consistent_length(*spaces, groups)
    n_train = n_rows - _count_test_rows(test_size, n_rows)
    if groups is None:
        chosen = np.bincount(_farthest_first(spaces, n_train), minlength=n_rows) > 0
    else:
        _, units, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise InputError("cannot split by group: all rows are in one group")
        by_group, starts = np.argsort(units, kind="stable"), sizes.cumsum() - sizes
        means = [np.add.reduceat(space[by_group], starts) / sizes[:, None] for space in spaces]
        order = _farthest_first(means, len(sizes) - 1)
        chosen = np.isin(units, order[: 1 + np.abs(sizes[order].cumsum() - n_train).argmin()])
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def _count_test_rows(test_size: float | int, n_rows: int) -> int:
    count = 0
    if isinstance(test_size, Integral):
        count = int(test_size)
    elif isinstance(test_size, Real) and 0 < test_size < 1:
        count = ceil(test_size * n_rows - 1e-9)
    if not 0 < count < n_rows:
        raise InputError(
            f"test_size {test_size!r} must leave some of the {n_rows} rows on each side"
        )
    return count


@dataclass(frozen=True)
class _Points:
    """Rows in one or more centred spaces, each followed by a one and its squared length.

    The distance of two rows is the sum of their Euclidean distances in the spaces.
    """

    spaces: list[Floats]

    @classmethod
    def of(cls, values: Floats) -> Self:
        """One space, scaled so that its largest distance is 1 / sqrt(_RESOLUTION)."""
        space = np.empty((len(values), values.shape[1] + 2))
        coordinates = np.subtract(values, values[0], out=space[:, :-2])
        coordinates -= coordinates.mean(axis=0)
        space[:, -2], space[:, -1] = 1.0, np.einsum("ij,ij->i", coordinates, coordinates)
        points = cls([space])
        if space[:, -1].any():
            points._shrink(space[:, -1].max() ** 0.5)  # first roughly, for the rounding to fit
            points._shrink(points.farthest_pair()[0])
        return points

    def _shrink(self, distance: float) -> None:
        factor = _RESOLUTION**-0.5 / distance
        for space in self.spaces:
            space[:, :-2] *= factor
            space[:, -1] *= factor**2

    def __getitem__(self, rows: Rows | slice) -> _Points:
        return _Points([space[rows] for space in self.spaces])

    @cached_property
    def partners(self) -> list[Floats]:
        """(-2 x, |x|^2, 1), whose product with a row (z, 1, |z|^2) is their squared distance."""
        return [np.column_stack([-2 * s[:, :-2], s[:, -1], s[:, -2]]) for s in self.spaces]

    def distances(self, others: _Points) -> Floats:
        pairs = zip(self.partners, others.spaces, strict=True)
        return reduce(iadd, (_rounded_roots(ours @ theirs.T) for ours, theirs in pairs))

    def farthest_pair(self) -> tuple[float, int, int]:
        """The largest distance and its rows."""
        radii = np.sum([np.sqrt(space[:, -1]) for space in self.spaces], axis=0)
        order = np.argsort(-radii, kind="stable")
        best = (-1.0, 0, 0)  # rows are negated, so that the lowest win ties
        for start in range(0, len(order), _CHUNK):
            rows = order[start : start + _CHUNK]
            for other_start in range(start, len(order), _CHUNK):
                others = order[other_start : other_start + _CHUNK]
                # No two rows are farther apart than their radii add up to, give or take rounding.
                if radii[rows[0]] + radii[others[0]] + 2 < best[0]:
                    break
                distances = self[rows].distances(self[others])
                if other_start == start:
                    np.fill_diagonal(distances, -1.0)
                largest = float(distances.max())
                if largest >= best[0]:
                    ours, theirs = np.nonzero(distances == largest)
                    low, high = np.sort([rows[ours], others[theirs]], axis=0)
                    best = max(best, (largest, -low.min(), -high[low == low.min()].min()))
        return best[0], -best[1], -best[2]


def _farthest_first(spaces: list[Floats], count: int) -> Rows:
    """The first `count` rows in Kennard and Stone's order."""
    n_rows, n_bands = spaces[0].shape
    fits = n_rows <= max(_MAX_MATRIX_ROWS, _MAX_MATRIX_RATIO * n_bands)
    order = _order_at_once if fits else _order_in_rounds
    return np.fromiter(order(spaces), np.intp, count)


def _order_at_once(spaces: list[Floats]) -> Iterator[int]:
    distances = _all_distances(spaces[0])
    for space in spaces[1:]:
        if space.shape[1] == 1:
            _add_gaps(space[:, 0], distances)
        else:
            distances += _all_distances(space)
    np.fill_diagonal(distances, -np.inf)
    first, second = sorted(divmod(int(distances.argmax()), len(distances)))
    yield from (first, second)
    yield from _greedy(distances, np.minimum(distances[first], distances[second]))


def _all_distances(values: Floats) -> Floats:
    """Scaled, as in `_Points`, so that the largest is 1 / sqrt(_RESOLUTION)."""
    values = values - values[0]
    squares = values @ values.T
    halves, lowest = squares.diagonal() / 2, 0.0
    for rows, block in _cached_blocks(squares):
        block -= halves
        block -= halves[rows, None]
        lowest = min(lowest, block.min())
    for _, block in _cached_blocks(squares):
        block *= 1 / _RESOLUTION / (lowest or 1.0)
        _rounded_roots(block)
    return squares


def _add_gaps(values: Floats, distances: Floats) -> None:
    """Add the distances of a single column, which need no products or roots."""
    line = (values - values[0]) / (_RESOLUTION * (np.ptp(values) or 1.0))
    for rows, block in _cached_blocks(distances):
        gaps = line[rows, None] - line
        np.rint(np.abs(gaps, out=gaps), out=gaps)
        block += np.multiply(gaps, _RESOLUTION**0.5, out=gaps)


def _cached_blocks(matrix: Floats) -> Iterator[tuple[slice, Floats]]:
    step = 1 + _CACHED_VALUES // len(matrix)
    for start in range(0, len(matrix), step):
        yield slice(start, start + step), matrix[start : start + step]


def _rounded_roots(squares: Floats) -> Floats:
    return np.sqrt(np.abs(np.rint(squares, out=squares), out=squares), out=squares)


def _greedy(distances: Floats, gaps: Floats) -> Iterator[int]:
    """Keep yielding the row with the largest gap to those chosen; `distances` has -inf for self."""
    while True:
        best = int(gaps.argmax())
        yield best
        np.minimum(gaps, distances[best], out=gaps)


def _order_in_rounds(spaces: list[Floats]) -> Iterator[int]:
    """Each round chooses from a shortlist for as long as no other row could win, and then updates
    the other rows with one matrix product.
    """
    points = _Points([_Points.of(space).spaces[0] for space in spaces])
    places = np.array(points.farthest_pair()[1:])
    # Unchosen rows are kept at the front of `points`; `rows` says which is where.
    rows = np.arange(len(spaces[0]))
    nearest = np.full(len(rows), np.inf)
    while True:
        yield from rows[places]
        chosen = points[places]
        n_left = len(rows) - len(places)
        holes = places[places < n_left]
        fillers = np.delete(np.arange(n_left, len(rows)), places[places >= n_left] - n_left)
        for array in (*points.spaces, rows, nearest):
            array[holes] = array[fillers]
        points, rows, nearest = points[:n_left], rows[:n_left], nearest[:n_left]
        for start in range(0, n_left, 4 * _CHUNK):
            part = slice(start, start + 4 * _CHUNK)
            np.minimum(nearest[part], chosen.distances(points[part]).min(axis=0), out=nearest[part])
        places = np.fromiter(_choose_from_shortlist(points, rows, nearest), np.intp)


def _choose_from_shortlist(points: _Points, rows: Rows, nearest: Floats) -> Iterator[int]:
    ranking = np.lexsort((rows, -nearest))
    shortlist, outsiders = ranking[:_SHORTLIST], ranking[_SHORTLIST:]
    to_beat = (nearest[outsiders[0]], -rows[outsiders[0]]) if len(outsiders) else (-1.0, 0)
    shortlist = shortlist[rows[shortlist].argsort()]
    candidates, gaps = points[shortlist], nearest[shortlist]
    distances = candidates.distances(candidates)
    np.fill_diagonal(distances, -np.inf)
    for best in _greedy(distances, gaps):
        if (gaps[best], -rows[shortlist[best]]) < to_beat:
            return
        yield shortlist[best]
