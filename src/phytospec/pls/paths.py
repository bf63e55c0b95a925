"""Shortest paths in a small graph, for ISOMAP."""

import numpy as np

from phytospec.arrays import Floats
from phytospec.pls.lanes import compiled


@compiled
def shorten_paths(lengths: Floats) -> None:
    """Turn symmetric edge lengths, infinite where there is no edge, into those of shortest paths.

    This is Floyd and Warshall's method on the lower triangle, whose rows suit vector instructions.
    """
    n = len(lengths)
    through = lengths[0].copy()
    for k in range(n):
        for j in range(n):
            through[j] = lengths[max(j, k), min(j, k)]
        for i in range(n):
            row, first_leg = lengths[i], through[i]
            for j in range(i if first_leg < np.inf else 0):
                length = first_leg + through[j]
                row[j] = length if length < row[j] else row[j]
    for i in range(n):
        for j in range(i):
            lengths[j, i] = lengths[i, j]
