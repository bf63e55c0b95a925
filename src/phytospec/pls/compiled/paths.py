"""Shortest paths in a small graph, for ISOMAP."""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.lanes import WIDTH, compiled, inner_loop, load, smaller, store


@compiled
def shortest_paths(lengths: Floats, starts: Indices, ends: Indices, places: Indices) -> Floats:
    """The (n, n) distances along the undirected edges from `starts` to `ends`, or infinity.

    Nodes are taken out in falling order of `places`, with their neighbours joined, and put back
    (Planken, de Weerdt and van der Krogt, J. Artif. Intell. Res. 43 (2012) 353). Only on a full
    graph is that as much work as Floyd and Warshall's method.
    """
    n = len(lengths)
    paths = np.full((n, n + WIDTH), np.inf)  # `_relax` runs on to the end of its last lanes
    for edge in range(len(starts)):
        start, end = starts[edge], ends[edge]
        i, j = max(places[start], places[end]), min(places[start], places[end])
        paths[i, j] = min(paths[i, j], lengths[start, end])
    for k in range(n - 1, 0, -1):
        for i in range(k):
            if paths[k, i] < np.inf:
                _relax(paths[i], paths[k, i], paths[k], i)
    edges = np.empty(n)
    for k in range(n):
        for j in range(k):
            edges[j] = paths[k, j]
        for j in range(k):
            if paths[k, j] == edges[j] < np.inf:  # an edge that a path beats leads nowhere new
                _relax(paths[k], edges[j], paths[j], k)
        paths[k, k] = 0.0
        for j in range(k):
            paths[j, k] = paths[k, j]
    distances = np.empty((n, n))
    for i in range(n):
        row = paths[places[i]]
        for j in range(n):
            distances[i, j] = row[np.uintp(places[j])]
    return distances


@compiled
def paths_through(geodesics: Floats, lengths: Floats, neighbours: Indices) -> Floats:
    """The distances from new nodes, which have edges of `lengths` only to their `neighbours`."""
    paths = np.full(lengths.shape, np.inf)
    for i in range(len(paths)):
        for neighbour in neighbours[i]:
            first_leg, onward, row = lengths[i, neighbour], geodesics[neighbour], paths[i]
            for j in range(len(row)):
                row[j] = min(row[j], first_leg + onward[j])
    return paths


@inner_loop
def _relax(row: Floats, first_leg: float, onward: Floats, count: int) -> None:
    for j in range(0, count, WIDTH):
        store(row, j, smaller(first_leg + load(onward, j), load(row, j)))
