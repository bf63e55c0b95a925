import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from phytospec.evaluation.verdicts import equal_weights, mean_interval, resampled_interval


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


def fitted_losses(random, n_groups, rows, learner, noise):
    """Two learners' losses in three rounds of five folds. Each has its own sensors."""
    groups = np.repeat(np.arange(n_groups), rows)
    y = random.normal(size=n_groups)[groups] + random.normal(size=len(groups))
    shape = (2, len(y), 10)
    X = random.normal(size=shape) + 0.5 * random.normal(size=(2, n_groups, 10))[:, groups]
    X[:, :, :4] = y[:, None] + np.reshape([noise, 1], (2, 1, 1)) * X[:, :, :4]
    folds = np.stack([5 * r + (random.permutation(n_groups) % 5)[groups] for r in range(3)])
    loss = np.empty((2, *folds.shape))
    for arm, fold in np.ndindex(2, 15):
        test = folds[fold // 5] == fold
        # The seeded learner drops two sensors at random, so its fits vary a great deal.
        seen = X[arm][:, random.permutation(10)[: 8 if learner == "seeded" else 10]]
        if learner == "neighbours":
            distances = cdist(seen[test], seen[~test])
            predicted = y[~test][np.argpartition(distances, 3)[:, :3]].mean(axis=1)
        else:
            train = seen[~test]
            predicted = seen[test] @ np.linalg.solve(train.T @ train, train.T @ y[~test])
        wrong = predicted * y[test] < 0
        loss[arm, fold // 5, test] = wrong if learner == "classes" else (predicted - y[test]) ** 2
    return loss.reshape(2, -1), np.tile(groups, 3), folds.ravel(), len(y)


def simulated_verdicts(n_trials, *design):
    random, verdicts, errors = np.random.default_rng(7), [], []
    for _ in range(n_trials):
        (ours, theirs), *layout = fitted_losses(random, *design)
        verdicts.append(resampled_interval(theirs - ours, *layout).verdict)
        errors.append([ours.mean(), theirs.mean()])
    return np.array(verdicts), 1 - np.sqrt(np.divide(*np.mean(errors, axis=0)))


@pytest.mark.parametrize("learner", ["linear", "seeded", "neighbours", "classes"])
@pytest.mark.parametrize(("n_groups", "rows"), [(10, 8), (120, 1)])
def test_equally_good_learners_are_rarely_told_apart(n_groups, rows, learner):
    verdicts, _ = simulated_verdicts(300, n_groups, rows, learner, 1)
    assert np.mean(verdicts != "undecided") <= 0.07


def test_a_fifth_less_error_is_usually_found():
    verdicts, gain = simulated_verdicts(200, 50, 5, "linear", 0.775)
    assert gain == pytest.approx(0.2, abs=0.015)
    assert np.mean(verdicts == "holds") > 0.6
