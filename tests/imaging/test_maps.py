import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.cli import main
from phytospec.datasets.cube_files import cubes_in
from phytospec.imaging import open_cube
from phytospec.io.envi_header import read_header

PLACE = {
    "map info": "UTM, 1, 1, 500000, 4000000, 0.5, 0.5, 33, North, WGS-84",
    "coordinate system string": 'PROJCS["WGS_1984_UTM_Zone_33N",UNIT["Meter",1.0]]',
}


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture(scope="module")
def scene(grid, leaf):
    """Make the counts of a leaf on black, whose two halves differ in trait by 1."""

    def make(trait, seed):
        rng = np.random.default_rng(seed)
        halves = trait + np.where(np.arange(16) < 8, -0.5, 0.5)[:, None]
        values = np.full((20, 24, len(grid)), 0.03)
        values[3:17, 4:20] = leaf * (1 - 0.1 * halves * np.exp(-(((grid - 850) / 40) ** 2)))
        return (4000 * (values + rng.normal(0, 0.004, values.shape))).round()

    return make


@pytest.fixture(scope="module")
def model(tmp_path_factory, scene, grid):
    folder = tmp_path_factory.mktemp("leaves")
    traits = np.random.default_rng(0).uniform(1, 5, 16)
    for number, trait in enumerate(traits):
        np.savez(folder / f"leaf{number}", cube=scene(trait, number), wavelengths=grid)
    rows = "".join(f"leaf{number},{trait}\n" for number, trait in enumerate(traits))
    (folder / "lab.csv").write_text(f"id,N\n{rows}")
    (folder / "dataset.yaml").write_text("cubes: {labels: lab.csv}\ntarget: N\nindependent: true\n")
    out = tmp_path_factory.mktemp("compared") / "out"
    assert run("compare", folder, "--out", out, "--folds", 2, "--papers") == 0
    return out / "model"


def planes(path):
    values = open_cube(path).read(0, 20)
    return dict(zip(read_header(path).items("band names"), values.transpose(2, 0, 1), strict=True))


def test_a_bare_array_of_counts_is_masked_and_mapped(tmp_path, model, scene):
    np.save(tmp_path / "new.npy", scene(3, 99).transpose(2, 0, 1))
    assert run("predict", model, tmp_path / "new.npy", "--out", tmp_path / "map") == 0
    found = planes(tmp_path / "map.hdr")
    assert_array_equal(np.argwhere(~np.isnan(found["prediction"]))[[0, -1]], [[4, 5], [15, 18]])
    halves = [np.nanmean(half) for half in np.hsplit(found["prediction"], 2)]
    assert_allclose(halves, [2.5, 3.5], atol=0.15)
    assert np.nanmean(found["outside_domain"]) < 0.2

    assert run("predict", model, tmp_path / "new.npy", "--out", tmp_path / "map", "--mask=all") == 0
    assert planes(tmp_path / "map.hdr")["outside_domain"][:3].all()


def test_a_close_up_is_mapped_whole(tmp_path, model, scene):
    np.save(tmp_path / "new.npy", np.tile(scene(3, 99)[5:15, 5:11], (2, 1, 1)))
    assert run("predict", model, tmp_path / "new.npy", "--out", tmp_path / "map") == 0
    assert_allclose(planes(tmp_path / "map.hdr")["prediction"].mean(), 2.5, atol=0.15)


def test_other_bands_need_their_wavelengths(tmp_path, model, scene, grid, capsys):
    np.save(path := tmp_path / "new.npy", np.pad(scene(3, 99), [(0, 0), (0, 0), (0, 1)], "edge"))
    command = ("predict", model, path, "--out", tmp_path / "map", "--band-axis", "last")
    assert run(*command) == 1
    assert "--wavelengths" in capsys.readouterr().err
    assert run(*command, "--wavelengths", grid[0], grid[-1] + 15) == 0
    assert_allclose(np.nanmean(planes(tmp_path / "map.hdr")["prediction"]), 3, atol=0.15)


def test_a_map_keeps_its_place(tmp_path, model, scene, grid, write_cube):
    extra = "\n".join(f"{key} = {{{value}}}" for key, value in PLACE.items())
    cube = write_cube(tmp_path / "new", scene(3, 99).astype("u2"), grid, extra=extra)
    assert run("predict", model, cube, "--out", tmp_path / "map") == 0
    assert PLACE.items() <= read_header(tmp_path / "map.hdr").fields.items()

    tags = {33550: (0.5, 0.5, 0), 33922: (0, 0, 0, 5e5, 4e6, 0)}
    extratags = [(code, "d", len(value), value) for code, value in tags.items()]
    keys = {"photometric": "minisblack", "planarconfig": "contig", "extratags": extratags}
    tifffile.imwrite(tmp_path / "geo.tif", scene(3, 99), **keys)
    assert run("predict", model, tmp_path / "geo.tif", "--out", tmp_path / "geomap") == 0
    with tifffile.TiffFile(tmp_path / "geomap.tif") as tiff:
        assert {code: tiff.pages[0].tags[code].value for code in tags} == tags
        assert_allclose(tiff.asarray()[..., 0], planes(tmp_path / "map.hdr")["prediction"], 1e-5)


def test_a_map_replaces_no_input(tmp_path, model, scene, grid, write_cube):
    header = write_cube(tmp_path / "new", scene(3, 99).astype("u2"), grid)
    header.with_suffix(".raw").unlink()
    np.save(tmp_path / "leaf.npy", scene(3, 99))
    before = header.read_bytes()
    command = ("predict", model, tmp_path / "leaf.npy", "--force", "--out")
    assert run(*command, tmp_path / "new") == 1
    assert header.read_bytes() == before
    # Once written, leaf.hdr must not pass for the header of leaf.npy.
    assert run(*command, tmp_path / "leaf") == 0
    assert open_cube(tmp_path / "leaf.npy").has_wavelengths
    assert cubes_in(tmp_path) == [tmp_path / "leaf.npy"]


def test_compare_draws_the_masks_beside_its_model(model):
    assert (model.parent / "masks/masks-1.png").read_bytes().startswith(b"\x89PNG")
