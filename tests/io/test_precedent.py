"""New files are read as a model's own were, but never against what they state."""

import json
import subprocess
import sys

import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.io import read_spectra, reading_for, write_spectra
from phytospec.io.splices import correct_splices, corrected_splices

GRID = np.arange(350.0, 2501)
DRIFT = np.select([GRID <= 1000, GRID > 1800], [0.95, 1.03], 1)


@pytest.fixture
def save(tmp_path):
    def save_rows(name, *rows):
        np.savetxt(tmp_path / name, rows, delimiter=",", fmt="%.12g")
        return tmp_path / name

    return save_rows


def read_like(earlier, path, **given):
    return read_spectra(path, **reading_for(json.loads(json.dumps(earlier.reading)), given))


@pytest.mark.parametrize("scale", [2, 100, 255, 10000])
def test_a_scale_serves_files_that_need_it_and_no_others(save, tmp_path, asd, leaf, scale):
    earlier = read_spectra(save("old.csv", GRID, scale * leaf(GRID)), scale=scale)
    (tmp_path / "new.asd").write_bytes(asd(leaf(GRID, 0.7)))
    paths = [tmp_path / "new.asd", save("same.csv", GRID, scale * leaf(GRID, 0.7))]
    paths += [save("fractions.csv", GRID, leaf(GRID, 0.7))] if scale >= 100 else []
    for path in paths:
        np.testing.assert_allclose(read_like(earlier, path).values[0], leaf(GRID, 0.7))
    assert read_like(earlier, paths[1], scale=1).values.max() > 0.3 * scale


def test_a_dead_leaf_is_scaled_like_the_green_ones(save, leaf):
    earlier = read_spectra(save("old.csv", GRID, 100 * leaf(GRID)))
    spectra = read_like(earlier, save("new.csv", GRID, 20 + GRID / 100))
    assert (spectra.quantity, spectra.values[0, 0]) == ("reflectance", 0.235)


def test_a_quantity_is_not_forced_on_what_is_evidently_another(save, leaf):
    earlier = read_spectra(save("old.csv", GRID, GRID / 4000), quantity="absorbance")
    assert read_like(earlier, save("same.csv", GRID, GRID / 3000)).quantity == "absorbance"
    assert read_like(earlier, save("leaf.csv", GRID, leaf(GRID))).quantity == "reflectance"
    earlier = read_spectra(save("old.csv", GRID, leaf(GRID)), quantity="transmittance")
    assert read_like(earlier, save("leaf.csv", GRID, leaf(GRID))).quantity == "transmittance"


@pytest.mark.parametrize("ends", [(4000, 10000), (500, 1800)])
def test_a_unit_serves_only_axes_like_the_earlier_one(save, tmp_path, ends):
    axis = np.linspace(*ends, 60)
    path = save("old.csv", axis, axis / 20000)
    earlier = read_spectra(path, axis_unit="cm-1")
    write_spectra(earlier, tmp_path / "converted.csv")
    for again in (path, tmp_path / "converted.csv"):
        np.testing.assert_allclose(read_like(earlier, again).wavelengths, 1e7 / axis[::-1])


def test_a_bare_table_is_read_again_with_or_without_its_lab_values(save, leaf):
    grid, values = GRID[::20], leaf(GRID[::20])
    bands = save("bands.txt", grid)
    path = save("old.csv", [*values, 7], [*values, 8])
    earlier = read_spectra(path, no_header=True, meta_columns=[-1], wavelengths=bands)
    bands.unlink()
    for again in (path, save("new.csv", values, values), save("headed.csv", grid, values, values)):
        spectra = read_like(earlier, again)
        np.testing.assert_allclose(spectra.values, [values, values])
        assert spectra.wavelengths.tolist() == grid.tolist()
    assert read_like(earlier, save("own.csv", grid + 5, values)).wavelengths[0] == 355


def test_splices_are_each_files_own_or_else_the_earlier_ones(save, tmp_path, asd, leaf):
    (tmp_path / "old.asd").write_bytes(asd(leaf(GRID) * DRIFT))
    earlier = read_spectra(tmp_path / "old.asd", correct_splices=True)
    raw, corrected = save("raw.csv", GRID, leaf(GRID) * DRIFT), tmp_path / "corrected.csv"
    write_spectra(earlier, corrected)
    for path in (tmp_path / "old.asd", raw, corrected):
        np.testing.assert_allclose(read_like(earlier, path).values, earlier.values, rtol=1e-9)
    with pytest.raises(InputError, match="states no splice"):
        read_spectra(raw, **reading_for({"correct_splices": True}, {}))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("digits", [None, 6, 5])
def test_a_correction_is_recognised_and_nothing_else_is(leaf, seed, digits):
    random = np.random.default_rng(seed)
    clean = leaf(GRID, random.uniform(0.7, 1.2, (30, 1)))
    noisy = clean * DRIFT + random.normal(0, 5e-4, clean.shape)
    centres = random.choice(GRID, (5, 1)) + 0.5
    bumps = random.random((30, 5)) @ np.exp(-(((GRID - centres) / 30) ** 2))
    knots = np.array([np.interp(GRID, GRID[::9], row[::9]) for row in noisy])

    def found(values):
        return corrected_splices(values if digits is None else values.round(digits), GRID)

    assert found(correct_splices(noisy, GRID, [1000, 1830])) == (1000, 1830)
    for values in (
        noisy,
        noisy[:1],
        clean,
        clean * DRIFT,
        bumps,
        knots,
        0 * clean,
        clean * 0 + GRID,
    ):
        assert found(values) == ()


def test_the_help_needs_no_heavy_library():
    code = "import sys, phytospec.cli; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
