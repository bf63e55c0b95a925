import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.stats import zscore
from sklearn.cross_decomposition import PLSRegression
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.case import Case
from phytospec.modeling import (
    CompareClassifier,
    CompareRegressor,
    SpectralClassifier,
    SpectralRegressor,
)
from phytospec.prediction.predictor import matern, robust_average
from phytospec.prediction.windows import Window, Windowed
from phytospec.training import stack
from phytospec.training.baseline import fit_baseline
from phytospec.training.ridge import PENALTIES, exact_ridge, landmark_ridge


@parametrize_with_checks(
    [
        SpectralRegressor(),
        SpectralClassifier(),
        CompareRegressor("baseline", n_folds=2, papers=()),
        CompareClassifier("baseline", n_folds=2, papers=()),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def rmse(model, spectra):
    return np.sqrt(np.mean((model.predict(spectra.values) - spectra.meta["trait"]) ** 2))


@pytest.mark.parametrize(
    ("form", "n_choosing"), [("rows", 24), ("folds", 5), ("landmarks", 5), ("landmarks", 2)]
)
def test_closed_forms_match_refitted_ridge(form, n_choosing):
    random = np.random.default_rng(0)
    X = random.normal(size=(24, 8))
    y = X[:, 0] + 5 + random.normal(size=24)
    folds = np.array_split(random.permutation(24), 24 if form == "rows" else 5)
    paths = np.empty((len(PENALTIES), 24))
    for path, penalty in zip(paths, PENALTIES, strict=True):
        for rows in folds:
            ridge = Ridge(penalty).fit(np.delete(X, rows, 0), np.delete(y, rows))
            path[rows] = ridge.predict(X[rows])
    best = ((paths - y)[:, np.concatenate(folds[:n_choosing])] ** 2).sum(axis=1).argmin()

    landmarks = np.arange(12 if form == "landmarks" else 24)
    if form == "landmarks":
        fit = landmark_ridge(
            lambda a, b: a @ b.T, X, landmarks, y[:, None, None], folds, n_choosing
        )
    else:
        fit = exact_ridge(X @ X.T, y[:, None, None], None if form == "rows" else folds)
    assert_allclose(fit.held_out.ravel(), paths[best], atol=1e-7)
    predicted = (X + 1) @ X[landmarks].T @ fit.dual.ravel() + fit.intercept.item()
    assert_allclose(predicted, Ridge(PENALTIES[best]).fit(X, y).predict(X + 1), atol=1e-7)


def test_matern_matches_scikit_learn():
    a, b = np.random.default_rng(0).normal(size=(2, 6, 3))
    assert_allclose(matern(a, b, 4.0), Matern(2.0, nu=2.5)(a, b))


@given(st.integers(0, 1000))
def test_weights_minimise_the_penalised_error(seed):
    random = np.random.default_rng(seed)
    errors = (random.normal(size=(4, 50)) + random.normal(size=50)) * random.uniform(1, 2, (4, 1))
    products = errors @ errors.T / 50
    products += np.diag(np.diag(products))
    best = minimize(
        lambda w: w @ products @ w,
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert_allclose(stack.stacking_weights(errors, n_groups=200), best.x, atol=0.01)


def test_a_wild_member_is_held_near_the_median():
    outputs = np.array([[10.0], [11.0], [1e9]])
    assert robust_average(outputs, np.array([0.4, 0.4, 0.2]), 2.0) == pytest.approx(11.0)


@pytest.mark.parametrize("limit", [0.1, 1.5, 4])
def test_the_average_is_that_of_outputs_clipped_around_their_weighted_median(limit):
    random = np.random.default_rng(0)
    outputs, weights = random.standard_t(3, (9, 300, 1)), random.dirichlet(np.ones(9))
    median = np.quantile(outputs, 0.5, axis=0, weights=weights, method="inverted_cdf")
    clipped = outputs.clip(median - limit, median + limit)
    assert_allclose(robust_average(outputs, weights, limit), np.average(clipped, 0, weights))


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_smoothing_never_crosses_a_gap(derivative):
    window = Window(start=5, stop=65, n_features=20, derivative=derivative, gaps=(35,))
    step = np.where(np.arange(70) < 35, 1.0, 9.0)[None]
    expected = np.repeat([1.0, 9.0], 10) if derivative == 0 else np.zeros(20)
    assert_allclose(window.features(step)[0], expected, atol=1e-9)


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_snv_after_the_filters_is_snv_before_them(derivative):
    spectra = np.random.default_rng(0).uniform(0.1, 1, (5, 300))
    plain = Window(start=10, stop=290, n_features=50, derivative=derivative, gaps=(100,))
    corrected = np.pad(zscore(-np.log(spectra[:, 10:290]), axis=1), [(0, 0), (10, 10)])
    windowed = Windowed(spectra)
    windowed.features(plain.model_copy(update={"snv": True}))  # must leave nothing behind
    window = plain.model_copy(update={"snv": True, "log_floor": 0.01})
    assert_allclose(windowed.features(window), plain.features(corrected), atol=1e-12)
    assert not window.features(np.full((1, 300), 0.3, np.float32)).any()


def test_baseline_is_pls(leaves):
    spectra = leaves(50)
    X, y = spectra.values, spectra.meta["trait"].to_numpy()
    fitted = fit_baseline(Case.of(X, y))
    reference = PLSRegression(fitted.n_components, scale=False).fit(X, y)
    assert_allclose(fitted.predictor.predict(X), reference.predict(X), atol=1e-6)


@pytest.mark.parametrize("large", [False, True])
def test_stack_beats_the_baseline_on_curved_data(leaves, monkeypatch, large):
    if large:
        for name, rows in {"SCREENING_ROWS": 50, "EXACT_ROWS": 60, "LANDMARKS": 40}.items():
            monkeypatch.setattr(stack, name, rows)
    train, test = leaves(120), leaves(200, seed=1)
    ours, baseline = (
        SpectralRegressor(method).fit(train.values, train.meta["trait"])
        for method in ("stack", "baseline")
    )
    assert len(ours.predictor_.landmarks) == (40 if large else 120)
    assert rmse(ours, test) < 0.6 * rmse(baseline, test)


def test_ten_bands_find_planted_ones():
    X = np.random.default_rng(0).normal(size=(100, 60))
    model = SpectralRegressor("ten-band").fit(X, X[:, 7] - X[:, 41])
    used = np.flatnonzero(model.predictor_.filters.any(axis=1))
    assert len(used) == 10
    assert {7, 41} <= set(used)


def test_groups_reach_the_inner_folds():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 4)
    X = random.normal(size=(30, 20))[groups] + random.normal(0, 0.01, (120, 20))
    y = random.integers(2, size=30)[groups]
    fooled, grouped = (SpectralClassifier().fit(X, y, given) for given in (None, groups))
    assert grouped.predictor_.calibration.slope < fooled.predictor_.calibration.slope
    new = random.normal(size=(200, 20))
    assert grouped.predict_proba(new).max(axis=1).mean() < 0.7


def test_probabilities_are_calibrated():
    random = np.random.default_rng(0)
    X = random.normal(size=(2300, 5))
    truth = 1 / (1 + np.exp(1 - 2 * X[:, 0]))
    y = random.random(2300) < truth
    found = SpectralClassifier().fit(X[:300], y[:300]).predict_proba(X[300:])[:, 1]
    assert np.abs(found - truth[300:]).mean() < 0.07


def test_compare_classifier_keeps_the_order_of_numbered_classes(leaves):
    spectra = leaves(60)
    y = spectra.meta["kind"].map({"low": 2, "mid": 10, "high": 1})
    assert (
        CompareClassifier(n_folds=2, papers=()).fit(spectra.values, y).score(spectra.values, y)
        > 0.9
    )
