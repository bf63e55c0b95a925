"""The studies' steps against plain scikit-learn pipelines and known answers."""

import numpy as np
import pytest
from phytospec.studies.core.claims import judge_claims
from phytospec.studies.core.regression import regress
from phytospec.studies.core.results import Results, run_study
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.screening import VariationScreen
from phytospec.studies.catalogue import paper_methods
from phytospec.studies.ramie import turning_point


@parametrize_with_checks([VariationScreen()])
def test_the_screen_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_the_screen_keeps_long_runs_where_class_means_differ():
    X = np.ones((4, 30))
    X[2:, 3:9] = X[2:, 15:17] = X[2:, 25:] = 1.5
    screen = VariationScreen(threshold=0.1, min_run=5).fit(X, list("aabb"))
    assert screen.sub_bands_ == [slice(3, 9), slice(25, 30)]
    assert screen.variation_[3] == pytest.approx(np.std([1, 1.5], ddof=1) / 1.25)


def test_the_screen_falls_back_on_the_most_varied_bands():
    X = np.ones((4, 30))
    X[2:, 10:13] = 1.01
    screen = VariationScreen(threshold=0.1, min_run=3).fit(X, list("aabb"))
    assert (screen.sub_bands_, screen.passed_) == ([slice(10, 13)], False)


@pytest.mark.parametrize(
    ("accuracies", "count"),
    [
        ([6, 8, 7, 9], 2),
        ([6, 8, 8, 7], 2),
        ([6, 6, 8, 7], 3),
        ([6, 7, 8], 3),
        ([8, 7], 1),
        ([5], 1),
    ],
)
def test_turning_point(accuracies, count):
    assert turning_point(np.array(accuracies)) == count


def test_ramie_matches_a_scikit_learn_pipeline(small_study, make_case):
    study, case = small_study("ramie"), make_case("classification", n_groups=30)
    fold = study.folds(case)[-1]
    outcome = study.fit_all(case, fold)["Union"]
    X = case.X[:, outcome.bands]
    plain = make_pipeline(StandardScaler(), PCA(outcome.n_features), SVC())
    assert list(plain.fit(X[fold.train], case.y[fold.train]).predict(X)) == list(outcome.predicted)


def test_pueraria_matches_a_scikit_learn_pipeline(small_study, make_case):
    study, case = small_study("pueraria"), make_case("classification", n_groups=30)
    fold = study.folds(case)[-1]
    snv = scale(case.X, axis=1)
    plain = make_pipeline(PCA(round(0.3 * 64)), SVC()).fit(snv[fold.train], case.y[fold.train])
    assert list(plain.predict(snv)) == list(study.fit_all(case, fold)["SVM PCA 30%"].predicted)


@pytest.mark.parametrize("judged_count", [False, True])
def test_the_final_pls_matches_scikit_learn(judged_count, small_study, make_case):
    case = make_case("regression")
    [fold] = small_study("pothos").published_folds(case)
    fits = [
        PLSRegression(n, scale=False).fit(case.X[fold.train], case.y[fold.train])
        for n in range(1, 7)
    ]
    test_errors = [np.sqrt(np.mean((fit.predict(case.X) - case.y)[fold.test] ** 2)) for fit in fits]
    outcome = regress(case.X, case, fold, 6, judged_count=judged_count)
    count = outcome.choices["components"].value
    assert outcome.predicted == pytest.approx(fits[count - 1].predict(case.X))
    assert outcome.judged_error == pytest.approx(
        min(test_errors) if judged_count else test_errors[count - 1]
    )


def test_a_positive_effect_favours_the_claim(small_study, make_case, monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    study, case = small_study("imisomap"), make_case("regression")
    rows = run_study(study, [case]).table("predictions")
    rows["predicted"] = rows["measured"] + rows["method"].map({"ImISOMAP": 1, "ISOMAP": 3})
    claims = judge_claims(study, [case], Results({"predictions": rows}))
    assert list(claims["protocol"]) == ["published", "leak-free"]
    assert list(claims["effect"]) == pytest.approx([8, 8])
    assert set(claims["verdict"]) == {"holds"}


def test_compare_gets_the_papers_methods_without_the_costly_ones(make_case, small_study):
    case = make_case("regression")
    methods = paper_methods("regression")
    assert list(methods) == ["pothos", "imisomap", "eggplant"]
    fold = small_study("eggplant").folds(case)[-1]
    assert list(methods["eggplant"](case, fold)) == ["All bands", "CARS", "Random Frog"]
