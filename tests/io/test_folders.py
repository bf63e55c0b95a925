"""Folders, patterns, replicates, grids, splices and ranges."""

import numpy as np
import pytest

from phytospec.datasets.description import FileKeys
from phytospec.datasets.load import load_views
from phytospec.errors import InputError
from phytospec.io import read_spectra, write_spectra

GRID = np.arange(350.0, 2501)


def save_columns(path, wavelengths, values):
    np.savetxt(path, np.column_stack([wavelengths, values]), delimiter="\t")


@pytest.mark.parametrize("pattern", ["{id}_*", "{id}??????", r"^(?P<id>\d+)_"])
def test_replicates_are_averaged_by_pattern(asd_folder, leaf, pattern):
    labels = asd_folder.parent / "lab.csv"
    spectra = read_spectra(asd_folder, pattern=pattern, labels=labels, replicates="average")
    assert spectra.meta["id"].tolist() == ["007", "008", "010"]
    assert spectra.meta["chl"].tolist() == [10.5, 20.5, 30.5]
    np.testing.assert_allclose(spectra.values, [leaf(GRID, b) for b in (1.01, 1.11, 1.21)])


def test_kept_replicates_form_a_group_in_a_data_set(asd_folder):
    path = asd_folder.with_name("dataset.yaml")
    path.write_text("files: {path: spectra, labels: lab.csv, pattern: '{id}_*'}\ntarget: chl")
    meta = load_views(path)["spectra"].meta
    assert meta["id"].is_unique
    assert meta["group"].tolist() == ["007", "007", "008", "008", "010", "010"]


def test_a_pattern_takes_classes_from_folders(tmp_path, asd, leaf):
    for name in ("ill/leaf10.asd", "ill/leaf2.asd", "well/leaf2.asd"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(asd(leaf(GRID)))
    meta = read_spectra(tmp_path, pattern="{state}/*").meta
    assert meta["id"].tolist() == ["ill/leaf2", "leaf10", "well/leaf2"]
    assert meta["state"].tolist() == ["ill", "ill", "well"]
    with pytest.raises(InputError, match="does not match the name 'ill/leaf2"):
        read_spectra(tmp_path, pattern="{plant}_{leaf}")


def test_other_files_and_exports_are_named_and_not_read(asd_folder):
    write_spectra(
        read_spectra(asd_folder, pattern="{id}_*", replicates="average"), asd_folder / "all.csv"
    )
    (asd_folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (asd_folder / "._007_00000.asd").write_bytes(b"\0\5")
    (asd_folder.parent / "lab.csv").rename(asd_folder / "lab.csv")
    spectra = read_spectra(asd_folder)
    assert len(spectra) == 6
    assert "2 files without spectra: lab.csv, photo.jpg." in spectra.notes
    assert any("all.csv" in note for note in spectra.notes)


def test_a_damaged_file_stops_the_folder_unless_it_is_excluded(asd_folder):
    (asd_folder / "bad.asd").write_bytes(b"as7\0")
    with pytest.raises(InputError, match=r"bad\.asd: the file is cut short"):
        read_spectra(asd_folder)
    assert len(read_spectra(asd_folder, exclude_samples=["bad.asd"])) == 6


def test_grids_are_resampled_to_their_common_range(tmp_path):
    grids = {"a": np.arange(400, 901, 5), "b": np.arange(400, 901, 5), "c": np.arange(452, 1000, 3)}
    for name, grid in grids.items():
        save_columns(tmp_path / f"{name}.txt", grid, grid / 2000)
    spectra = read_spectra(tmp_path)
    assert spectra.wavelengths.tolist() == list(range(455, 901, 5))
    np.testing.assert_allclose(spectra.values, np.tile(spectra.wavelengths / 2000, (3, 1)))


def test_files_on_different_scales_are_not_mixed(tmp_path, leaf):
    save_columns(tmp_path / "a.txt", GRID, leaf(GRID))
    save_columns(tmp_path / "b.txt", GRID, 100 * leaf(GRID))
    with pytest.raises(InputError, match=r"b\.txt like reflectance, divided by 100"):
        read_spectra(tmp_path)


def test_a_dark_sample_in_percent_is_scaled_like_its_neighbours(tmp_path, leaf):
    save_columns(tmp_path / "dark.txt", GRID, 100 * leaf(GRID, 0.1))
    save_columns(tmp_path / "leaf.txt", GRID, 100 * leaf(GRID))
    np.testing.assert_allclose(read_spectra(tmp_path).values, [leaf(GRID, 0.1), leaf(GRID)])


def test_splice_correction_recovers_the_true_spectrum(tmp_path, asd, leaf):
    drift = np.select([GRID <= 1000, GRID > 1800], [0.95, 1.03], 1)
    path = tmp_path / "leaf.asd"
    path.write_bytes(asd(leaf(GRID) * drift))
    np.testing.assert_allclose(read_spectra(path).values[0], leaf(GRID) * drift)
    np.testing.assert_allclose(
        read_spectra(path, correct_splices=True).values[0], leaf(GRID), rtol=1e-3
    )


def test_a_table_needs_its_splices_stated(tmp_path, leaf):
    path = tmp_path / "leaf.txt"
    save_columns(path, GRID, leaf(GRID) * np.where(GRID <= 1000, 0.9, 1))
    with pytest.raises(InputError, match="states no splice positions"):
        read_spectra(path, correct_splices=True)
    np.testing.assert_allclose(read_spectra(path, splices=[1000]).values[0], leaf(GRID), rtol=1e-3)


def test_ranges_and_samples_can_be_left_out(asd_folder):
    spectra = read_spectra(
        asd_folder,
        pattern="{id}_*",
        range=(400, 410),
        exclude_ranges=[(403, 408)],
        exclude_samples=["008", "010_00001.asd"],
    )
    assert spectra.wavelengths.tolist() == [400, 401, 402, 409, 410]
    assert spectra.meta["id"].tolist() == ["007", "007", "010"]
    with pytest.raises(InputError, match="did you mean '007_00001'"):
        read_spectra(asd_folder, exclude_samples=["07_00001"])
    with pytest.raises(InputError, match="run from 350 to 2500 nm"):
        read_spectra(asd_folder, range=(0.4, 1.0))


def test_a_data_set_cannot_name_files_that_dvc_would_not_watch():
    with pytest.raises(ValueError, match="into the data set's folder"):
        FileKeys(labels="../lab.csv")


def test_a_table_in_a_folder_may_hold_more_values_than_a_table_has_columns(tmp_path, leaf):
    grid = np.arange(350, 2501)
    rows = np.vstack([grid, leaf(grid, np.linspace(0.5, 1, 50)[:, None])])
    np.savetxt(tmp_path / "leaves.csv", rows, "%.4g", ",")
    assert read_spectra(tmp_path).values.shape == (50, 2151)
