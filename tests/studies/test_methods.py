"""The studies' steps against plain scikit-learn pipelines and known answers."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.errors import InputError
from phytospec.evaluation.claims import judge_claims
from phytospec.evaluation.evaluator import Results, evaluate_trials, fit_ahead
from phytospec.evaluation.fitting import Fitter
from phytospec.evaluation.gains import Contrast
from phytospec.evaluation.methods import Method
from phytospec.screening import VariationScreen
from phytospec.selection import BiPLS
from phytospec.studies.ramie.choices import turning_point
from phytospec.studies.study import final_pls
from phytospec.studies.svm import TunedSVC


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


def test_ramie_matches_a_scikit_learn_pipeline(small_study, make_case, fit_all):
    study, case = small_study("ramie").untuned(), make_case("classification", n_groups=30)
    fold = study.folds(case)[-1]
    outcome = fit_all(study, case, fold)["Union"]
    X = case.X[:, outcome.bands]
    plain = make_pipeline(StandardScaler(), PCA(outcome.n_features), SVC())
    assert list(plain.fit(X[fold.train], case.y[fold.train]).predict(X)) == list(
        outcome.pipeline.predict(case.X)
    )


def test_pueraria_matches_a_scikit_learn_pipeline(small_study, make_case, fit_all):
    study, case = small_study("pueraria").untuned(), make_case("classification", n_groups=30)
    fold = study.folds(case)[-1]
    snv = scale(case.X, axis=1)
    plain = make_pipeline(PCA(round(0.3 * 64)), SVC()).fit(snv[fold.train], case.y[fold.train])
    assert list(plain.predict(snv)) == list(
        fit_all(study, case, fold)["SVM PCA 30%"].pipeline.predict(case.X)
    )


@pytest.mark.parametrize("chosen_on_test", [False, True])
def test_the_final_pls_matches_scikit_learn(chosen_on_test, small_study, make_case):
    case = make_case("regression")
    [fold] = small_study("pothos").published_folds(case)
    fits = [
        PLSRegression(n, scale=False).fit(case.X[fold.train], case.y[fold.train])
        for n in range(1, 7)
    ]
    test_errors = [np.sqrt(np.mean((fit.predict(case.X) - case.y)[fold.test] ** 2)) for fit in fits]
    fitter = Fitter(case, fold)
    outcome = fitter.fit(Method("PLS", (final_pls(6, "choose" if chosen_on_test else "train"),)))
    count = outcome.details.choices["components"].value
    assert outcome.pipeline.predict(case.X) == pytest.approx(fits[count - 1].predict(case.X))
    assert fitter.choice_error(outcome) == pytest.approx(
        min(test_errors) if chosen_on_test else test_errors[count - 1]
    )


def test_a_positive_effect_favours_the_claim(small_study, make_case, monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    study, case = small_study("imisomap"), make_case("regression")
    rows = evaluate_trials(study.trials([case])).table("predictions")
    rows["predicted"] = rows["measured"] + rows["method"].map({"ImISOMAP": 1, "ISOMAP": 3})
    claims = judge_claims([(case, *study.claims(case))], [case], Results({"predictions": rows}))
    assert list(claims["protocol"]) == ["published", "leak-free"]
    assert list(claims["effect"]) == pytest.approx([8, 8])
    assert set(claims["verdict"]) == {"holds"}


def test_an_effect_is_the_difference_in_the_table(small_study, make_case):
    study = small_study("pothos", **{"pothos.validation.rounds": {"simulated": 2}})
    case = make_case("regression", rows=6)
    case = case.take(np.flatnonzero(np.arange(72) % 6 <= np.arange(72) // 12))
    results = evaluate_trials(study.trials([case]))
    errors = results.scores(case)["error"]
    for row in judge_claims([(case, c) for c in study.claims(case)], [case], results).itertuples():
        ours, theirs = (errors[row.protocol, method] for method in (row.favoured, row.rival))
        assert Contrast.of(row._asdict()).as_gains()["gain"] == pytest.approx(1 - ours / theirs)


def test_each_round_has_other_folds_and_other_seeds(small_study, make_case):
    study = small_study("eggplant", **{"eggplant.validation.rounds": {"real": 2}})
    case = replace(make_case("regression"), origin="real")
    _, first, _, again, _ = study.folds(case)
    assert list(first.test) != list(again.test)
    seeds = [
        Fitter(case, fold).fit(study.own_methods()[1]).estimators[1].random_state
        for fold in (first, again)
    ]
    assert seeds[0] == study.methods.seed != seeds[1]


@pytest.mark.parametrize(
    ("name", "guess"),
    [
        ("pothos", {"max_components": 1}),
        ("imisomap", {"classes": 7, "max_components": 1}),
        ("ramie", {"svc.C": 0.001, "svc.gamma": 50.0}),
        ("eggplant", {"max_components": 1, "frog.max_components": 1}),
        ("pueraria", {"svm.C": 0.001, "lr.C": 0.001}),
    ],
)
def test_a_guessed_setting_moves_only_the_published_protocol(name, guess, small_study, make_case):
    found = []
    for keys in ({}, guess):
        study = small_study(name, **{f"{name}.methods.{key}": keys[key] for key in keys})
        trials = [
            trial._replace(
                methods=[m for m in trial.methods if m.family not in ("CAE", "MLP", "RF")]
            )
            for trial in study.trials([make_case(study.task)])
        ]
        found.append(evaluate_trials(trials).table("predictions"))
    moved = found[0]["predicted"] != found[1]["predicted"]
    assert set(found[0]["protocol"][moved]) == {"published"}


def test_the_tuned_svc_is_a_grid_search_whatever_the_scale_and_mean():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = np.hypot(*X.T) + random.normal(0, 0.2, 200) > 1.2
    grid = {"C": [0.03, 10], "gamma": [0.01, 1]}
    theirs = GridSearchCV(SVC(), grid, cv=KFold(4)).fit(X / np.sqrt(X.var(axis=0).sum()), y)
    ours = TunedSVC(**grid, cv=KFold(4)).fit(X / 100 + [3, 9], y)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=0.011)
    assert list(ours.predict(X / 100 + [3, 9])) == list(
        theirs.predict(X / np.sqrt(X.var(axis=0).sum()))
    )


def test_compare_gets_the_papers_methods_without_the_costly_ones(small_study):
    methods = small_study("eggplant").for_comparison(autoencoder=False)
    assert [method.name for method in methods] == ["All bands", "CARS", "Random Frog"]


def test_a_step_that_two_methods_share_is_fitted_once(small_study, make_case, fit_all):
    study, case = small_study("pothos"), make_case("regression")
    with patch.object(BiPLS, "fit", autospec=True, side_effect=BiPLS.fit) as fitted:
        fits = fit_all(study, case, study.folds(case)[-1])
    assert fitted.call_count == 1
    assert not (fits["BiPLS-SPA"].bands & ~fits["BiPLS"].bands).any()


@pytest.mark.parametrize("name", ["pothos", "imisomap", "ramie", "eggplant", "pueraria"])
def test_preprocessing_takes_the_place_of_the_papers(name, small_study, make_case, fit_all):
    steps = [{"SavitzkyGolay": {"window": 5}}, "SNV"]
    study = small_study(
        name, **{f"{name}.preprocessing": steps, "eggplant.autoencoder.depths": [2]}
    )
    case = make_case(study.task)
    for fit in fit_all(study, case, study.folds(case)[-1]).values():
        kinds = [type(step).__name__ for step in fit.estimators]
        assert kinds[:2] == ["SavitzkyGolay", "SNV"]
        assert not {"OPLEC", "MSC", "SNV"} & set(kinds[2:])


def test_an_autoencoder_is_taken_from_its_stage_and_never_trained_in_its_place(
    small_study, make_case
):
    study = small_study("eggplant", **{"eggplant.autoencoder.depths": [2]})
    trials = study.trials([make_case("regression")])[-1:]
    with pytest.raises(InputError, match="run the autoencode stage"):
        evaluate_trials(trials, Results({}))
    staged, whole = (evaluate_trials(trials, ahead) for ahead in (fit_ahead(trials), None))
    pd.testing.assert_frame_equal(staged.table("predictions"), whole.table("predictions"))
