import numpy as np
import pytest
from scipy import stats

from phytospec.evaluation.verdicts import equal_weights, mean_interval


def t_interval(values):
    return mean_interval(values, np.arange(len(values)))


def test_the_interval_is_scipys_paired_t_interval_on_group_means():
    favoured, rival = np.random.default_rng(0).gamma(2, size=(2, 8, 5))
    groups = np.repeat(np.arange(8), 5)
    effect = mean_interval((rival - favoured).ravel(), groups)
    expected = stats.ttest_rel(rival.mean(axis=1), favoured.mean(axis=1)).confidence_interval()
    assert (effect.low, effect.high) == pytest.approx(tuple(expected))


def test_equal_weights_make_groups_of_any_size_count_the_same():
    values, groups = np.array([1.0, 3, 5, 2, 8, 4, 4]), np.array([0, 0, 0, 1, 2, 3, 3])
    found, expected = mean_interval(values, groups, equal_weights(groups)), t_interval([3, 2, 8, 4])
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([1, 1.1, 0.9, 1, 1], "holds"),
        ([-1, -1.1, -0.9, -1, -1], "reversed"),
        ([1, -1, 1, -1, 1], "undecided"),
        ([1, 1.1, 0.9, 1], "undecided"),
        ([0, 0, 0, 0, 0], "undecided"),
        ([1], "undecided"),
    ],
)
def test_the_verdict_follows_from_the_interval_and_needs_five_groups(differences, verdict):
    assert t_interval(differences).verdict == verdict


@pytest.mark.parametrize("n_groups", [5, 6, 12, 60])
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_equally_good_methods_rarely_get_a_decided_verdict(n_groups, task):
    random = np.random.default_rng(n_groups)
    shape = (2, 3000, n_groups, 6)
    # Errors that the methods share, that a method makes on a whole group, and on single rows.
    errors = random.normal(size=shape[1:]) + random.normal(size=(*shape[:3], 1))
    errors += random.normal(size=shape)
    one, other = (errors**2 if task == "regression" else errors > 1).mean(axis=3)
    decided = np.mean([t_interval(trial).verdict != "undecided" for trial in one - other])
    assert 0.01 < decided <= 0.07
