"""Meta-estimators written in YAML, against the same ones built by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.calls import learnt_shares
from phytospec.evaluation.fitting import Fitter
from phytospec.evaluation.folds import leak_free_folds
from phytospec.evaluation.names import method_of
from phytospec.pls import PLS, PLSCV
from phytospec.prediction.stored_steps import dump_steps, load_steps
from phytospec.preprocessing import SNV, SavitzkyGolay

# With a gap, so that a filter without the wavelengths gives other values.
WAVELENGTHS = np.r_[400:500:10, 700:800:10].astype(float)
SLOPE = {"SavitzkyGolay": {"window": 5, "derivative": 1}}
RIDGE = "sklearn.linear_model.Ridge"
MEMBERS = {"estimators": {"slope": ["SNV", SLOPE, "PLS"], "ridge": RIDGE}}
GRID = {"ridge__alpha": [1e-5, 1]}


@pytest.fixture
def case():
    random = np.random.default_rng(0)
    X = random.random((48, 20))
    y = X[:, 3] - X[:, 9] + random.normal(0, 0.05, 48)
    return Case.of(X, y, np.repeat(np.arange(16), 3), WAVELENGTHS)


def slope():
    return SavitzkyGolay(WAVELENGTHS, window=5, derivative=1)


def members():
    return [("slope", make_pipeline(SNV(), slope(), PLS())), ("ridge", Ridge())]


@pytest.mark.parametrize(
    ("written", "by_hand"),
    [
        ([{"sklearn.ensemble.VotingRegressor": MEMBERS}], lambda _: VotingRegressor(members())),
        (
            [{"sklearn.ensemble.StackingRegressor": MEMBERS}],
            lambda cv: StackingRegressor(members(), cv=cv),
        ),
        (
            [{"sklearn.pipeline.FeatureUnion": {"transformer_list": {1: "SNV", 2: SLOPE}}}, RIDGE],
            lambda _: make_pipeline(make_union(SNV(), slope()), Ridge()),
        ),
        (
            [
                {
                    "sklearn.model_selection.GridSearchCV": {
                        "estimator": [SLOPE, RIDGE],
                        "param_grid": GRID,
                    }
                }
            ],
            lambda cv: GridSearchCV(make_pipeline(slope(), Ridge()), GRID, cv=cv),
        ),
    ],
    ids=["vote", "stack", "union", "search"],
)
def test_wrapped_steps_fit_as_by_hand_and_load_without_trust(case, written, by_hand):
    fold = leak_free_folds(case)[0]
    with config_context(enable_metadata_routing=True):
        fit = Fitter(case, fold).fit(method_of("mine", written, "here"))
    loaded = load_steps(dump_steps(fit.pipeline), trust=False)
    plain = by_hand(fold.inner).fit(case.X[fold.train], case.y[fold.train])
    assert_allclose(loaded.predict(case.X[fold.test]), plain.predict(case.X[fold.test]))


@pytest.mark.parametrize(
    "written",
    [
        {"sklearn.ensemble.BaggingRegressor": {"estimator": [SLOPE, RIDGE], "max_features": 8}},
        {
            "sklearn.compose.TransformedTargetRegressor": {
                "regressor": [{"sklearn.decomposition.PCA": {"n_components": 8}}, SLOPE, RIDGE]
            }
        },
    ],
)
def test_a_step_on_other_features_is_given_no_wavelengths(case, written):
    fit = Fitter(case, leak_free_folds(case)[0]).fit(method_of("mine", [written], "here"))
    settings = fit.estimators[0].get_params()
    assert [value for key, value in settings.items() if key.endswith("wavelengths")] == [None]


@pytest.mark.parametrize(
    ("name", "settings", "is_grouped"),
    [
        ("VotingRegressor", {"estimators": {"pls": "PLSCV"}}, True),
        ("StackingRegressor", {"estimators": {"pls": "PLSCV"}}, False),
        ("AdaBoostRegressor", {"estimator": "PLSCV", "n_estimators": 2}, False),
    ],
)
def test_groups_reach_the_members_that_scikit_learn_can_route_to(case, name, settings, is_grouped):
    fold = leak_free_folds(case)[0]
    method = method_of("mine", [{f"sklearn.ensemble.{name}": settings}], "here")
    with config_context(enable_metadata_routing=True):
        member = Fitter(case, fold).fit(method).estimators[0].estimators_[0]
    grouped = PLSCV().fit(case.X[fold.train], case.y[fold.train], case.groups[fold.train])
    assert np.allclose(member.rmsecv_, grouped.rmsecv_) == is_grouped


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"sklearn.ensemble.VotingRegressor": {"estimators": ["PLS"]}}], "write estimators as"),
        (
            [{"sklearn.ensemble.VotingRegressor": {"estimators": {"a": ["SVN", "PLS"]}}}],
            r"VotingRegressor\), a: .*did you mean 'SNV'",
        ),
        (["sklearn.ensemble.RandomTreesEmbedding", RIDGE], r"step 1 .*sparse matrix"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(case, steps, message):
    with pytest.raises(InputError, match=message):
        Fitter(case, leak_free_folds(case)[0]).fit(method_of("mine", steps, "here"))


@pytest.mark.parametrize(
    "wrap", [CalibratedClassifierCV, lambda model: StackingClassifier([("weighted", model)])]
)
def test_weights_under_a_second_fit_leave_the_class_shares_as_they_are(wrap):
    random = np.random.default_rng(0)
    ill = random.random(2000) < 0.1
    case = Case.of(random.normal(2 * ill, 1)[:, None], ill, classify=True)
    model = wrap(LogisticRegression(class_weight="balanced")).fit(case.X, case.y)
    assert_allclose(learnt_shares(model, case), model.predict_proba(case.X).mean(axis=0), atol=0.01)
