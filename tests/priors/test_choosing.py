import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.modeling import choose
from phytospec.training.choosing import _NOISE, most_telling


@pytest.mark.parametrize("seed", range(3))
def test_each_pick_lowers_the_variance_most(seed):
    factors = np.random.default_rng(seed).normal(size=(12, 6))
    covariance, chosen = factors @ factors.T, []

    def left(rows):
        noisy = covariance[np.ix_(rows, rows)] + _NOISE * np.eye(len(rows))
        return np.trace(covariance - covariance[:, rows] @ np.linalg.solve(noisy, covariance[rows]))

    for _ in range(5):
        chosen.append(min(set(range(12)) - set(chosen), key=lambda row: left([*chosen, row])))
    assert most_telling(covariance, 5).tolist() == chosen


@pytest.mark.parametrize("prior", [None, "chlorophyll"])
def test_groups_are_chosen_whole(leaves, prior):
    data = leaves(40)
    data.meta["plant"] = np.arange(40) // 4
    table = choose(data, 3, group="plant", prior=prior)[0]
    assert table.groupby("plant")["rank"].agg(list).sort_values().tolist() == [
        [rank] * 4 for rank in (1, 2, 3)
    ]


def test_a_bad_scan_is_not_sent_to_the_lab(leaves):
    data = leaves(40)
    data.values[7] = 0.99
    table, notes = choose(data, 20)
    assert 7 not in table.index
    assert data.meta["id"][7] in notes[0]


@pytest.mark.parametrize("count", [0, 11])
def test_an_impossible_count_is_refused(leaves, count):
    with pytest.raises(InputError, match="from 1 to 10"):
        choose(leaves(10), count)
