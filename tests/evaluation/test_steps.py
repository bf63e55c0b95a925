"""Steps named by users, against scikit-learn's own pipelines."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.evaluator import Trial, evaluate_trials
from phytospec.evaluation.fitting import Fitter
from phytospec.evaluation.folds import leak_free_folds, leave_one_out_fold
from phytospec.evaluation.methods import Method
from phytospec.evaluation.names import method_of, preprocessing_of
from phytospec.pls import PLSCV
from phytospec.preprocessing import SNV


@pytest.fixture
def case():
    random = np.random.default_rng(0)
    X = random.random((48, 20))
    y = X[:, 3] - X[:, 9] + random.normal(0, 0.05, 48)
    return Case.of(X, y, np.repeat(np.arange(16), 3), np.arange(400, 600, 10))


class Recorder(RegressorMixin, BaseEstimator):
    seen: ClassVar = []

    def __init__(self, cv=5, wavelengths=None):
        self.cv = cv
        self.wavelengths = wavelengths

    def fit(self, X, y, groups=None):
        self.seen.append((groups, self.cv, self.wavelengths))
        return self

    def predict(self, X):
        return X[:, 0]


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_a_named_pipeline_is_scikit_learns(case, leave_one_out):
    steps = [
        "SNV",
        "sklearn.preprocessing.StandardScaler",
        {"sklearn.linear_model.Ridge": {"alpha": 3}},
    ]
    folds = [leave_one_out_fold(48)] if leave_one_out else leak_free_folds(case)
    found = evaluate_trials(
        [Trial(case, fold, [method_of("mine", steps, "here")]) for fold in folds]
    )
    cv = folds[0].inner if leave_one_out else [(fold.train, fold.test) for fold in folds]
    expected = cross_val_predict(
        make_pipeline(SNV(), StandardScaler(), Ridge(3)), case.X, case.y, cv=cv
    )
    assert_allclose(found.table("predictions").sort_values("row")["predicted"], expected)


@pytest.mark.parametrize(("cv", "n_splits"), [(5, 4), (3, 3)])
def test_groups_splits_and_wavelengths_reach_a_step(case, cv, n_splits):
    fold = leak_free_folds(case, inner_folds=4)[0]
    fit = Fitter(case, fold).fit(method_of("mine", ["VIP", Recorder(cv)], "here"))
    groups, splits, wavelengths = Recorder.seen[-1]
    assert list(groups) == list(case.groups[fold.train])
    assert len(splits) == n_splits
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)
    assert list(wavelengths) == list(case.wavelengths[fit.bands])
    assert {430, 490} <= set(wavelengths) < set(case.wavelengths)


def test_searches_choose_on_folds_of_whole_groups(case):
    fold, grid = leak_free_folds(case)[0], {"alpha": [0.01, 1, 100]}
    search = {"estimator": "sklearn.linear_model.Ridge", "param_grid": grid}
    for written, plain in (
        (
            {"sklearn.model_selection.GridSearchCV": search},
            GridSearchCV(Ridge(), grid, cv=fold.inner),
        ),
        ("sklearn.linear_model.RidgeCV", RidgeCV(cv=fold.inner)),
    ):
        ours = Fitter(case, fold).fit(method_of("mine", [written], "here")).estimators[-1]
        assert ours.best_score_ == plain.fit(case.X[fold.train], case.y[fold.train]).best_score_


def test_groups_reach_an_estimator_inside_a_meta_estimator(case):
    wrapped = {"sklearn.compose.TransformedTargetRegressor": {"regressor": "PLSCV"}}
    fold = leak_free_folds(case)[0]
    found = evaluate_trials([Trial(case, fold, [method_of("mine", [wrapped], "here")])])
    plain = PLSCV().fit(case.X[fold.train], case.y[fold.train], case.groups[fold.train])
    assert_allclose(found.table("predictions")["predicted"], plain.predict(case.X[fold.test]))


def test_a_step_that_fails_is_named(case):
    fitter = Fitter(case, leak_free_folds(case)[0])
    with pytest.raises(InputError, match=r"here, step 2 \(CARS\): .*n_runs"):
        fitter.fit(method_of("mine", ["SNV", {"CARS": {"n_runs": -1}}, "PLS"], "here"))
    steps = preprocessing_of([{"sklearn.decomposition.PCA": {"n_components": 3}}], "there")
    with pytest.raises(InputError, match=r"there, step 1 \(PCA\): .*keep every band"):
        fitter.fit(Method("mine", (*steps, *method_of("mine", ["PLS"], "here").steps)))


class CentreInPlace(BaseEstimator):
    """Written as people do: it overwrites its input, and uses the mean of whatever it is given."""

    def fit(self, X, y):
        return self

    def transform(self, X):
        X -= X.mean(axis=0)
        return X


def test_a_step_can_change_neither_the_data_nor_what_training_rows_know(case):
    before, fold = case.X.copy(), leak_free_folds(case)[0]
    fitter = Fitter(case, fold)
    predicted = fitter.tested(fitter.fit(method_of("mine", [CentreInPlace(), Ridge()], "here")))
    assert_allclose(case.X, before)
    plain = make_pipeline(CentreInPlace(), Ridge()).fit(case.X[fold.train], case.y[fold.train])
    assert_allclose(predicted, plain.predict(case.X[fold.test]))


def test_a_step_without_a_seed_gets_the_runs_and_another_in_each_round(case):
    forest = {"sklearn.ensemble.RandomForestRegressor": {"n_estimators": 3}}
    method, case = method_of("mine", [forest], "here"), replace(case, seed=7)
    first, *_, last = leak_free_folds(case, rounds=2)
    seeds = [Fitter(case, fold).fit(method).estimators[0].random_state for fold in (first, last)]
    assert seeds == [7, 7 + last.seed_offset]


def test_yaml_can_give_tuples_functions_and_pls_scores(case):
    score = "sklearn.feature_selection.f_regression"
    steps = [
        {"sklearn.preprocessing.MinMaxScaler": {"feature_range": [0, 2]}},
        {"sklearn.feature_selection.SelectKBest": {"score_func": score}},
        "sklearn.cross_decomposition.PLSRegression",
        "sklearn.linear_model.LinearRegression",
    ]
    fold = leak_free_folds(case)[0]
    fitter = Fitter(case, fold)
    plain = make_pipeline(MinMaxScaler((0, 2)), SelectKBest(f_regression), PLSRegression())
    expected = plain.fit(case.X[fold.train], case.y[fold.train]).predict(case.X[fold.test])
    assert_allclose(fitter.tested(fitter.fit(method_of("mine", steps, "here"))), expected)


def test_a_search_can_choose_by_leave_one_out(case):
    alphas = [1000, 0.01, 10]
    method = method_of("mine", [{"sklearn.linear_model.RidgeCV": {"alphas": alphas}}], "here")
    ours = Fitter(case, leave_one_out_fold(48)).fit(method).estimators[-1]
    assert ours.alpha_ == RidgeCV(alphas).fit(case.X, case.y).alpha_ == 0.01
