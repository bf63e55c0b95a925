import numpy as np
import pytest
from scipy import stats

from phytospec.evaluation.verdicts import mean_interval


def bounds(losses, task, groups=None):
    groups = np.arange(len(losses)) if groups is None else groups
    return mean_interval(losses, groups).of_error(task, len(losses))


def test_even_errors_get_the_chi_square_interval():
    losses = np.random.default_rng(0).uniform(1, 2, 40) ** 2
    expected = np.sqrt(losses.sum() / stats.chi2.ppf([0.975, 0.025], 40))
    assert bounds(losses, "regression") == pytest.approx(tuple(expected))


@pytest.mark.parametrize("n_wrong", [0, 300, 5000])
def test_single_rows_get_wilsons_interval(n_wrong):
    expected = stats.binomtest(n_wrong, 5000).proportion_ci(method="wilson")
    found = bounds(np.arange(5000) < n_wrong, "classification")
    assert found == pytest.approx(tuple(expected), rel=1e-3, abs=1e-12)


def test_no_wrong_row_in_ten_groups_is_no_proof_of_perfection():
    expected = stats.binomtest(0, 10).proportion_ci(method="wilson").high
    found = bounds(np.zeros(200), "classification", np.arange(200) % 10)
    assert found == pytest.approx((0, expected))


def test_one_wild_error_leaves_the_lower_bound_above_zero():
    losses = np.append(np.ones(9), 1e4)
    low, high = bounds(losses, "regression")
    assert 0 < low < np.sqrt(losses.mean()) < high < 7 * np.sqrt(losses.mean())


@pytest.mark.parametrize(
    ("errors", "group_size", "least", "most"),
    [
        (stats.norm(), 1, 0.95, 0.97),
        (stats.laplace(), 1, 0.89, 0.93),
        (stats.norm(), 5, 0.92, 0.96),
    ],
)
def test_thirty_groups_cover_the_true_rmse(errors, group_size, least, most):
    groups = np.arange(30).repeat(group_size)
    trials = errors.rvs((2000, 30), random_state=0)[:, groups] ** 2
    low, high = np.transpose([bounds(losses, "regression", groups) for losses in trials])
    assert least < np.mean((low < errors.std()) & (errors.std() < high)) < most
