import numpy as np
import pytest
from numpy.testing import assert_allclose

from phytospec.case import Case
from phytospec.datasets.cubes import load_cubes
from phytospec.datasets.description import CubeKeys
from phytospec.datasets.sampling import Sampling
from phytospec.imaging import automatic_mask, open_cube
from phytospec.training.pixels import fit_pixel_model
from phytospec.training.stack import fit_stack

BANDS = np.linspace(0, 1, 40)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def objects(count, seed, noise=0.01):
    """Return (count, 100, bands) shaded and noisy pixels, and the trait of each pixel."""
    rng = np.random.default_rng(seed)
    trait = rng.uniform(1, 4, (count, 1)) + rng.normal(0, 0.4, (count, 100))
    other = rng.uniform(1, 3, (count, 1, 1))
    absorbance = 0.3 * trait[..., None] * np.exp(-(((BANDS - 0.4) / 0.1) ** 2))
    absorbance += 0.3 * other * np.exp(-(((BANDS - 0.55) / 0.2) ** 2))
    pixels = 0.6 * np.exp(-absorbance) * rng.uniform(0.6, 1.1, (count, 100, 1))
    return pixels + rng.normal(0, noise, pixels.shape), trait


def fitted(data, pixels, rows):
    return fit_pixel_model(data, pixels, rows, [test for _, test in data.splits(5)])


def trained(pixels, y, count=20, with_pixels=None, classify=False):
    data = Case.of(pixels.mean(axis=1), y, classify=classify)
    some = pixels[:with_pixels, :count]
    return data, fitted(data, some.reshape(-1, some.shape[2]), np.arange(len(some)).repeat(count))


def mapped(model, pixels):
    values, dissent = model.predictor.predict_with_dissent(pixels)
    return values, model.domain.distance(pixels, dissent)


@pytest.mark.parametrize("with_pixels", [40, 15])
def test_a_map_shows_the_trait_within_objects_and_not_the_noise(with_pixels):
    (pixels, trait), (new, truth) = objects(40, 0), objects(30, 1)
    _, model = trained(pixels, trait.mean(axis=1), with_pixels=with_pixels)
    new_pixels = new.reshape(-1, len(BANDS))
    values, distances = mapped(model, new_pixels)
    errors = values.reshape(truth.shape) - truth
    # A map that only repeated its object's value would be off by 0.4.
    assert rms(errors) < 0.2
    assert rms(errors.mean(axis=1)) < 0.05
    assert (distances > 1).mean() < 0.1
    assert (np.abs(errors.ravel()) < model.intervals.half_widths(values, distances)).mean() > 0.85
    assert (mapped(model, new_pixels[:, ::-1])[1] > 1).mean() > 0.9


def test_classes():
    (pixels, trait), (new, truth) = objects(40, 0), objects(30, 1)
    _, model = trained(pixels, trait.mean(axis=1) > 2.5, classify=True)
    probabilities, _ = mapped(model, new.reshape(-1, len(BANDS)))
    assert model.intervals is None
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == (truth.ravel() > 2.5)).mean() > 0.85


def test_a_target_of_noise_gets_intervals_as_wide_as_its_spread():
    pixels, _ = objects(30, 0)
    pixels += np.random.default_rng(2).normal(0, 0.02, (30, 1, len(BANDS)))
    _, model = trained(pixels, np.random.default_rng(3).normal(size=30))
    assert model.intervals.half_widths(np.zeros(1), np.zeros(1)) > 1.3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ["one pixel", "no noise", "two bands", "a dead band", "counts"])
def test_plain_data_still_give_a_model(case):
    pixels, trait = objects(20, 0)
    pixels = {
        "no noise": pixels.mean(axis=1, keepdims=True).repeat(20, axis=1),
        "two bands": pixels[..., [16, 22]],
        "a dead band": pixels * (BANDS > 0),
        "counts": (pixels * 4000).round(),
    }.get(case, pixels)
    data, model = trained(pixels, trait.mean(axis=1), 1 if case == "one pixel" else 20)
    assert rms(model.predictor.predict(data.X) - data.y) < 0.6 * data.y.std()


def test_maps_of_seeds_that_were_held_out(mirror):
    folder = mirror / "seeds"
    loaded = load_cubes(CubeKeys(labels="oil.xlsx"), folder, Sampling())
    seeds, pixels = loaded.views["spectra"], loaded.pixels
    data = Case.of(seeds.values, seeds.meta["Oil_Content"].to_numpy(), None, seeds.wavelengths)
    owners = pixels.meta.id.map({name: row for row, name in enumerate(seeds.meta.id)}).to_numpy()
    from_mean, from_map, flagged = np.empty((3, len(seeds)))
    for train, test in data.splits(3):
        kept = np.isin(owners, train)
        model = fitted(data.take(train), pixels.values[kept], np.searchsorted(train, owners[kept]))
        from_mean[test] = fit_stack(data.take(train)).predict(data.X[test])
        for row in test:
            cube = open_cube(folder / f"{seeds.meta.id[row]}.npy")
            inside = cube.read(0, cube.shape[0])[automatic_mask(cube).labels > 0]
            values, distances = mapped(model, inside.astype(float))
            from_map[row], flagged[row] = values.mean(), (distances > 1).mean()
    assert flagged.mean() < 0.1
    assert rms(from_map - data.y) < 1.2 * rms(from_mean - data.y)
