import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from phytospec.evaluation.scores import no_skill_error, statistics


def test_regression_statistics_match_scipy_and_scikit_learn():
    random = np.random.default_rng(0)
    measured = random.normal(10, 3, 40)
    predicted = 0.8 * measured + random.normal(3, 1, 40)
    rmse = metrics.root_mean_squared_error(measured, predicted)
    line = stats.linregress(measured, predicted)
    assert statistics(measured, predicted, "regression") == pytest.approx(
        {
            "rmse": rmse,
            "r2": metrics.r2_score(measured, predicted),
            "r": line.rvalue,
            "bias": predicted.mean() - measured.mean(),
            "slope": line.slope,
            "sep": stats.tstd(predicted - measured),
            "rpd": stats.tstd(measured) / rmse,
            "rpiq": stats.iqr(measured) / rmse,
            "percent_rmse": 100 * rmse / (measured.max() - measured.min()),
        }
    )


def test_undefined_statistics_are_missing_not_infinite():
    assert np.isnan(statistics([1, 2, 3], [1, 2, 3], "regression")["rpd"])
    assert np.isnan(statistics([2, 2, 2], [1, 2, 3], "regression")["r2"])


def test_classification_statistics_match_scikit_learn():
    measured, predicted = np.random.default_rng(0).choice(
        ["a", "b", "c"], (2, 50), p=[0.6, 0.3, 0.1]
    )
    assert statistics(measured, predicted, "classification") == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(measured, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(measured, predicted),
        }
    )
    assert no_skill_error(measured, "classification") == pytest.approx(np.mean(measured != "a"))
