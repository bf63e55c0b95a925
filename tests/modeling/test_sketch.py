"""A large map comes from a sketch, and must say what a table of the same spectra does."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from phytospec.datasets.load import load_dataset
from phytospec.imaging import Scan, calibrate
from phytospec.modeling import compare, dataset_of
from phytospec.prediction import maps
from phytospec.prediction.sketch import ROUGH_TO_FINE, Roughness, sketched
from phytospec.prediction.windows import Window, Windowed


@pytest.fixture(autouse=True)
def small_maps_are_sketched(monkeypatch):
    monkeypatch.setattr(maps, "_FEWEST_TO_SKETCH", 1)


def map_and_table(model, pixels, **options):
    """Their outputs, a row a pixel, and whether the map says that it is approximate."""
    image = pixels.reshape(20, -1, pixels.shape[1]).astype(np.float32)
    cube = calibrate(Scan.of_array(image, model.wavelengths))
    mapped, notes = maps.predict_map(model, cube, **options)
    table = model.outputs(image.reshape(pixels.shape).astype(float))
    return mapped.reshape(table.shape), table, any("approximated" in note for note in notes)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("snv", [False, True])
@pytest.mark.parametrize(("n_features", "derivative"), [(30, 0), (11, 0), (30, 1), (11, 2)])
def test_weights_on_features_are_weights_on_bands(leaves, snv, n_features, derivative):
    shape = {"n_features": n_features, "derivative": derivative, "snv": snv}
    window = Window(start=5, stop=35, log_floor=0.01, gaps=(20,), **shape)
    windowed, weights = (
        Windowed(leaves(9).values),
        np.random.default_rng(0).normal(size=(n_features, 3)),
    )
    sums = (
        windowed.bands(window) @ window.on_bands(weights) * (windowed.snv(window)[1] if snv else 1)
    )
    assert_allclose(sums, windowed.features(window) @ weights, atol=1e-10)


def test_finer_sketches_come_nearer(regression, leaves):
    predictor, new = regression.model.predictor, leaves(200, seed=1).values
    errors = [
        rms(sketched(predictor, one).predict(new.astype(np.float32)) - predictor.predict(new))
        for one in ROUGH_TO_FINE
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.002 * regression.model.validation["rmse"]


@pytest.mark.parametrize("noise", [0, 0.003])
def test_a_map_of_values_is_near_the_table(regression, leaves, noise):
    pixels = leaves(4000, seed=2).values
    pixels += np.random.default_rng(0).normal(0, noise, pixels.shape)
    mapped, table, is_sketched = map_and_table(regression.model, pixels)
    assert is_sketched
    assert 0 < rms((mapped - table)[:, 0] / (table[:, 2] - table[:, 0])) < 0.06
    assert np.mean(mapped[:, -2] != table[:, -2]) < 0.02


def test_a_map_of_classes_is_near_the_table(classification, leaves):
    mapped, table, is_sketched = map_and_table(classification.model, leaves(4000, seed=2).values)
    assert is_sketched
    assert rms((mapped - table)[:, 1:-2]) < 0.006
    assert np.mean(mapped[:, 0] != table[:, 0]) < 0.005


def test_an_exact_map_is_the_table(regression, leaves):
    pixels = leaves(200, seed=2).values
    assert map_and_table(regression.model, pixels)[2]
    mapped, table, is_sketched = map_and_table(regression.model, pixels, exact=True)
    assert not is_sketched
    assert_allclose(mapped, table, rtol=1e-6)


def test_a_sketch_that_is_too_rough_is_not_used(regression, leaves, monkeypatch):
    monkeypatch.setattr(maps, "ROUGH_TO_FINE", [Roughness(10, 2)])
    mapped, table, is_sketched = map_and_table(regression.model, leaves(200, seed=2).values)
    assert not is_sketched
    assert_allclose(mapped, table, rtol=1e-6)


def test_empty_flat_and_no_data_pixels_are_flagged_as_in_the_table(regression, leaves):
    pixels = leaves(400, seed=2).values
    pixels[::7], pixels[1::7], pixels[2::7], pixels[3::70] = np.nan, 0, 0.3, -1e30
    mapped, table, _ = map_and_table(regression.model, pixels)
    odd = ~(table[:, -1] < 2)
    assert odd.sum() > 170
    assert_allclose(mapped[odd, -2], table[odd, -2])


@pytest.mark.usefixtures("public_sets")
def test_real_pixels_of_seeds_are_near_the_table():
    seeds = load_dataset(Path(__file__).parents[2] / "data/sets/seeds-oil")
    (means,) = seeds.views.values()
    model = compare(dataset_of(means, "oil", independent=True), papers=(), folds=2).model
    mapped, table, is_sketched = map_and_table(model, seeds.pixels.values)
    assert is_sketched
    assert rms((mapped - table)[:, 0]) < 0.1 * table[:, 0].std()
    assert np.mean(mapped[:, -2] != table[:, -2]) < 0.01
