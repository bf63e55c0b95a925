import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from phytospec import imaging
from phytospec.errors import InputError
from phytospec.imaging import Mask, Scan, automatic_mask, calibrate, read_mask, scan
from phytospec.imaging.masks import find_mask


@pytest.fixture
def cube_of(paint, grid):
    return lambda *layers: calibrate(Scan.of_array(paint(*layers), grid))


def inside(top, bottom, left, right):
    expected = np.zeros((40, 60), bool)
    expected[top:bottom, left:right] = True
    return expected


@pytest.mark.parametrize("background", ["black", "white", "fabric"])
def test_automatic_mask_on_any_plain_background(cube_of, leaf, grid, background):
    spectrum = {"black": 0.03, "white": 0.9, "fabric": 0.03 + 0.3 * (grid > 720)}[background]
    cube = cube_of(spectrum, ((5, 30), (10, 40), leaf), ((34, 37), (50, 53), leaf))
    assert_array_equal(automatic_mask(cube).labels, inside(6, 29, 11, 39))


@pytest.mark.parametrize("panel", [((10, 30), (42, 57)), ((0, 6), (0, 60))])
@pytest.mark.parametrize("find", [automatic_mask, imaging.vegetation_mask])
def test_a_panel_in_the_scene_is_no_leaf(cube_of, leaf, find, panel):
    cube = cube_of(0.03, ((10, 30), (10, 30), leaf), (*panel, 0.95))
    assert_array_equal(find(cube).labels, inside(11, 29, 11, 29))


def test_no_mask_is_made_up(cube_of, leaf):
    for cube in (cube_of(0.03), cube_of(leaf, ((10, 20), (10, 20), 0.03))):
        with pytest.raises(InputError, match="set mask to"):
            automatic_mask(cube)


def test_objects_are_numbered_in_reading_order_across_a_dead_column(paint, grid, leaf):
    places = [((6, 16), (5, 15)), ((3, 14), (30, 45)), ((24, 35), (8, 20)), ((22, 33), (40, 50))]
    scene = paint(0.03, *((*place, leaf) for place in places))
    scene[:, 35] = np.nan
    labels = automatic_mask(calibrate(Scan.of_array(scene, grid)), separate=True).labels
    assert [labels[lines[0] + 4, samples[0] + 3] for lines, samples in places] == [1, 2, 3, 4]
    assert labels.max() == 4


@pytest.mark.parametrize(
    ("levels", "mode", "numbers"),
    [((255, 255), "L", [1, 2]), ((255, 255), "RGBA", [1, 2]), ((7, 3), "L", [7, 3])],
)
def test_supplied_masks(tmp_path, cube_of, levels, mode, numbers):
    values = levels[0] * inside(2, 9, 2, 9) + levels[1] * inside(20, 30, 20, 30)
    Image.fromarray(values.astype("u1")).convert(mode).save(tmp_path / "m.png")
    labels = read_mask(tmp_path / "m.png", cube_of(0.1), separate=True).labels
    assert [labels[5, 5], labels[25, 25]] == numbers
    assert_array_equal(read_mask(tmp_path / "m.png", cube_of(0.1)).labels, values > 0)


def test_unfit_masks_are_refused(tmp_path, cube_of):
    imaging.write_image(np.ones((60, 40)), tmp_path / "turned")
    imaging.write_image(np.zeros((40, 60)), tmp_path / "blank")
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    for name, cause in (
        ("turned.hdr", "40 pixels wide"),
        ("blank.hdr", "empty"),
        ("cut.png", "image"),
    ):
        with pytest.raises(InputError, match=cause):
            read_mask(tmp_path / name, cube_of(0.1))


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 400))
def test_means_tiles_and_pixels_match_plain_loops(seed, size, block_cells):
    rng = np.random.default_rng(seed)
    values = rng.random((12, 15, 3), "f4")
    values[rng.random(values.shape) < 0.02] = np.nan
    labels = rng.choice([0, 2, 5], (4, 3)).repeat(3, axis=0).repeat(5, axis=1).astype("u2")
    labels[0, 0] = 2
    cube, mask = calibrate(Scan.of_array(values)), Mask(labels)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "BLOCK_CELLS", block_cells)
        means, tiles = imaging.object_means(cube, mask), imaging.tile_means(cube, mask, size)
        pixels = imaging.sample_pixels(cube, mask, 7, seed)

    corners = []
    for number, mean in zip(means.meta.number, means.values, strict=True):
        assert_allclose(mean, np.nanmean(values[labels == number], axis=0), 1e-5)
        assert (pixels.meta.number == number).sum() == min(7, (labels == number).sum())
        top, left = np.argwhere(labels == number).min(axis=0)
        corners += [
            [number, y, x]
            for y in range(top, 13 - size, size)
            for x in range(left, 16 - size, size)
            if (labels[y : y + size, x : x + size] == number).all()
        ]
    assert tiles.meta[["number", "line", "sample"]].to_numpy().tolist() == corners
    for (_, y, x), tile in zip(corners, tiles.values, strict=True):
        assert_allclose(tile, np.nanmean(values[y : y + size, x : x + size], axis=(0, 1)), 1e-5)
    at = (pixels.meta["line"], pixels.meta["sample"])
    assert pixels.meta.id.is_unique
    assert_array_equal(labels[at], pixels.meta.number)
    assert_array_equal(pixels.values[~np.isnan(values[at])], values[at][~np.isnan(values[at])])


@pytest.mark.parametrize("separate", [False, True])
def test_a_shaded_flank_belongs_to_its_object(cube_of, leaf, separate):
    cube = cube_of(0.03, ((10, 30), (10, 40), leaf), ((10, 30), (32, 40), 0.02 + 0.25 * leaf))
    assert_array_equal(automatic_mask(cube, separate).labels, inside(11, 29, 11, 39))


def test_a_shadow_is_no_flank(cube_of, leaf):
    cube = cube_of(0.9, ((10, 30), (10, 30), leaf), ((10, 30), (30, 36), 0.8))
    assert_array_equal(automatic_mask(cube).labels, inside(11, 29, 11, 29))


def test_a_glow_between_objects_does_not_join_them(cube_of, leaf):
    glow = ((10, 30), (10, 50), 0.02 + 0.25 * leaf)
    cube = cube_of(0.03, glow, ((10, 30), (10, 27), leaf), ((10, 30), (33, 50), leaf))
    expected = inside(11, 29, 11, 26) + 2 * inside(11, 29, 34, 49)
    assert_array_equal(automatic_mask(cube, separate=True).labels, expected)


def test_bands_of_pure_noise_hide_no_object(paint, grid, leaf):
    scene = paint(0.03, ((10, 30), (10, 40), leaf[::-1]))
    scene[..., 25:] = np.random.default_rng(1).exponential(0.8, scene[..., 25:].shape)
    cube = calibrate(Scan.of_array(scene, grid + 1000))
    assert_array_equal(automatic_mask(cube).labels, inside(11, 29, 11, 39))


def test_a_band_and_a_threshold(cube_of, leaf):
    cube = cube_of(0.3, ((10, 30), (10, 40), leaf))
    for rule in ("800 > 0.4", "670nm<.1"):
        assert_array_equal(find_mask(cube, rule).labels, inside(11, 29, 11, 39))
    for rule, cause in (("800>40", "run from 0.2"), ("1500>0", "no band at"), ("a>1", "a rule is")):
        with pytest.raises(InputError, match=cause):
            find_mask(cube, rule)


def test_a_mask_may_be_an_array(tmp_path, cube_of):
    np.save(tmp_path / "m.npy", inside(2, 9, 2, 9))
    assert_array_equal(read_mask(tmp_path / "m.npy", cube_of(0.1)).labels, inside(2, 9, 2, 9))
