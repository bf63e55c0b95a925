from dataclasses import replace

import numpy as np
import pytest

from phytospec.datasets.load import dataset_of
from phytospec.errors import InputError
from phytospec.scans import non_samples


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def spectra(make_leaves, random):
    return make_leaves(random.normal(size=(30, 8)), N=random.normal(size=30))


@pytest.mark.parametrize("noise", [0, 0.0005, 0.004])
@pytest.mark.parametrize("n_samples", [30, 3])
def test_white_dark_and_flat_scans_are_named(spectra, random, noise, n_samples):
    odd = np.array([[1.0], [0.99], [0.0], [0.003], [0.4]]) + random.normal(0, noise, (5, 40))
    odd[1] += np.linspace(-0.01, 0.01, 40)
    odd[1, :2], odd[2, 7] = (3.0, -1.0), np.nan
    values = np.vstack([odd, spectra.values[:n_samples]])
    found = non_samples(values, spectra.wavelengths, "reflectance").tolist()
    assert found == ["white reference"] * 2 + ["dark reading"] * 2 + ["flat"] + [""] * n_samples


def test_a_white_reference_needs_no_sample_beside_it(spectra, random):
    white = random.normal(1, 0.002, (1, 40))
    assert non_samples(white, spectra.wavelengths, "reflectance")[0] == "white reference"


@pytest.mark.parametrize("quantity", ["reflectance", "unknown"])
@pytest.mark.parametrize(
    "kind",
    ["soil", "powder", "absorbance", "derivative", "snv", "noise", "counts", "noisy", "peaks"],
)
def test_samples_of_other_kinds_are_kept(spectra, random, kind, quantity):
    leaves, ramp = spectra.values, np.linspace(0, 1, 40)
    sizes, noise = random.uniform(0.1, 1, (30, 1)), random.normal(0, 0.001, (30, 40))
    values = {
        "soil": np.vstack([leaves, 0.03 + 0.2 * sizes * ramp + noise]),
        "powder": 0.99 - 0.04 * sizes * ramp + noise,
        "absorbance": -np.log10(leaves),
        "derivative": np.gradient(leaves, 15.0, axis=1),
        "snv": (leaves - leaves.mean(axis=1, keepdims=True)) / leaves.std(axis=1, keepdims=True),
        "noise": noise,
        "counts": random.poisson(4000 * leaves) * 1.0,
        "noisy": leaves + 200 * noise * (np.arange(30) < 3)[:, None],
        "peaks": sizes * (np.arange(40) == 17),
    }[kind]
    assert not non_samples(values, spectra.wavelengths, quantity).any()


def test_a_data_set_leaves_them_out_by_name(spectra):
    spectra.values[4] = 1.0
    meta = spectra.meta.astype({"N": object}).assign(bad_scan=["", "saturated", *[None] * 28])
    meta.loc[4, "N"] = "WR"
    dataset = dataset_of(replace(spectra, meta=meta, reading={"scale": 100}), "N")
    assert dataset.left_out == {"row2": "saturated", "row5": "white reference"}
    view = dataset.views["spectra"]
    assert (len(view), view.reading) == (28, {"scale": 100})
    assert not view.meta["id"].isin(list(dataset.left_out)).any()


def test_a_table_without_a_sample_is_refused(spectra):
    with pytest.raises(InputError, match="no scan is of a sample: dark reading"):
        dataset_of(replace(spectra, values=spectra.values * 0), "N")
