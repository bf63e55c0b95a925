"""Spherical k-means, for ImISOMAP's classes."""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.lanes import compiled

MAX_ITERATIONS = 100
ROUNDING = 1e-12


@compiled
def cluster(table: Floats, is_kernel: bool, draws: Floats) -> tuple[Indices, Floats]:
    """Cluster unit vectors from k-means++ seeds, which uniform (n_classes, n_starts) `draws` pick.

    `table` has the vectors or, if `is_kernel`, their cosines. A class is the sum of its rows of
    that table, so a step costs little more than the points that change class.

    Returns
    -------
    labels : (n_starts, n)
    mean_cosines : (n_starts,), between the points and their classes' centres.
    """
    n, m = table.shape
    n_classes, n_starts = draws.shape
    labels, mean_cosines = np.full((n_starts, n), -1), np.zeros(n_starts)
    for start in range(n_starts):
        overlaps, remoteness = np.empty((n_classes, n)), np.full(n, 2.0)
        for c in range(n_classes):
            totals, seed = remoteness.cumsum(), 0
            while totals[seed] < draws[c, start] * totals[-1]:
                seed += 1
            cosines = _overlaps(table[seed : seed + 1], table, is_kernel)[0]
            for i in range(n):
                overlaps[c, i] = cosines[i]
                remoteness[i] = min(max(1 - cosines[i], 0.0), remoteness[i])
        sums, squares = np.zeros((n_classes, m)), np.ones(n_classes)
        for _ in range(MAX_ITERATIONS):
            if not _reassign(table, overlaps, squares, labels[start], sums):
                break
            overlaps, squares = _overlaps(sums, table, is_kernel), np.zeros(n_classes)
            for i, label in enumerate(labels[start]):
                squares[label] += overlaps[label, i]
        for square in squares:
            mean_cosines[start] += np.sqrt(max(square, 0.0)) / n
    return labels, mean_cosines


@compiled
def _overlaps(sums: Floats, table: Floats, is_kernel: bool) -> Floats:
    """The product of each class's sum with each point."""
    return sums.copy() if is_kernel else sums @ table.T


@compiled
def _reassign(
    table: Floats, overlaps: Floats, squares: Floats, labels: Indices, sums: Floats
) -> bool:
    """Move each point to the first class that is, but for rounding, closest. True if any moved."""
    n_classes, n = overlaps.shape
    highest, closest = np.full(n, -np.inf), np.full(n, -1)
    for c in range(n_classes):
        scale = 1 / np.sqrt(squares[c]) if squares[c] > 0 else 0.0
        for i in range(n):
            overlaps[c, i] = cosine = scale * overlaps[c, i]
            highest[i] = max(highest[i], cosine)
    for c in range(n_classes - 1, -1, -1):
        for i in range(n):
            closest[i] = c if overlaps[c, i] >= highest[i] - ROUNDING else closest[i]
    moved = False
    for i in range(n):
        for label, sign in (labels[i], -1.0), (closest[i], 1.0):
            if labels[i] != closest[i] and label >= 0:
                moved, total, row = True, sums[label], table[i]
                for j in range(len(row)):
                    total[j] += sign * row[j]
        labels[i] = closest[i]
    return moved
