from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.datasets.load import load_dataset
from phytospec.datasets.sampling import Sampling

SETS = Path(__file__).parents[2] / "data" / "sets"


@cache
def load(name, **sampling):
    return load_dataset(SETS / name, Sampling(**sampling))


def outline(view):
    assert np.isfinite(view.values).all()
    assert (np.diff(view.wavelengths) > 0).all()
    assert view.meta.id.is_unique
    return (*view.values.shape, view.meta.group.nunique(), *view.wavelengths[[0, -1]].round())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pothos-twin", (36, 3149, 6, 450, 1050)),
        ("imisomap-twin", (114, 3501, 114, 400, 1100)),
        ("ramie-twin", (430, 2031, 215, 420, 2450)),
        ("eggplant-twin", (102, 448, 102, 400, 999)),
    ],
)
def test_twins_have_the_published_design(name, expected):
    data = load(name)
    assert outline(data.views["spectra"]) == expected
    assert data.origin == "simulated"
    assert not any("Scaled down" in note for note in data.notes)


@pytest.mark.parametrize(
    ("name", "target", "count", "sd"),
    [
        ("pothos-twin", "chlorophyll", 36, 12.8),
        ("imisomap-twin", "chlorophyll", 55, 8.1),
        ("imisomap-twin", "water", 59, 1.6),
        ("eggplant-twin", "nitrogen", 102, 9.5),
    ],
)
def test_targets_have_the_published_spread(name, target, count, sd):
    values = load(name).views["spectra"].meta[target]
    assert values.count() == count
    assert values.std() == pytest.approx(sd, rel=0.15)


@pytest.mark.parametrize("twin", ["pothos", "imisomap", "ramie", "eggplant", "pueraria"])
def test_twins_scale_down_and_follow_their_seed(twin):
    first, again, other = (
        load_dataset(SETS / f"{twin}-twin", Sampling(seed=seed, twin_objects=4))
        for seed in (1, 1, 2)
    )
    assert any("Scaled down to 4" in note for note in first.notes)
    for name, view in first.views.items():
        assert view.meta.dropna(subset=next(iter(first.targets))).group.nunique() == 4
        assert_array_equal(view.values, again.views[name].values)
        assert not np.allclose(view.values[0], other.views[name].values[0])


def test_diseased_ramie_looks_as_the_paper_describes():
    view = load("ramie-twin").views["spectra"]
    diseased = view.meta.health == "diseased"
    ratio = view.values[diseased].mean(axis=0) / view.values[~diseased].mean(axis=0)
    assert (np.interp([550, 1430, 2000], view.wavelengths, ratio) > 1.1).all()
    assert_allclose(np.interp([800, 1000, 1300], view.wavelengths, ratio), 1, atol=0.03)


def test_eggplant_pixels_come_from_their_sample():
    data = load("eggplant-twin")
    assert data.pixels.meta.id.tolist() == data.views["spectra"].meta.id.repeat(20).tolist()
    means = data.pixels.values.reshape(102, 20, 448).mean(axis=1)
    assert_allclose(means, data.views["spectra"].values, atol=0.04)


def test_pueraria_has_about_the_published_tiles_a_slice():
    views = load("pueraria-twin", twin_objects=84).views
    for lens, bands, tiles in (("VNIR", 108, 15464), ("SWIR", 288, 12073)):
        n_tiles, n_bands, n_slices, *_ = outline(views[lens])
        assert (n_bands, n_slices) == (bands, 84)
        assert n_tiles / 84 == pytest.approx(tiles / 838, rel=0.1)
    assert set(views["VNIR"].meta.group) == set(views["SWIR"].meta.group)


@pytest.mark.parametrize(
    ("name", "expected", "first_targets"),
    [
        ("angers-chlorophyll", (276, 601, 276, 450, 1050), [12.54]),
        ("angers-leaves", (276, 701, 276, 400, 1100), [12.54, 100 * 122 / 177]),
        ("angers-traits", (276, 2001, 276, 400, 2400), [12.54, 122, 55]),
        ("ely-crops-nitrogen", (178, 448, 178, 500, 2400), [2103.694 / 36.4]),
        ("ely-crops-traits", (178, 1901, 178, 500, 2400), [2103.694 / 36.4, 167.63, 36.4]),
        ("myrtle-rust", (464, 201, 24, 505, 2500), ["Treated"]),
    ],
)
def test_public_sets(public_sets, name, expected, first_targets):
    data = load(name)
    view = data.views["spectra"]
    assert outline(view) == expected
    assert view.meta.loc[0, list(data.targets)].tolist() == pytest.approx(first_targets)
    assert 0.4 < view.values.max() < 1
    assert (data.origin, bool(data.credit)) == ("real", True)


def test_indian_pines_has_the_same_rows_in_both_views(public_sets):
    views = load("indian-pines").views
    assert outline(views["VNIR"]) == (8756, 64, 34, 400, 995)
    assert outline(views["SWIR"]) == (8756, 136, 34, 1004, 2499)
    capped = load("indian-pines", tiles_per_object=5).views
    assert capped["VNIR"].meta.equals(capped["SWIR"].meta)
    assert (len(capped["VNIR"]), capped["VNIR"].quantity) == (170, "counts")
