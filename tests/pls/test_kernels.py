"""The compiled loops against SciPy and NumPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from phytospec.pls.compiled.chains import BLOCK, grow_chains
from phytospec.pls.compiled.paths import shortest_paths
from phytospec.pls.compiled.products import cross_products, kernel_of
from phytospec.pls.compiled.tridiagonal import Reduction

generators = st.integers(0, 999).map(np.random.default_rng)


@given(generators, st.integers(1, 40), st.integers(1, 150))
def test_shortest_paths_are_dijkstras(random, n, n_edges):
    lengths = random.integers(4, size=(n, n)) / 4  # with ties and edges of no length
    starts, ends = random.integers(n, size=(2, n_edges))
    dense = np.full((n, n), np.inf)
    dense[starts, ends] = lengths[starts, ends]
    expected = dijkstra(csgraph_from_dense(dense, null_value=np.inf), directed=False)
    assert_array_equal(shortest_paths(lengths, starts, ends, random.permutation(n)), expected)


@given(
    generators,
    st.lists(st.sampled_from([-1, 0, 1e-9, 1, 1 + 1e-13, 2, 1e4]), min_size=3, max_size=50),
    st.sampled_from([1e-30, 1, 1e30]),
    st.booleans(),
)
def test_the_largest_eigenpairs_are_found_even_if_repeated(random, spectrum, unit, is_diagonal):
    n, expected = len(spectrum), unit * np.sort(spectrum)
    axes = np.eye(n) if is_diagonal else np.linalg.qr(random.normal(size=(n, n)))[0]
    matrix, rounding = unit * axes * spectrum @ axes.T, 1e-11 * np.abs(expected).max()
    values, vectors = Reduction(matrix.copy()).largest_eigenpairs(n // 2)
    assert_allclose(values, expected[n - n // 2 :], atol=rounding)
    assert_allclose(matrix @ vectors, vectors * values, atol=rounding)
    assert_allclose(vectors.T @ vectors, np.eye(n // 2), atol=1e-9)


@given(generators, st.sampled_from([1, 7, 30, 450]), st.sampled_from([1, 6, 7, 15, 230]))
def test_products_are_numpys(random, n, p):
    X, y, bands = random.normal(size=(n, 2 * p)), random.normal(size=n), np.arange(p) * 2
    assert_allclose(kernel_of(X, bands), np.tril(X[:, bands] @ X[:, bands].T), atol=1e-10)
    table = np.column_stack([X[:, bands] - X[0, bands], y - y[0], np.ones(n)])
    masks = random.random((3, n)) < [[0], [0.5], [1]]
    expected = [np.tril(table[rows].T @ table[rows]) for rows in masks]
    assert_allclose(cross_products(X, y, bands, 1.0 * masks), expected, atol=1e-10)


def test_chains_that_cross_blocks_take_the_longest_residual_and_the_first_of_equals():
    X = np.random.default_rng(0).normal(size=(12, 4 * BLOCK)).cumsum(axis=1)
    X[:, -BLOCK:] = X[:, BLOCK : 2 * BLOCK]
    for start, chain in enumerate(grow_chains(X.T @ X, 8)):
        assert chain[0] == start
        for step in range(1, 8):
            axes = np.linalg.qr(X[:, chain[:step]])[0]
            lengths = np.linalg.norm(X - axes @ (axes.T @ X), axis=0)
            assert chain[step] == np.argmax(lengths > lengths.max() * (1 - 1e-9))
