import json
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from phytospec.datasets.load import load_dataset
from phytospec.errors import InputError
from phytospec.grid import resample
from phytospec.io import read_spectra
from phytospec.modeling import compare, dataset_of, evaluate, load_model, save_model
from phytospec.spectra import Spectra

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", ["stack", "ten-band", "classes"])
def test_format_1_models_predict_as_when_they_were_saved(name):
    table, _ = load_model(SAVED / f"format-1-{name}").predict(read_spectra(SAVED / "spectra.csv"))
    saved = pd.read_csv(SAVED / f"format-1-{name}.csv")
    assert_frame_equal(table.iloc[:, : saved.shape[1]], saved, check_dtype=False)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["targets", "pipeline", "prior"])
def test_format_2_models_predict_as_when_they_were_saved(name):
    table, _ = load_model(SAVED / f"format-2-{name}").predict(read_spectra(SAVED / "spectra.csv"))
    saved = pd.read_csv(SAVED / f"format-2-{name}.csv", keep_default_na=False)
    assert_frame_equal(table[saved.columns], saved, check_dtype=False)


def test_saving_changes_no_prediction(regression, leaves, tmp_path):
    save_model(regression.model, tmp_path / "model")
    new = leaves(5, seed=1)
    assert_frame_equal(load_model(tmp_path).predict(new)[0], regression.model.predict(new)[0])


def rewritten(path, change):
    with zipfile.ZipFile(SAVED / "format-1-stack") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    content = json.loads(files["model.json"])
    change(content, files)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (files | {"model.json": json.dumps(content)}).items():
            archive.writestr(name, data)
    return path


def npy(array):
    np.save(buffer := BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c, f: c.update(phytospec_model_format=9, extra=1), "format 9.*upgrade"),
        (lambda c, f: c.pop("domain"), "damaged.*domain"),
        (lambda c, f: c.update(classes=["a", "b"]), "damaged"),
        (lambda c, f: f.pop("arrays/3.npy"), "array is missing"),
        (lambda c, f: f.update({c["predictor"]["landmarks"]: npy(np.ones((2, 2)))}), "shape"),
        (lambda c, f: f.update({"arrays/1.npy": npy(np.array([np.nan]))}), "not finite"),
        (lambda c, f: f.update({"arrays/1.npy": npy(np.array([{}]))}), "allow_pickle"),
    ],
)
def test_unsound_files_are_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_model(rewritten(tmp_path / "model", change))


@given(st.floats(0, 0.999), st.booleans())
def test_altered_bytes_are_refused_or_harmless(tmp_path_factory, place, truncate):
    original = SAVED / "format-1-ten-band"
    data = bytearray(original.read_bytes())
    data[at := int(place * len(data))] ^= 0x55
    path = tmp_path_factory.mktemp("altered") / "model"
    path.write_bytes(data[:at] if truncate else data)
    try:
        model = load_model(path)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert model.model_dump() == load_model(original).model_dump()


def test_intervals_cover_and_few_new_leaves_are_flagged(regression, leaves):
    figures = evaluate(regression.model, leaves(1000, seed=1)).figures
    assert 0.85 <= figures["coverage"] <= 0.96
    assert figures["outside_domain"] < 0.1


def test_real_leaves_noisy_ones_and_soil(mirror):
    (spectra,) = load_dataset(
        Path(__file__).parents[2] / "data/sets/ely-crops-traits"
    ).views.values()
    new = np.arange(len(spectra)) % 2 == 1
    found = compare(dataset_of(spectra.take(~new), "nitrogen"), papers=())
    assert found.findings[0].row("stack")["ratio_to_baseline"] < 1
    assert evaluate(found.model, spectra.take(new)).figures["outside_domain"] <= 0.1
    noise = np.random.default_rng(0).normal(0, 0.0015, spectra.values.shape)
    noisy = replace(spectra, values=spectra.values + noise).take(new)
    assert evaluate(found.model, noisy).figures["outside_domain"] > 0.5
    soil = read_spectra(mirror / "formats/viewspec/asd-Rfr-soil.tsv")
    assert found.model.predict(soil)[0]["outside_domain"].all()


def test_other_grids_are_matched(regression, leaves):
    spectra = leaves(5, seed=1)
    fine = np.arange(500.0, 891)
    other = Spectra(resample(spectra.values, spectra.wavelengths, fine), fine, spectra.meta)
    assert_frame_equal(regression.model.predict(other)[0], regression.model.predict(spectra)[0])


def test_percent_of_unknown_quantity_is_rescaled(regression, leaves):
    spectra = leaves(5, seed=1)
    table, notes = regression.model.predict(
        replace(spectra, values=100 * spectra.values, quantity="unknown")
    )
    assert_allclose(table["prediction"], regression.model.predict(spectra)[0]["prediction"])
    assert "0.01" in notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.take_bands(s.wavelengths > 600), "lack 500-600"),
        (lambda s: s.take_bands(np.abs(s.wavelengths - 700) > 30), "lack 670-730"),
        (lambda s: replace(s, quantity="counts"), "takes reflectance"),
        (lambda s: replace(s, has_wavelengths=False), "cannot be matched"),
    ],
)
def test_unsuited_spectra_are_refused(regression, leaves, change, message):
    with pytest.raises(InputError, match=message):
        regression.model.predict(change(leaves(3)))


def test_rows_with_missing_bands_and_clashing_columns_are_kept(classification, leaves):
    spectra = leaves(4, seed=1)
    spectra.values[2, 5] = np.nan
    spectra.meta["prediction"] = "mine"
    table, notes = classification.model.predict(spectra)
    assert table["prediction"].isna().tolist() == [False, False, True, False]
    assert (table["input_prediction"] == "mine").all()
    assert_allclose(table.filter(like="probability").dropna().sum(axis=1), 1)
    assert "s2" in notes[0]


def test_ten_band_model_takes_a_filter_sensors_readings(leaves):
    spectra = leaves(40, grid=np.arange(500.0, 900, 2))
    found = compare(dataset_of(spectra, "trait"), save="ten-band", papers=(), folds=2)
    model = found.model
    readings = model.predictor.inputs(model.on_grid(spectra.values, spectra.wavelengths))
    sensor = Spectra(readings, found.findings[0].filter_centres.round(), spectra.meta)
    assert len(model.wavelengths) <= 50
    assert_frame_equal(model.predict(sensor)[0], model.predict(spectra)[0])
