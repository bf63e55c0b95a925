import numpy as np
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.errors import InputError
from phytospec.pls import PLS, PLSCV, cv_predictions, rmsecv
from phytospec.validation.splits import resolve_cv

# These take the engine's three forms: XX', X and, for `rmsecv`, X'X.
SHAPES = [(36, 700), (90, 14), (1200, 12)]


def spectra(n, p, noise=2e-3):
    random = np.random.default_rng(n + p)
    peaks = np.exp(-(((np.linspace(0, 1, p) - random.random((12, 1))) / 0.15) ** 2))
    amounts = random.random((n, 12))
    X = 0.5 + 0.1 * amounts @ peaks + random.normal(0, noise, (n, p))
    return X, 20 + 10 * amounts[:, 0] + random.normal(0, 0.2, n)


def reference_rmsecv(model, X, y, splits):
    errors = [model.fit(X[a], y[a]).predict(X[b]) - y[b] for a, b in splits]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


@parametrize_with_checks([PLS(), PLS(scale=True), PLSCV()])
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning:rdata")
def test_gasoline_figures_of_the_r_manual(mirror):
    table = rdata.read_rda(mirror / "gasoline/gasoline.RData", constructor_dict={})["gasoline"]
    X, y = np.asarray(table["NIR"]), table["octane"]
    left_out = rmsecv(X[:50], y[:50], 10, LeaveOneOut())
    assert " ".join(f"{error:.4g}" for error in left_out) == (
        "1.357 0.2966 0.2524 0.2476 0.2398 0.2319 0.2386 0.2316 0.2449 0.2673"
    )
    errors = [PLS(a).fit(X[:50], y[:50]).predict(X[50:]) - y[50:] for a in range(1, 11)]
    assert " ".join(f"{np.sqrt(np.mean(error**2)):.4f}" for error in errors) == (
        "1.1696 0.2445 0.2341 0.3287 0.2780 0.2703 0.3301 0.3571 0.4090 0.6116"
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("noise", [2e-3, 1e-5])
def test_fit_matches_scikit_learn(shape, scale, noise):
    X, y = spectra(*shape, noise)
    ours, theirs = PLS(10, scale=scale).fit(X, y), PLSRegression(10, scale=scale).fit(X, y)
    assert_allclose(ours.predict(X[::-1] * 1.01), theirs.predict(X[::-1] * 1.01), rtol=1e-8)
    assert_allclose(ours.coef_, theirs.coef_[0], atol=1e-8 * np.abs(theirs.coef_).max())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [False, True])
def test_scores_and_loadings_match_scikit_learn(shape, scale):
    X, y = spectra(*shape)
    ours, theirs = PLS(8, scale=scale).fit(X, y), PLSRegression(8, scale=scale).fit(X, y)
    for name in "x_scores_", "x_loadings_", "x_weights_", "x_rotations_", "y_loadings_":
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-7, atol=1e-8)
    assert_allclose(ours.transform(X[::-1] * 1.01), theirs.transform(X[::-1] * 1.01), atol=1e-8)
    assert list(ours.get_feature_names_out()) == [f"pls{a}" for a in range(8)]


@given(st.integers(0, 4), st.integers(6, 30), st.integers(6, 30), st.integers(0, 10_000))
def test_scores_rebuild_the_data_and_are_zero_past_the_rank(rank, n, p, seed):
    random = np.random.default_rng(seed)
    X, y = 3 + random.normal(size=(n, rank)) @ random.normal(size=(rank, p)), random.normal(size=n)
    model = PLS(6).fit(X, y)
    scores = model.transform(X)
    assert_array_equal(scores.any(axis=0), np.arange(6) < rank)
    assert_allclose(scores, model.x_scores_, atol=1e-9)
    assert_allclose(scores @ model.x_loadings_.T + X.mean(axis=0), X, atol=1e-6)
    assert_allclose(scores @ model.y_loadings_[0] + y.mean(), model.predict(X), atol=1e-8)


def test_refit_keeps_the_chosen_count():
    X, y = spectra(90, 14)
    model = PLSCV(8).fit(X[:15], y[:15])
    count, errors = model.n_components_, model.rmsecv_.copy()
    assert count != PLSCV(8).fit(X, y).n_components_
    assert model.refit(X, y) is model
    assert_allclose(model.x_scores_, PLSRegression(count, scale=False).fit(X, y).x_scores_)
    assert_array_equal(model.coef_, PLS(count).fit(X, y).coef_)
    assert_array_equal(model.rmsecv_, errors)
    with pytest.raises(NotFittedError):
        PLSCV().refit(X, y)


def test_vip_follows_its_definition():
    X, y = spectra(40, 60)
    model = PLSRegression(4, scale=False).fit(X, y)
    explained = model.y_loadings_[0] ** 2 * (model.x_scores_**2).sum(axis=0)
    assert_allclose(
        PLS(4).fit(X, y).vip_ ** 2, 60 * model.x_weights_**2 @ explained / explained.sum()
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "cv",
    [
        KFold(5),
        KFold(11, shuffle=True, random_state=0),
        RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        ShuffleSplit(3, train_size=0.6, test_size=0.2, random_state=0),
        [(np.r_[:20, :5], np.r_[25:30])],
    ],
    ids=["blocks", "shuffled", "repeated", "partial", "one split with repeated rows"],
)
def test_rmsecv_matches_scikit_learn(shape, cv):
    X, y = spectra(*shape)
    splits = cv if isinstance(cv, list) else list(cv.split(X))
    expected = [reference_rmsecv(PLSRegression(a, scale=False), X, y, splits) for a in (1, 4, 10)]
    assert_allclose(rmsecv(X, y, 10, cv)[[0, 3, 9]], expected, rtol=1e-8)


def test_predictions_are_nan_if_never_held_out_and_averaged_if_often():
    X, y = spectra(30, 40)
    splits = [(np.r_[:20], np.r_[20:25]), (np.r_[5:22], np.r_[24:28])]
    first, second = (PLSRegression(3, scale=False).fit(X[a], y[a]).predict(X[b]) for a, b in splits)
    expected = np.r_[[np.nan] * 20, first[:4], (first[4] + second[0]) / 2, second[1:], [np.nan] * 2]
    assert_allclose(cv_predictions(X, y, 3, splits)[:, 2], expected, rtol=1e-10)


@given(st.integers(2, 40), st.integers(2, 45))
def test_a_count_of_folds_gives_the_same_splits_as_elsewhere(n, n_folds):
    X, y = spectra(n, 5)
    assert_array_equal(rmsecv(X, y, 2, n_folds), rmsecv(X, y, 2, resolve_cv(n_folds, X, y)))


def test_many_folds_give_consistent_errors_and_predictions():
    X, y = spectra(150, 400)
    errors = cv_predictions(X, y, 10, LeaveOneOut()) - y[:, None]
    assert_allclose(np.sqrt(np.mean(errors**2, axis=0)), rmsecv(X, y, 10, LeaveOneOut()))


def test_plscv_takes_the_lowest_error_of_grouped_folds():
    X, y = spectra(60, 50)
    groups = np.arange(60) % 12
    model = PLSCV(8, cv=4).fit(X, y, groups)
    assert_allclose(model.rmsecv_, rmsecv(X, y, 8, list(GroupKFold(4).split(X, y, groups))))
    assert model.n_components_ == model.rmsecv_.argmin() + 1
    assert_allclose(model.predict(X), PLS(model.n_components_).fit(X, y).predict(X))


@pytest.mark.parametrize("shape", SHAPES)
def test_held_out_targets_cannot_reach_their_predictions(shape):
    X, y = spectra(*shape)
    changed = y + 50 * (np.arange(len(y)) < 7)
    assert_allclose(cv_predictions(X, changed, 6, 5)[:7], cv_predictions(X, y, 6, 5)[:7], rtol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_constant_data_predict_the_mean(shape):
    X, y = spectra(*shape)
    assert_array_equal(rmsecv(X, np.full(len(y), 0.1), 4, 5), 0)
    assert_array_equal(PLS(4).fit(X, np.full(len(y), 0.1)).coef_, 0)
    flat = np.full(shape, 0.1)
    expected = reference_rmsecv(LinearRegression(), 0 * X[:, :1], y, KFold(5).split(X))
    assert_allclose(rmsecv(flat, y, 4, 5), expected)
    assert_allclose(PLS(4, scale=True).fit(flat, y).predict(X), y.mean())


@pytest.mark.parametrize("shape", SHAPES)
def test_bands_that_vary_only_in_held_out_rows_are_ignored(shape):
    X, y = spectra(*shape)
    X[3:] = X[3]
    splits = list(KFold(5).split(X))
    train, test = splits[0]
    others = rmsecv(X, y, 3, splits[1:]) ** 2 * (len(y) - len(test))
    expected = np.sqrt((others + np.sum((y[test] - y[train].mean()) ** 2)) / len(y))
    assert_allclose(rmsecv(X, y, 3, splits), expected, rtol=1e-7)


@pytest.mark.parametrize("scale", [False, True])
def test_constant_bands_change_nothing(scale):
    X, y = spectra(30, 20)
    padded = np.column_stack([np.full(30, 1e6 / 3), X])
    assert_allclose(PLS(5, scale).fit(padded, y).coef_, np.r_[0, PLS(5, scale).fit(X, y).coef_])


@given(
    shape=st.sampled_from([(12, 5), (15, 200), (60, 9), (1000, 8)]),
    rank=st.integers(1, 5),
    x_unit=st.sampled_from([1e-9, 1.0, 1e6]),
    y_unit=st.sampled_from([1e-9, 1.0, 1e6]),
    seed=st.integers(0, 10_000),
)
def test_more_components_than_rank_give_least_squares(shape, rank, x_unit, y_unit, seed):
    random = np.random.default_rng(seed)
    factors = random.normal(size=(shape[0], rank))
    X = x_unit * (10 + factors @ random.normal(size=(rank, shape[1])))
    y = y_unit * (100 + factors[:, 0] + random.normal(size=shape[0]))
    expected = reference_rmsecv(LinearRegression(), factors, y, KFold(4).split(X))
    assert_allclose(rmsecv(X, y, 20, 4)[rank - 1 :], expected, rtol=1e-6)
    assert_allclose(
        PLS(20).fit(X, y).predict(X), LinearRegression().fit(factors, y).predict(factors)
    )


@given(st.integers(4, 25), st.integers(1, 40), st.integers(0, 10_000))
def test_order_of_bands_and_offsets_do_not_matter(n, p, seed):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(n, p)), random.normal(size=n)
    moved = X[:, random.permutation(p)] + 1000 * random.random(p)
    assert_allclose(rmsecv(moved, 3 * y + 500, 4, 3), 3 * rmsecv(X, y, 4, 3), rtol=1e-7)


def test_other_array_types_are_accepted_and_left_unchanged():
    X, y = (np.round(1000 * values) for values in spectra(20, 15))
    X.flags.writeable = False
    expected = rmsecv(X, y, 3, 4)
    for table in X.tolist(), X.astype(np.uint16), X.astype(np.float32), np.asfortranarray(X):
        assert_allclose(rmsecv(table, y.astype(int), np.int32(3), 4), expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda X, y: rmsecv(X * np.nan, y, 2, 3), ValueError, "NaN"),
        (lambda X, y: rmsecv(X, y * np.inf, 2, 3), ValueError, "infinity"),
        (lambda X, y: rmsecv(X, y[1:], 2, 3), ValueError, "inconsistent"),
        (lambda X, y: rmsecv(X, y, 0, 3), ValueError, "max_components"),
        (lambda X, y: rmsecv(X, y, 2, [([], [1])]), InputError, "no training rows"),
        (lambda X, y: rmsecv(X, y, 2, [([0, 1], [])]), InputError, "holds out"),
        (lambda X, y: rmsecv(X, y, 2, [([0, 1], [99])]), IndexError, "99"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call(*spectra(10, 6))


@pytest.mark.parametrize("n_bands", [12, 13, 14, 60, 61])
@pytest.mark.parametrize("n_folds", [2, 4, 5, 9, 12])
def test_any_count_of_folds_and_bands_fills_the_lanes_rightly(n_folds, n_bands):
    X, y = spectra(97, n_bands)
    splits = list(KFold(n_folds).split(X))
    expected = reference_rmsecv(PLSRegression(3, scale=False), X, y, splits)
    assert_allclose(rmsecv(X + 1e4, y, 3, n_folds)[-1], expected, rtol=1e-7)


@pytest.mark.parametrize("n", [90, 1200])
def test_components_too_weak_for_the_cross_products_are_still_found(n):
    X, y = spectra(n, 8)
    X[:, 1] = X[:, 0] + 1e-10 * (y - y.mean())
    assert rmsecv(X, y, 8, 5)[-1] < 1e-4


@pytest.mark.parametrize("row", [0, 700])
def test_one_wild_value_does_not_cost_the_other_folds_their_digits(row):
    X, y = spectra(1200, 12)
    X[row, 3] = -9999
    expected = reference_rmsecv(PLSRegression(2, scale=False), X, y, KFold(5).split(X))
    assert_allclose(rmsecv(X, y, 2, 5)[-1], expected, rtol=1e-8)


def test_spectra_larger_than_the_cache():
    X, y = spectra(1000, 2901)
    expected = reference_rmsecv(PLSRegression(2, scale=False), X, y, KFold(2).split(X))
    assert_allclose(rmsecv(X, y, 2, 2)[-1], expected, rtol=1e-8)


@pytest.mark.parametrize("offset", [5, 1e9])
@pytest.mark.parametrize("rank", [2, 50])
def test_large_spectra_give_the_same_errors_with_or_without_a_centred_copy(
    monkeypatch, offset, rank
):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, rank)) @ random.normal(size=(rank, 51)) + offset
    y = X[:, 0] - offset + random.normal(size=200)
    expected = rmsecv(X, y, 4, 2)
    monkeypatch.setattr("phytospec.pls.problem.LARGE", 0)
    assert_allclose(rmsecv(X, y, 4, 2), expected, rtol=1e-10)
