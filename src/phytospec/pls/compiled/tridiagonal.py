"""A symmetric matrix as Q T Q' with T tridiagonal, and what then costs next to nothing.

The reduction is a quarter of the work of finding all eigenvectors. It gives the largest few, or the
inverse for many penalties: A + penalty I = Q L D L' Q' for a bidiagonal L.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import eigh_tridiagonal, lapack

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.lanes import compiled

_BLOCK = 64  # columns of workspace, without which LAPACK works one column at a time


class Reduction:
    """Of a symmetric `matrix`, which is overwritten."""

    def __init__(self, matrix: Floats) -> None:
        packed, self._diagonal, self._beside, self._scales, _ = lapack.dsytrd(
            matrix.T, lower=True, lwork=_BLOCK * len(matrix), overwrite_a=True
        )
        self._reflectors = np.asfortranarray(packed[1:, :-1])

    def largest_eigenpairs(self, count: int) -> tuple[Floats, Floats]:
        """Rising eigenvalues, and (n, count) eigenvectors."""
        n = len(self._diagonal)
        values = _largest_eigenvalues(self._diagonal, self._beside, count)
        vectors, failed = lapack.dstein(self._diagonal, self._beside, values, [1] * n, [n] * n)
        if failed or not np.isfinite(vectors).all():  # as for a matrix of zeros
            vectors = eigh_tridiagonal(self._diagonal, self._beside)[1][:, n - count :]
        return values, self._rotated(vectors, "N")

    def _rotated(self, columns: Floats, transpose: str) -> Floats:
        """Q or Q' times the columns."""
        if "_basis" in vars(self):  # once that is formed, a product is faster
            return (self._basis if transpose == "T" else self._basis.T) @ columns
        rotated = np.array(columns, order="C")
        if len(columns) > 1:
            count = columns.shape[1]  # for a few, forming blocks costs more than it saves
            room = count if count < 8 else _BLOCK * (count + _BLOCK + 1)
            rotated[1:] = lapack.dormqr(
                "L", transpose, self._reflectors, self._scales, columns[1:], room
            )[0]
        return rotated

    @cached_property
    def _basis(self) -> Floats:
        """Q'."""
        basis = np.eye(len(self._reflectors) + 1)
        basis[1:, 1:] = lapack.dorgqr(self._reflectors, self._scales, _BLOCK * len(basis))[0].T
        return basis


class PenalisedInverses(Reduction):
    """Of a positive semi-definite `matrix`, which is overwritten, and positive `penalties`."""

    def __init__(self, matrix: Floats, penalties: Floats) -> None:
        super().__init__(matrix)
        self._multipliers, self._pivots = _factor(self._diagonal, self._beside, penalties)

    def solve(self, right: Floats) -> Floats:
        """Each inverse times (n, k) `right`, of shape (n_penalties, n, k)."""
        solved = _substitute(self._multipliers, self._pivots, self._rotated(right, "T"))
        rotated = self._rotated(solved.reshape(len(right), -1), "N")
        return rotated.reshape(solved.shape).transpose(1, 0, 2)

    def diagonals(self) -> Floats:
        """Of shape (n_penalties, n)."""
        return _diagonals(self._multipliers, self._pivots, self._basis)

    def blocks(self, parts: list[Indices]) -> list[Floats]:
        """For each part, its rows and columns of every inverse: (n_penalties, size, size)."""
        basis = self._basis
        roots = (_roots(self._multipliers, self._pivots, basis.take(rows, 1)) for rows in parts)
        return [root.mT @ root for root in roots]


@compiled
def _largest_eigenvalues(diagonal: Floats, beside: Floats, count: int) -> Floats:
    """By bisection, all at once: T - x I has a negative pivot for each eigenvalue below x."""
    n, reach = len(diagonal), 0.0
    for i in range(n):
        reach = max(reach, abs(diagonal[i]), abs(beside[i - 1]) if i else 0.0)
    values, pivots, n_below = np.zeros((3, count + -count % 16))  # whole vector instructions
    for halving in range(55 if reach else 0):
        pivots.fill(1.0)
        n_below.fill(0.0)
        for i in range(n):
            entry, square = diagonal[i] / reach, (beside[i - 1] / reach) ** 2 if i else 0.0
            for k in range(len(values)):
                pivots[k] = pivot = entry - values[k] - (square + 1e-300) / pivots[k]
                n_below[k] += pivot < 0
        for k in range(len(values)):
            values[k] += (-2.0 if n_below[k] > n - count + k else 2.0) * 0.5**halving
    return reach * values[:count]


@compiled
def _factor(diagonal: Floats, beside: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """For each penalty, what L has left of its diagonal, and D."""
    multipliers = np.zeros((len(penalties), len(diagonal)))
    pivots = np.empty_like(multipliers)
    for p, penalty in enumerate(penalties):
        for i in range(len(diagonal)):
            pivot = diagonal[i]
            if i:
                multipliers[p, i] = beside[i - 1] / pivots[p, i - 1]
                pivot -= multipliers[p, i] * beside[i - 1]
            pivots[p, i] = max(pivot, 0.0) + penalty  # only rounding can make it negative
    return multipliers, pivots


@compiled
def _substitute(multipliers: Floats, pivots: Floats, right: Floats) -> Floats:
    """The (n, n_penalties, k) solutions of L D L' x = right."""
    n, k = right.shape
    x = np.zeros((n, len(pivots), k))
    for p in range(len(pivots)):
        for i in range(n):
            for j in range(k):
                x[i, p, j] = right[i, j] - multipliers[p, i] * x[i - 1, p, j]
        for i in range(n - 1, -1, -1):
            for j in range(k):
                later = multipliers[p, i + 1] * x[i + 1, p, j] if i + 1 < n else 0.0
                x[i, p, j] = x[i, p, j] / pivots[p, i] - later
    return x


@compiled
def _roots(multipliers: Floats, pivots: Floats, basis: Floats) -> Floats:
    """For each penalty, the x for which L sqrt(D) x = basis."""
    n, m = basis.shape
    roots, row = np.empty((len(pivots), n, m)), np.zeros(m)
    for p in range(len(pivots)):
        for i in range(n):
            multiplier, scale = multipliers[p, i], 1 / np.sqrt(pivots[p, i])
            for j in range(m):
                row[j] = basis[i, j] - multiplier * row[j]
                roots[p, i, j] = scale * row[j]
    return roots


@compiled
def _diagonals(multipliers: Floats, pivots: Floats, basis: Floats) -> Floats:
    """The squares of `_roots`, summed down each column, without holding them."""
    n, m = basis.shape
    sums, row = np.zeros((len(pivots), m)), np.zeros(m)
    for p in range(len(pivots)):
        for i in range(n):
            multiplier, scale = multipliers[p, i], 1 / pivots[p, i]
            for j in range(m):
                entry = basis[i, j] - multiplier * row[j]
                row[j] = entry
                sums[p, j] += scale * entry * entry
    return sums
