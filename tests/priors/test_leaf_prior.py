from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from phytospec.datasets.load import load_views
from phytospec.datasets.twins.leaves import Tissue
from phytospec.errors import InputError
from phytospec.modeling import SpectralRegressor, estimate
from phytospec.priors import building
from phytospec.priors.leaves import FILE, STEP, leaf_prior, shipped
from phytospec.priors.traits import trait_like


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture(scope="module")
def crops(mirror):
    return building.campaign_leaves("ely-crops")


def test_the_shipped_prior_is_what_the_campaigns_give(mirror):
    built, stored = building.build_leaves(), shipped()
    assert_allclose(built.spectra.clip(STEP), stored.spectra, atol=STEP)
    assert_allclose(built.traits, stored.traits, atol=2e-3)
    assert_allclose(built.prints, stored.prints, atol=2e-5)
    assert_array_equal(built.credits, stored.credits)
    assert FILE.stat().st_size < 10e6


def test_it_holds_no_real_leaf(crops):
    stored = shipped()
    made = stored.spectra[stored.names[stored.campaigns] == "ely-crops"]
    real = crops.values[:, np.isin(crops.wavelengths, stored.wavelengths)]
    to_others = np.sort(cdist(real, real))[:, 1]
    to_made = cdist(real, made).min(axis=1)
    assert np.median(to_made / to_others) > 0.8
    assert to_made.min() > 0.5 * to_others.min()


@pytest.mark.parametrize("trait", ["lma", "nitrogen"])
def test_on_ten_real_leaves_it_is_well_ahead_of_pls(crops, trait):
    X, y, grid = crops.values[:, ::5], crops.meta[trait].to_numpy(), crops.wavelengths[::5]
    assert "without ely-crops" in leaf_prior(trait, X[:10], grid).name
    fits = SpectralRegressor(wavelengths=grid, prior=trait), SpectralRegressor("preprocessed-pls")
    errors = []
    for seed in range(4):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [10])
        errors.append([rmse(f.fit(X[train], y[train]).predict(X[test]), y[test]) for f in fits])
    ours, pls = np.mean(errors, axis=0)
    assert ours < 0.85 * pls


def test_estimates_cover_a_campaign_that_is_left_out(crops):
    table, notes = estimate(crops.values, crops.wavelengths)
    assert "left out" in notes[0]
    traits = ("lma", "nitrogen", "water")
    inside = [crops.meta[t].between(table[f"{t}_lower"], table[f"{t}_upper"]) for t in traits]
    assert np.mean(inside) > 0.8


@pytest.mark.parametrize(("unit", "scale"), [(1e-4, 1), (1000, 100)])
def test_the_unit_and_percent_change_nothing(leaves, unit, scale):
    data = leaves(30)
    X, y = data.values, data.meta["chlorophyll"].to_numpy()
    model = SpectralRegressor(wavelengths=data.wavelengths, prior="chlorophyll")
    usual = model.fit(X[:8], y[:8]).predict(X[8:])
    other = model.fit(scale * X[:8], unit * y[:8]).predict(scale * X[8:])
    assert_allclose(other / unit, usual, rtol=1e-3)
    assert rmse(usual, y[8:]) < 0.3 * y.std()


def test_the_lab_values_show_their_basis(leaves):
    data = leaves(60, grid=np.arange(500.0, 2400, 20))
    X, water = data.values, data.meta["water"].to_numpy()
    share = 100 * water / (water + data.meta["lma"].to_numpy())
    for y, basis in ((water, "per area"), (share, "per fresh mass")):
        fit = SpectralRegressor(wavelengths=data.wavelengths, prior="water").fit(X[:10], y[:10])
        assert fit.predictor_.basis == basis
        assert rmse(fit.predict(X[10:]), y[10:]) < 0.4 * y.std()


def test_a_wrong_prior_loses_its_weight(leaves):
    data = leaves(15, grid=np.arange(500.0, 2400, 20))
    fits = (
        SpectralRegressor(wavelengths=data.wavelengths, prior=p) for p in ("chlorophyll", "lma")
    )
    right, wrong = (fit.fit(data.values, data.meta["chlorophyll"]).predictor_ for fit in fits)
    assert wrong.prior_weight < 0.5 < right.prior_weight


def test_white_leaves_get_no_wild_values(mirror):
    angers = building.campaign_leaves("angers")
    camera = angers.take_bands((angers.wavelengths <= 1000) & (angers.wavelengths % 5 == 0))
    X, y = camera.values, camera.meta["lma"].to_numpy()
    fit = SpectralRegressor(wavelengths=camera.wavelengths, prior="lma").fit(X[::28], y[::28])
    assert max(fit.predict(X).max(), estimate(camera)[0]["lma"].max()) < 3 * y.max()


def test_a_prior_gives_shuffled_values_no_skill_and_does_little_harm(leaves):
    data, errors = leaves(100), []
    X, grid = data.values, data.wavelengths
    for seed in range(4):
        y = np.random.default_rng(seed).permutation(data.meta["chlorophyll"].to_numpy())
        fits = [SpectralRegressor(wavelengths=grid, prior=p) for p in ("chlorophyll", None)]
        found = [rmse(fit.fit(X[:12], y[:12]).predict(X[12:]), y[12:]) for fit in fits]
        errors.append([*found, y[12:].std()])
    ours, alone, guess = np.mean(errors, axis=0)
    assert 0.97 * guess < ours < 1.25 * alone


@pytest.mark.parametrize(
    "spoil",
    [
        lambda values, grid: -np.log10(values),
        lambda values, grid: np.gradient(values, axis=1),
        lambda values, grid: values * 4000,
        lambda values, grid: 0.1 * values + grid / 3000,  # soil
        lambda values, grid: 0 * values + 0.99,  # a white panel
        lambda values, grid: (values - values.mean(1, keepdims=True)) / values.std(),
    ],
)
def test_other_data_than_fresh_leaves_are_refused(leaves, spoil):
    data = leaves(10)
    values = spoil(data.values, data.wavelengths)
    with pytest.raises(InputError, match="fresh leaves"):
        estimate(values, data.wavelengths)
    with pytest.raises(InputError, match="fresh leaves"):
        SpectralRegressor(wavelengths=data.wavelengths, prior="lma").fit(values, data.meta["lma"])


def test_dried_leaves_are_refused():
    grid = np.arange(1000.0, 2400, 10)
    dried = Tissue(*np.outer([2, 30, 8, 0.2, 0.0005, 0.006], [0.8, 1, 1.3])).reflectance(grid)
    with pytest.raises(InputError, match="fresh leaves"):
        estimate(dried, grid)


def test_milled_cane_is_refused(mirror, request):
    views = load_views(request.config.rootpath / "data/sets/sugarcane/dataset.yaml")
    for spectra in views.values():
        with pytest.raises(InputError, match="fresh leaves"):
            estimate(10**-spectra.values, spectra.wavelengths)


def test_what_the_prior_cannot_read_is_named(leaves):
    data = leaves(10)
    with pytest.raises(InputError, match="wavelengths"):
        estimate(data.values)
    with pytest.raises(InputError, match="transmittance"):
        estimate(replace(data, quantity="transmittance"))
    with pytest.raises(InputError, match="200 nm or more"):
        estimate(data.take_bands(data.wavelengths < 650))
    with pytest.raises(InputError, match="nitrogen"):
        SpectralRegressor(prior="nitrogn").fit(data.values, data.meta["lma"])


def test_an_estimate_depends_on_its_own_leaf_alone(leaves):
    data = leaves(12)
    whole = estimate(data)[0]
    data.values[0], data.values[1, 40] = 0.99, np.nan
    table = estimate(data.take(np.arange(12)))[0]
    assert table["outside_domain"].tolist() == [True, True] + [False] * 10
    assert np.isnan(table["lma_upper"][1])
    assert_allclose(table["lma_upper"][2:], whole["lma_upper"][2:])


@pytest.mark.parametrize(
    ("column", "trait"),
    [("Chl_ab", "chlorophyll"), ("LMA_g_m2", "lma"), ("N_pct", "nitrogen"), ("C_N", None)],
)
def test_a_column_name_suggests_its_trait(column, trait):
    assert trait_like(column) == trait
