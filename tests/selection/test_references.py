"""Each selector against a plain loop that fits one model at a time."""

import numpy as np
import pytest
import rdata
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GroupKFold, KFold
from sklearn.pipeline import make_pipeline

from phytospec.pls import PLSCV, rmsecv
from phytospec.selection import (
    CARS,
    EMCUVE,
    IPLS,
    MCUVE,
    SIMPLISMA,
    SPA,
    UVE,
    VIP,
    BiPLS,
    BootstrapVIP,
    RandomFrog,
)

SETTINGS = {"max_components": 4, "cv": 3}


@pytest.fixture
def plain(loops, mixtures):
    return loops.Loops(loops.scikit_learn, list(KFold(3).split(mixtures[0])), max_components=4)


def chosen(selector):
    return selector.get_support(indices=True)


def plain_vip(X, y, count):
    model = PLSRegression(count, scale=False).fit(X, y)
    explained = model.y_loadings_[0] ** 2 * (model.x_scores_**2).sum(axis=0)
    return np.sqrt(X.shape[1] * model.x_weights_**2 @ explained / explained.sum())


def plain_uve(plain, X, y, samples, random):
    padded = np.hstack([X, 1e-10 * random.rand(*X.shape)])
    stability = plain.stability(padded, y, samples, plain.rmsecv(X, y).argmin() + 1)
    return stability[: X.shape[1]] > stability[X.shape[1] :].max()


@pytest.mark.parametrize("rule", ["lowest", "first_rise"])
def test_ipls(plain, mixtures, rule):
    X, y = mixtures
    intervals = np.array_split(np.arange(X.shape[1]), 4)
    curves = [[*plain.rmsecv(X[:, bands], y), np.inf] for bands in intervals]
    if rule == "lowest":
        errors = [min(curve) for curve in curves]
    else:
        errors = [next(c[a] for a in range(4) if c[a + 1] > c[a]) for c in curves]
    selector = IPLS(4, component_rule=rule, **SETTINGS).fit(X, y)
    assert_allclose(selector.rmsecv_, errors)
    assert_array_equal(chosen(selector), intervals[np.argmin(errors)])


@pytest.mark.filterwarnings("ignore::UserWarning:rdata")
def test_ipls_on_beer(mirror):
    beer = rdata.read_rda(mirror / "beer/beer.rda", constructor_dict={})["beer"]
    model = make_pipeline(IPLS(n_intervals=12), PLSCV()).fit(beer["xtrain"], beer["ytrain"][:, 0])
    assert_array_equal(1100 + 2 * chosen(model[0])[[0, -1]], [1196, 1290])
    assert np.sqrt(np.mean((model.predict(beer["xtest"]) - beer["ytest"][:, 0]) ** 2)) <= 0.2


def test_bipls(plain, mixtures):
    assert_array_equal(chosen(BiPLS(7, **SETTINGS).fit(*mixtures)), plain.bipls(*mixtures, 7))


def test_bipls_can_stop_at_the_first_rise(mixtures):
    whole = BiPLS(12, **SETTINGS).fit(*mixtures)
    early = BiPLS(12, stop="first_rise", **SETTINGS).fit(*mixtures)
    stage = np.argmax(np.diff(whole.rmsecv_) > 0)
    assert_allclose(early.rmsecv_, whole.rmsecv_[: stage + 2])
    assert set(early.kept_intervals_) == set(range(12)) - set(whole.dropped_[:stage])


def test_bipls_sees_weak_intervals_beside_a_very_strong_one():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 20)) * np.repeat([1e9, 1, 1, 1], 5)
    selector = BiPLS(4).fit(X, X[:, 12] + random.normal(0, 0.01, 30))
    assert_array_equal(selector.kept_intervals_, [2])


def test_classic_spa(loops, mixtures):
    assert_array_equal(chosen(SPA(12).fit(*mixtures)), loops.spa(*mixtures, 12))


@pytest.mark.parametrize("scorer", ["pls", "least_squares"])
@pytest.mark.parametrize("single", [True, False], ids=["one split", "grouped folds"])
def test_spa_scores_every_prefix(loops, mixtures, scorer, single):
    X, y = mixtures[0][:, ::3][:, :11], mixtures[1]
    groups = np.arange(len(y)) // 3
    splits = [(np.r_[:18], np.r_[21:30])] if single else list(GroupKFold(3).split(X, y, groups))
    chains = loops.spa_chains(X[:18] if single else X, 5)
    if scorer == "pls":
        plain = loops.Loops(loops.scikit_learn, splits, max_components=3)
    else:
        plain = loops.Loops(lambda X, y, _: np.linalg.lstsq(X, y)[0][None], splits)
    errors = np.array([[plain.rmsecv(X[:, c[:k]], y).min() for c in chains] for k in range(1, 6)])

    selector = SPA(5, scorer, max_components=3, cv=splits if single else 3).fit(X, y, groups)
    assert_allclose(selector.rmsecv_, errors.min(axis=1))
    last, start = np.unravel_index(errors.argmin(), errors.shape)
    assert set(selector.chain_) == set(chains[start][: last + 1])
    if scorer == "pls":
        assert set(chosen(selector)) == set(selector.chain_)


def test_vip(plain, mixtures):
    scores = plain_vip(*mixtures, plain.rmsecv(*mixtures).argmin() + 1)
    selector = VIP(**SETTINGS).fit(*mixtures)
    assert_allclose(selector.scores_, scores)
    assert_array_equal(selector.get_support(), scores > 1)


def test_bootstrap_vip_draws_whole_groups(mixtures):
    X, y = mixtures
    groups = np.arange(len(y)) % 10
    selector = BootstrapVIP(30, **SETTINGS).fit(X, y, groups)
    draws = np.random.RandomState(0).randint(10, size=(30, 10), dtype=np.int32)
    samples = [np.concatenate([np.flatnonzero(groups == g) for g in draw]) for draw in draws]
    scores = np.array([plain_vip(X[rows], y[rows], selector.n_components_) for rows in samples])
    assert_allclose(selector.scores_, scores.mean(axis=0))
    assert_array_equal(selector.get_support(), scores.mean(axis=0) - scores.std(axis=0, ddof=1) > 1)


def test_uve(plain, mixtures):
    X, y = mixtures
    samples = [np.delete(np.arange(len(y)), row) for row in range(len(y))]
    expected = plain_uve(plain, X, y, samples, np.random.RandomState(0))
    assert_array_equal(UVE(**SETTINGS).fit(X, y).get_support(), expected)


def test_mcuve(plain, mixtures):
    assert_array_equal(chosen(MCUVE(50, **SETTINGS).fit(*mixtures)), plain.mcuve(*mixtures, 50, 0))


def test_mcuve_draws_whole_groups(plain, mixtures, loops):
    X, y = mixtures
    groups = np.arange(len(y)) % 10
    selector = MCUVE(20, **SETTINGS).fit(X, y, groups)
    samples = [
        np.isin(groups, draw) for draw in loops.subsamples(np.random.RandomState(0), 20, 10, 0.8)
    ]
    assert_allclose(selector.stability_, plain.stability(X, y, samples, selector.n_components_))


def test_emcuve(plain, mixtures, loops):
    X, y = mixtures
    random = np.random.RandomState(0)
    runs = [
        plain_uve(plain, X, y, loops.subsamples(random, 20, len(y), 0.8), random) for _ in range(4)
    ]
    selector = EMCUVE(4, 20, **SETTINGS).fit(X, y)
    assert_array_equal(selector.votes_, np.mean(runs, axis=0))
    assert_array_equal(selector.get_support(), np.sum(runs, axis=0) >= 2)


def test_simplisma_agrees_with_determinants(mixtures):
    X = np.abs(mixtures[0])
    mean, sd = X.mean(axis=0) + 0.03 * X.mean(axis=0).max(), X.std(axis=0)
    scaled = X / np.sqrt(len(X) * (sd**2 + mean**2))
    order = []
    for _ in range(6):
        sets = [scaled[:, [*order, band]] for band in range(X.shape[1])]
        order.append(np.argmax([np.linalg.det(z.T @ z) for z in sets] * sd / mean))
    assert_array_equal(SIMPLISMA(6).fit(X).order_, order)


def test_cars(plain, mixtures):
    selector = CARS(15, random_state=3, **SETTINGS).fit(*mixtures)
    assert_array_equal(chosen(selector), plain.cars(*mixtures, 15, 3))
    X, y = mixtures
    assert_allclose(selector.rmsecv_, [plain.rmsecv(X[:, s], y).min() for s in selector.subsets_])


def test_cars_follows_its_ceiling():
    random = np.random.default_rng(0)
    sizes = CARS().fit(random.normal(size=(40, 448)), random.normal(size=40)).subset_sizes_
    assert sizes[0] == 448
    assert 23 <= sizes[26] <= 25
    assert sizes[-1] == 2


def test_random_frog(plain, mixtures):
    selector = RandomFrog(80, 6, threshold=0.3, random_state=2, **SETTINGS).fit(*mixtures)
    expected = plain.random_frog(*mixtures, 80, 6, 2)
    assert_allclose(selector.probabilities_, expected)
    assert_array_equal(selector.get_support(), expected >= 0.3)


def test_selectors_on_tall_data_agree_too(loops):
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 24)).cumsum(axis=1)
    y = X[:, 5] - X[:, 20] + random.normal(size=1000)
    plain = loops.Loops(loops.scikit_learn, list(KFold(8).split(X)), max_components=4)
    settings = {"max_components": 4, "cv": 8}
    assert_array_equal(chosen(BiPLS(5, **settings).fit(X, y)), plain.bipls(X, y, 5))
    assert_allclose(
        RandomFrog(25, 6, **settings).fit(X, y).probabilities_, plain.random_frog(X, y, 25, 6, 0)
    )


@pytest.mark.parametrize("n_folds", [2, 5, 9])
@pytest.mark.parametrize("strength", [1, 1e13])
def test_bipls_on_more_rows_than_bands_scores_each_stage_alone(n_folds, strength):
    random = np.random.default_rng(n_folds)
    X = random.normal(size=(90, 23))
    y = X[:, 10] - X[:, 17] + random.normal(0, 0.3, 90)
    X[:, :4] *= strength
    selector = BiPLS(6, max_components=4, cv=n_folds).fit(X, y)
    intervals = dict(enumerate(np.array_split(np.arange(23), 6)))
    for dropped, error in zip(selector.dropped_, selector.rmsecv_[1:], strict=True):
        without = {
            i: np.concatenate([intervals[j] for j in intervals if j != i]) for i in intervals
        }
        errors = {i: rmsecv(X[:, bands], y, 4, n_folds).min() for i, bands in without.items()}
        assert_allclose([errors[dropped], min(errors.values())], error, rtol=1e-6)
        del intervals[dropped]


def test_cars_sees_weak_bands_after_dropping_very_strong_ones():
    random = np.random.default_rng(0)
    X = random.normal(size=(20, 300))
    y = X[:, 100] + random.normal(0, 0.1, 20)
    X[:, :2] *= 1e6
    selector = CARS().fit(X, y)
    weak = [run for run, bands in enumerate(selector.subsets_) if not bands[:2].any()]
    assert selector.subset_sizes_[weak[0]] > len(X)
    for run in weak:
        assert_allclose(selector.rmsecv_[run], rmsecv(X[:, selector.subsets_[run]], y, 10, 5).min())


def test_random_frog_on_subsets_wider_than_the_rows(loops):
    random = np.random.default_rng(0)
    X = random.normal(size=(15, 200))
    y = X[:, :40].sum(axis=1)
    plain = loops.Loops(loops.scikit_learn, list(KFold(3).split(X)), max_components=4)
    selector = RandomFrog(30, n_initial=120, **SETTINGS).fit(X, y)
    assert_allclose(selector.probabilities_, plain.random_frog(X, y, 30, 120, seed=0))
