"""What holds for every selector."""

import numpy as np
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.errors import InputError
from phytospec.pls import PLSCV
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

SUPERVISED = [
    IPLS(), BiPLS(), SPA(), SPA(scorer="pls"), VIP(), BootstrapVIP(50), UVE(), MCUVE(50),
    EMCUVE(3, 30), CARS(20), RandomFrog(150),
]  # fmt: skip
EVERY = [*SUPERVISED, SIMPLISMA()]
supervised = pytest.mark.parametrize("selector", SUPERVISED, ids=repr)
every = pytest.mark.parametrize("selector", EVERY, ids=repr)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def support(selector, *data):
    return clone(selector).fit(*data).get_support(indices=True)


@parametrize_with_checks(EVERY)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@supervised
def test_planted_bands_are_recovered(selector):
    random = np.random.default_rng(0)
    planted = [30, 31, 32]
    X = random.normal(size=(120, 60))
    X[:, planted] *= 1.5  # SPA's chains follow variance, whatever the target
    y = X[:, planted] @ [1, -1, 1] + random.normal(0, 0.3, 120)
    selector = clone(selector)
    if isinstance(selector, RandomFrog):
        selector.set_params(n_iterations=1000, threshold=0.8)
    found = support(selector, X, y)
    assert set(planted) <= set(found)
    assert len(found) <= 21


def test_simplisma_finds_the_pure_bands_and_stops_at_the_rank():
    random = np.random.default_rng(0)
    profiles = random.uniform(0.3, 1, (3, 40))
    profiles[:, [5, 17, 33]] = np.eye(3)
    assert_array_equal(support(SIMPLISMA(10), random.random((50, 3)) @ profiles), [5, 17, 33])


def test_simplisma_lifts_negative_means(mixtures):
    slopes = np.diff(mixtures[0], axis=1)
    lowest = slopes.mean(axis=0).min()
    assert lowest < 0
    assert_array_equal(SIMPLISMA().fit(slopes).order_, SIMPLISMA().fit(slopes - lowest).order_)
    shares = SIMPLISMA().fit(slopes - slopes.mean(axis=0)).purity_ / slopes.std(axis=0)
    assert shares == pytest.approx(shares[0])


@supervised
def test_groups_reach_the_inner_splits_through_a_pipeline(selector, mixtures):
    X, y = mixtures
    groups = np.array([f"leaf {row % 6}" for row in range(len(y))])
    seen = []

    class Spy(GroupKFold):
        def split(self, X, y=None, groups=None):
            seen.append(groups)
            return super().split(X, y, groups)

    with sklearn.config_context(enable_metadata_routing=True):
        spied = make_pipeline(clone(selector).set_params(cv=Spy(3)), PLSCV(cv=Spy(3)))
        counted = make_pipeline(clone(selector).set_params(cv=3), PLSCV(cv=3))
        predictions = [model.fit(X, y, groups=groups).predict(X) for model in (spied, counted)]
    assert_array_equal(seen, [groups, groups])
    assert_array_equal(*predictions)


@pytest.mark.parametrize("selector", [IPLS(), BiPLS(), SPA(), SPA(scorer="pls")], ids=repr)
def test_rows_outside_a_single_split_play_no_part(selector, mixtures):
    X, y = mixtures
    selector = clone(selector).set_params(cv=[(np.r_[:16], np.r_[16:24])])
    assert_array_equal(support(selector, X, y), support(selector, X[:24], y[:24]))


@supervised
def test_a_single_split_is_accepted(selector, mixtures):
    assert support(clone(selector).set_params(cv=[([*range(16)], [20, 21, 22])]), *mixtures).size


@every
def test_units_and_last_digits_do_not_change_the_choice(selector, mixtures):
    X, y = (
        np.abs(np.repeat(mixtures[0], 2, axis=1)),
        mixtures[1],
    )  # every band has a twin to tie with
    jitter = 1 + 2e-16 * np.random.default_rng(0).integers(-2, 3, X.shape)
    assert_array_equal(support(selector, 1e4 * X * jitter, y / 1e3), support(selector, X, y))


@every
@pytest.mark.parametrize("flat", ["X", "y"])
def test_constant_data_still_give_a_band(selector, mixtures, flat):
    X, y = np.abs(mixtures[0]), mixtures[1]
    data = (0 * X + 0.1, y) if flat == "X" else (X, 0 * y + 0.1)
    assert support(selector, *data).size


@pytest.mark.parametrize(
    "selector", [s for s in EVERY if not isinstance(s, BiPLS | RandomFrog)], ids=repr
)
def test_constant_bands_are_passed_over(selector, mixtures):
    X = np.column_stack([np.full((len(mixtures[1]), 6), 0.7), np.abs(mixtures[0])])
    found = support(selector, X, mixtures[1])
    assert found.min() >= 6 or len(found) == X.shape[1]


@every
@settings(max_examples=15)
@given(data=st.data(), n=st.integers(2, 9), p=st.integers(1, 6), grouped=st.booleans())
def test_tiny_degenerate_tables_give_a_selection(selector, data, n, p, grouped):
    table = data.draw(arrays(float, (n, p + 1), elements=st.sampled_from([0, 0.1, 0.2, 0.7])))
    groups = [np.arange(n) % 2] if grouped and not isinstance(selector, SIMPLISMA) else []
    assert support(selector, table[:, 1:], table[:, 0], *groups).size


def test_spa_keeps_at_least_min_features(mixtures):
    assert len(support(SPA(12, min_features=9), *mixtures)) >= 9


def test_spa_chains_end_at_the_rank():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 3)) @ random.normal(size=(3, 50))
    errors = SPA(8).fit(X, random.normal(size=30)).rmsecv_
    assert_array_equal(np.isfinite(errors), np.arange(8) < 3)


def test_scaled_spa_ignores_the_unit_of_each_band(mixtures):
    X, y = mixtures
    units = np.geomspace(1e-2, 1e2, X.shape[1])
    assert_array_equal(support(SPA(scale=True), X * units, y), support(SPA(scale=True), X, y))


@pytest.mark.parametrize(
    ("selector", "n_bands", "message"),
    [
        (SPA(), 10_001, "at most 10,000 bands"),
        (SPA(scorer="PLS"), 5, "SPA: scorer: .* be 'least_squares' or 'pls'"),
        (SPA(3, min_features=4), 5, "max_features"),
        (BiPLS(stop="never"), 5, "stop"),
        (IPLS(n_intervals=2.5), 5, "n_intervals"),
        (CARS(max_components=0), 5, "max_components"),
        (MCUVE(sample_share=1), 5, "sample_share"),
        (RandomFrog(threshold=20), 5, "threshold"),
    ],
)
def test_refusals_name_the_cause(selector, n_bands, message):
    X = np.random.default_rng(0).normal(size=(8, n_bands))
    with pytest.raises(InputError, match=message):
        selector.fit(X, X[:, 0])
