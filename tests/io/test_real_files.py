"""Public instrument files, against the values on which other readers agree."""

import json

import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.io import ReadOptions, read_spectra
from phytospec.io.envi_header import read_header
from phytospec.io.formats.detect import parse_file

OUR_NAMES = {"percent_relative": "reflectance", "irradiance": "radiance"}
NO_PLANT_AND_NO_HEADER = ("BB_PF21_4.txt",)


@pytest.mark.parametrize("kind", ["asd", "viewspec", "ocean", "svc", "sed", "envi", "table", ".."])
def test_files_read_as_other_readers_agree(mirror, kind):
    answers = json.loads((mirror / "formats/expected.json").read_text(encoding="utf-8"))
    answers = [answer for answer in answers if answer["file"].startswith(f"{kind}/")]
    assert answers
    for answer in answers:
        path = mirror / "formats" / answer["file"]
        stored = parse_file(path, ReadOptions())
        assert stored.values.shape == (answer["n_spectra"], answer["n_bands"]), path
        assert np.isnan(stored.values).sum() >= answer["n_nan"], path

        spectra = read_spectra(path)
        if path.name in NO_PLANT_AND_NO_HEADER:
            assert spectra.quantity == "unknown"
            spectra = read_spectra(path, quantity="reflectance")
        assert spectra.quantity == OUR_NAMES.get(answer["quantity"], answer["quantity"]), path
        assert (np.diff(spectra.wavelengths) > 0).all(), path
        assert (len(spectra.wavelengths) == answer["n_bands"]) == answer["wavelengths_increase"]
        assert spectra.wavelengths[[0, -1]] == pytest.approx(
            [answer["first_nm"], answer["last_nm"]], abs=0.01
        )
        for point in answer["first_spectrum"]:
            band = np.abs(spectra.wavelengths - point["nm"]).argmin()
            assert spectra.wavelengths[band] == pytest.approx(point["nm"], abs=0.01), path
            assert spectra.values[0, band] == pytest.approx(point["value"], rel=1e-6), path


def test_asd_binary_equals_the_vendors_export(mirror):
    binary = read_spectra(mirror / "formats/asd/ribb00003.asd")
    export = read_spectra(mirror / "formats/viewspec/ribb00003.asd.txt")
    np.testing.assert_allclose(binary.values, export.values, rtol=1e-12)
    assert binary.meta["id"].tolist() == export.meta["id"].tolist() == ["ribb00003"]


def test_usgs_fill_values_become_missing(mirror):
    stored = parse_file(mirror / "formats/envi/s06av95a_envi.sli", ReadOptions())
    assert np.isnan(stored.values).sum() == 50067


def test_counts_among_reflectance_files_are_named(mirror):
    with pytest.raises(InputError, match=r"v7sample00000\.asd: holds counts"):
        read_spectra(mirror / "formats/asd")
    assert len(read_spectra(mirror / "formats/asd", exclude_samples=["v7sample00000"])) == 5


def test_a_library_joins_its_sidecar(mirror):
    folder = mirror / "formats/envi"
    meta = read_spectra(folder / "library_berlin.sli", labels=folder / "library_berlin.csv").meta
    assert meta.loc[0, ["id", "level_3"]].tolist() == ["red clay tile 1", "roof"]


def test_every_camera_header_gives_its_wavelengths(mirror):
    paths = [*mirror.glob("formats/cube/*/*.hdr"), *mirror.glob("maize-kernel/*.hdr")]
    assert len(paths) == 8
    for header in map(read_header, paths):
        assert header.wavelengths.shape == header.shape[2:]
        assert 350 < header.wavelengths.min() < header.wavelengths.max() < 2600
        assert header.interleave == "bil"
