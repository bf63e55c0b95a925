import tracemalloc

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from phytospec.errors import InputError
from phytospec.validation import kennard_stone, spxy


def plain(tables, n_train):
    distances = sum(cdist(table, table) / (cdist(table, table).max() or 1) for table in tables)
    distances = distances.round(12)
    np.fill_diagonal(distances, -1)
    chosen = list(np.unravel_index(distances.argmax(), distances.shape))
    nearest = distances[chosen].min(axis=0)
    while len(chosen) < n_train:
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return np.sort(chosen[:n_train])


@pytest.mark.parametrize("n", [40, 2100], ids=["at once", "in rounds"])
@pytest.mark.parametrize("copies", [1, 2])
def test_splits_match_the_plain_loop(n, copies):
    random = np.random.default_rng(0)
    table = np.tile(1000 + random.normal(size=(n // copies, 7)), (copies, 1))
    X, y = table[:, 1:], table[:, 0]
    train, test = spxy(X, y, 0.3)
    assert_array_equal(train, plain([X, y[:, None]], n * 7 // 10))
    assert_array_equal(test, np.setdiff1d(np.arange(n), train))
    assert_array_equal(kennard_stone(X, n - 15)[0], plain([X], 15))


@given(
    arrays(
        float,
        st.tuples(st.integers(2, 12), st.integers(1, 3)),
        elements=st.sampled_from([0, 0.1, 0.2, 0.3]),
    )
)
@example(np.array([[0.2], [0.3], [0], [0.1], [0.1], [0.1]]))
def test_ties_go_to_the_lowest_row(X):
    assert_array_equal(kennard_stone(X, 0.5)[0], plain([X], len(X) // 2))


@pytest.mark.parametrize("n", [20, 2100])
def test_a_constant_table_leaves_the_choice_to_the_other(n):
    X = np.random.default_rng(0).normal(size=(n, 1))
    assert_array_equal(spxy(X, np.ones(n), n - 9)[0], plain([X], 9))
    assert_array_equal(kennard_stone(np.ones((n, 2)), n - 9)[0], np.arange(9))


def test_groups_are_chosen_whole_by_their_means():
    random = np.random.default_rng(0)
    X, y, groups = random.normal(size=(60, 5)), random.normal(size=60), np.arange(60) % 12
    train, test = spxy(X, y, 0.26, groups=[f"leaf {group:02}" for group in groups])
    means = [X.reshape(5, 12, 5).mean(axis=0), y.reshape(5, 12, 1).mean(axis=0)]
    assert_array_equal(np.unique(groups[train]), plain(means, 9))
    assert (len(train), len(test)) == (45, 15)


def test_memory_is_far_below_a_distance_matrix():
    X = np.random.default_rng(0).normal(size=(8000, 10))
    tracemalloc.start()
    spxy(X, X[:, 0], 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 20


@pytest.mark.parametrize("arguments", [(0,), (1.0,), (10,), (0.99,), ("half",), (0.3, ["a"] * 10)])
def test_impossible_splits_are_refused(arguments):
    with pytest.raises(InputError, match=r"test_size|one group"):
        kennard_stone(np.eye(10), *arguments)
