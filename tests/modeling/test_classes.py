"""Rare classes count as much as common ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.calls import call_classes
from phytospec.evaluation.fitting import Fitter
from phytospec.evaluation.folds import holdout_fold
from phytospec.evaluation.leaderboard import leaderboard
from phytospec.evaluation.names import method_of
from phytospec.modeling import SpectralClassifier, compare, evaluate
from phytospec.prediction.classes import Calling
from phytospec.training.calibration import fit_softmax

QUICK = {"papers": (), "folds": 3}


@pytest.fixture(scope="module")
def rare(leaves):
    def make(n, seed=0):
        spectra = leaves(n, seed)
        risk = spectra.meta["trait"] + np.random.default_rng(seed).normal(0, 7, n)
        return replace(spectra, meta=spectra.meta.assign(state=np.where(risk > 47, "ill", "well")))

    return make


def test_a_rare_class_is_found_and_the_figures_are_scikit_learns(rare):
    pipelines = {"svc": ["sklearn.preprocessing.StandardScaler", "sklearn.svm.SVC"]}
    found = compare(rare(200), "state", pipelines=pipelines, **QUICK)
    (finding,) = found.findings
    assert finding.has_skill
    for name in ("stack", "baseline", "svc"):
        row, table = finding.row(name), finding.held_out[name]
        ill, called = table["measured"] == "ill", table["predicted"] == "ill"
        assert row["error"] == pytest.approx(1 - balanced_accuracy_score(ill, called))
        assert row["auc"] == pytest.approx(roc_auc_score(ill, table["score_0"]))
        assert row["sensitivity"] == pytest.approx(recall_score(ill, called))
        assert min(row["sensitivity"], row["specificity"]) > 0.7
    new = rare(1000, seed=1)
    figures = evaluate(found.model, new).figures
    assert min(figures["sensitivity"], figures["specificity"]) > 0.75
    probability = found.model.predict(new)[0]["probability_ill"]
    assert probability.mean() == pytest.approx((new.meta["state"] == "ill").mean(), abs=0.05)


@pytest.mark.parametrize("weights", [{0: 1, 1: 1}, {1: 3}, {0: 2}, "balanced"])
@pytest.mark.parametrize("searched", [False, True])
def test_a_users_class_weights_do_not_skew_the_probabilities_at_a_prevalence(weights, searched):
    random = np.random.default_rng(0)
    ill = random.random(20_000) < 0.1
    X = random.normal(2 * ill, 1)[:, None]
    case = Case.of(X, ill, classify=True)
    rows = np.arange(len(ill))
    fold, calling = holdout_fold(rows[500:], rows[:500], 2, 0), Calling(positive=1, prevalence=0.3)
    model = LogisticRegression(class_weight=weights)
    if searched:
        model = GridSearchCV(LogisticRegression(), {"class_weight": [weights]})
    method = method_of("mine", model, "here")
    _, stated = call_classes(Fitter(case, fold).fit(method), calling, case, fold)
    assert_allclose(stated[:, 1], expit(2 * X[fold.test, 0] - 2 + np.log(3 / 7)), atol=0.03)


def test_few_groups_of_random_classes_seldom_show_skill():
    claims = []
    for seed in range(200):
        random = np.random.default_rng(seed)
        points, y = random.normal(size=(16, 3)), random.permutation(16) % 2
        called = cross_val_predict(KNeighborsClassifier(1), points, y, cv=4)
        table = pd.DataFrame({"measured": y, "predicted": called})
        case = Case.of(points, y, classify=True)
        board = leaderboard(case, {"baseline": table}, "baseline", None)
        claims.append(board.set_index("method").loc["no skill", "versus_saved"] == "worse")
    assert np.mean(claims) < 0.07


def test_the_classifier_alone_finds_a_rare_class(rare):
    train, new = rare(200), rare(1000, seed=1)
    called = SpectralClassifier().fit(train.values, train.meta["state"]).predict(new.values)
    assert recall_score(new.meta["state"], called, average=None).min() > 0.75


def test_a_threshold_and_a_prevalence_move_the_calls(rare):
    new = rare(300, seed=1)
    plain, strict, seldom = (
        compare(rare(120), "state", save="baseline", **QUICK, **options).model.predict(new)[0]
        for options in (
            {},
            {"positive": "ill", "threshold": 0.4},
            {"positive": "ILL", "prevalence": 0.02},
        )
    )
    assert list(strict["prediction"] == "ill") == list(plain["probability_ill"] > 0.4)
    assert list(seldom["prediction"] == "ill") == list(seldom["probability_ill"] > 0.5)
    assert (seldom["probability_ill"] < plain["probability_ill"]).all()


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("state", {"threshold": 0.3}, "name it with --positive"),
        ("state", {"positive": "sick"}, "no class 'sick'"),
        ("state", {"positive": "ill", "prevalence": 5}, "prevalence: .*less than 1"),
        ("trait", {"positive": "ill"}, "need --task classification"),
    ],
)
def test_settings_that_cannot_apply_are_refused(rare, target, options, message):
    with pytest.raises(InputError, match=message):
        compare(rare(60), target, **QUICK, **options)


@given(
    st.floats(0.01, 0.99), st.floats(0.01, 0.99), st.sampled_from(["", "threshold", "prevalence"])
)
def test_class_weights_lead_to_the_same_calls_as_probabilities(share, setting, name):
    calling = Calling(positive=1, **({name: setting} if name else {}))
    shares, positive = np.array([1 - share, share]), np.random.default_rng(0).random(50)
    trained = np.column_stack([1 - positive, positive])
    probabilities = calling.probabilities(trained, shares)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert list(calling.call(probabilities, shares)) == list(
        (trained * calling.weights(shares)).argmax(1)
    )


@pytest.mark.parametrize("slope", [0.5, 2])
def test_calibrating_logits_recovers_the_true_probabilities_of_a_rare_class(slope):
    random = np.random.default_rng(0)
    ill = random.random(20_000) < 0.1
    evidence = 2 * random.normal(2 * ill, 1) - 2  # the log likelihood ratio
    logits = np.column_stack([0 * evidence, slope * evidence]) + np.log([0.9, 0.1])
    found = fit_softmax(Case.of(logits, ill, classify=True), logits, are_logits=True)
    assert_allclose(found.probabilities(logits)[:, 1], expit(evidence + np.log(1 / 9)), atol=0.03)
