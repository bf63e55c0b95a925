"""From edge lengths to coordinates: neighbour graph, shortest paths and classical scaling."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import eigsh

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.paths import paths_through, shortest_paths
from phytospec.pls.compiled.tridiagonal import Reduction

_EIGENVALUE_FLOOR = 1e-12
_MAX_ROWS_FOR_DENSE_SOLVER = 600


class Edges(NamedTuple):
    """Every possible edge from some spectra to the training spectra, each (n_samples, n_train)."""

    lengths: Floats
    nearest_first: Indices

    @classmethod
    def of(cls, lengths: Floats, distances: Floats) -> Self:
        """Of edges of one length, the nearer is that of lower distance, and then the first."""
        order = lengths.argsort(axis=1)  # several times as fast as a stable sort
        tied = (np.diff(np.sort(lengths, axis=1)) == 0).any(axis=1)
        order[tied] = np.lexsort((distances[tied], lengths[tied]))
        return cls(lengths, order)


def _bridges(lengths: Floats, components: Indices) -> tuple[Indices, Indices]:
    """Return both ends of the shortest edge between each pair of components."""
    starts, ends = [], []
    for component in range(1, components.max() + 1):
        inside = np.flatnonzero(components == component)
        outside = np.flatnonzero(components < component)
        between = lengths[np.ix_(inside, outside)]
        order = np.argsort(between.min(axis=0), kind="stable")
        shortest = order[np.unique(components[outside[order]], return_index=True)[1]]
        starts.append(inside[between[:, shortest].argmin(axis=0)])
        ends.append(outside[shortest])
    return np.concatenate(starts), np.concatenate(ends)


def _shortest_paths(edges: Edges, n_neighbors: int) -> tuple[Floats, int]:
    """Return the geodesic distances, and how many pieces the neighbour graph fell into."""
    n_samples = len(edges.lengths)
    # Each spectrum is its own nearest, or ties with a duplicate.
    starts = np.repeat(np.arange(n_samples), n_neighbors + 1)
    ends = edges.nearest_first[:, : n_neighbors + 1].ravel()
    paths = _paths_along(edges, starts, ends)
    if np.isfinite(paths[0]).all():
        return paths, 1
    pieces, components = np.unique(np.isfinite(paths).argmax(axis=1), return_inverse=True)
    starts, ends = np.hstack([(starts, ends), _bridges(edges.lengths, components)])
    return _paths_along(edges, starts, ends), len(pieces)


def _paths_along(edges: Edges, starts: Indices, ends: Indices) -> Floats:
    lengths, nearest_first = edges
    if len(lengths) > _MAX_ROWS_FOR_DENSE_SOLVER:
        graph = sparse.csr_array((lengths[starts, ends], (starts, ends)), lengths.shape)
        return dijkstra(graph, directed=False)
    # A sweep from a far end of the graph joins the fewest neighbours.
    return shortest_paths(lengths, starts, ends, nearest_first[nearest_first[0, -1]].argsort())


def _largest_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Return eigenvalues in falling order, and eigenvectors whose largest entry is positive."""
    size = len(matrix)
    if size > max(_MAX_ROWS_FOR_DENSE_SOLVER, 10 * count) and matrix.any():
        start = np.random.default_rng(0).uniform(-1, 1, size)
        values, vectors = eigsh(matrix, count, which="LA", v0=start)
    elif size > 2 * count:
        values, vectors = Reduction(matrix).largest_eigenpairs(count)
    else:
        values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])


@dataclass(frozen=True)
class Manifold:
    """The geodesic distances of the training spectra, and the axes that best keep them."""

    n_neighbors: int
    n_pieces: int
    geodesics: Floats
    mean_squares: Floats
    eigenvalues: Floats
    eigenvectors: Floats

    @classmethod
    def fit(cls, edges: Edges, n_neighbors: int, n_dimensions: int) -> Self:
        """Embed the training spectra. Dimensions with no positive eigenvalue are left at zero."""
        n_samples = len(edges.lengths)
        n_neighbors = min(n_neighbors, n_samples - 1)
        geodesics, n_pieces = _shortest_paths(edges, n_neighbors)

        products = geodesics**2
        mean_squares = products.mean(axis=0)
        products -= mean_squares
        products -= products.mean(axis=1, keepdims=True)
        products *= -0.5
        values, vectors = _largest_eigenpairs(products, min(n_dimensions, n_samples))

        n_positive = int(np.sum(values > _EIGENVALUE_FLOOR * abs(values[0])))
        eigenvalues, axes = np.zeros(n_dimensions), np.zeros((n_samples, n_dimensions))
        eigenvalues[:n_positive], axes[:, :n_positive] = (
            values[:n_positive],
            vectors[:, :n_positive],
        )
        return cls(n_neighbors, n_pieces, geodesics, mean_squares, eigenvalues, axes)

    @property
    def coordinates(self) -> Floats:
        return self.eigenvectors * np.sqrt(self.eigenvalues)

    def place(self, edges: Edges) -> Floats:
        """Give coordinates to new spectra, whose paths start through one of their neighbours.

        Each coordinate stays within the range of the neighbours' own. Unbounded, a spectrum that
        is a short cut between distant parts of the graph lands far from all others.
        """
        neighbours = edges.nearest_first[:, : self.n_neighbors].copy()
        paths = paths_through(self.geodesics, edges.lengths, neighbours)
        products = (self.mean_squares - paths**2) / 2
        # The eigenvectors are centred only to rounding, which small eigenvalues would magnify.
        products -= products.mean(axis=1, keepdims=True)
        roots = np.sqrt(np.where(self.eigenvalues > 0, self.eigenvalues, 1))
        around = self.coordinates[neighbours.T]
        return np.clip(products @ self.eigenvectors / roots, around.min(axis=0), around.max(axis=0))
