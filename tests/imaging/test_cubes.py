import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.errors import InputError
from phytospec.imaging import Scan, calibrate, fill_dead, open_cube, scan, write_image


def whole(cube):
    return np.concatenate([block for _, block in cube.blocks()])


def counts(level, lines=6):
    return Scan.of_array(np.full((lines, 5, 4), level, "u2"))


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize("dtype", ["u1", ">i2", "<u2", ">f4", "<f8"])
def test_every_layout_reads_back_in_blocks(tmp_path, write_cube, monkeypatch, interleave, dtype):
    monkeypatch.setattr(scan, "BLOCK_CELLS", 45)
    values = np.arange(140).reshape(7, 5, 4).astype(dtype)
    cube = open_cube(write_cube(tmp_path / "a", values, interleave=interleave, offset=13))
    assert [start for start, _ in cube.blocks()] == [0, 2, 4, 6]
    assert_array_equal(whole(cube), values)
    assert cube.quantity != "reflectance"


@pytest.mark.parametrize("reference_lines", [1, 4, 6, 9])
def test_references_recover_reflectance_and_mask_dead_cells(monkeypatch, reference_lines):
    monkeypatch.setattr(scan, "BLOCK_CELLS", 45)
    rng = np.random.default_rng(0)
    truth, response = rng.random((6, 5, 4)), rng.uniform(1000, 3000, (5, 4))
    response[1, 2], response[3, 0] = 0, 2
    dark = np.zeros((reference_lines, 1, 1)) + rng.uniform(90, 110, (5, 4))
    scans = map(Scan.of_array, (dark[0] + truth * response, dark + 0.5 * response, dark))
    truth[:, 1, 2] = truth[:, 3, 0] = np.nan
    assert_allclose(whole(calibrate(*scans, white_reflectance=0.5)), truth, atol=1e-5)


def test_full_frame_white_corrects_lighting_along_the_scan():
    light = np.linspace(1000, 2000, 6)[:, None, None] * np.ones((5, 4))
    assert_allclose(whole(calibrate(Scan.of_array(0.3 * light), Scan.of_array(light))), 0.3, 1e-6)


def test_a_shorter_exposure_of_the_white_is_corrected_for(tmp_path, write_cube):
    scene = write_cube(tmp_path / "a", np.full((3, 2, 2), 1000, "u2"), extra="tint = 20")
    white = write_cube(tmp_path / "w", np.full((1, 2, 2), 2000, "u2"), extra="tint = 10")
    assert_allclose(whole(open_cube(scene, white)), 0.25, 1e-6)


@pytest.mark.parametrize(
    ("white", "dark", "cause"),
    [
        (counts(100), counts(3000), "swapped"),
        (counts(65535), counts(100), "saturated"),
        (counts(110), counts(100), "far darker"),
        (None, counts(100), "needs a white"),
        (Scan.of_array(np.ones((6, 4, 4))), None, "4 samples"),
    ],
)
def test_wrong_references_are_refused(white, dark, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(counts(1000), white, dark)


@pytest.mark.parametrize(
    ("level", "dtype", "extra", "quantity", "value"),
    [
        (4000, "u2", "", "counts", 4000),
        (1, "u1", "", "counts", 1),
        (4000, "u2", "reflectance scale factor = 4095", "counts", 4000),
        (4000, "u2", "reflectance scale factor = 10000", "reflectance", 0.4),
        (0.4, "f4", "", "reflectance", 0.4),
        (0.4, "f4", "description = {Radiance, W/(m2 sr nm)}", "radiance", 0.4),
        (40.5, "f4", "", "unknown", 40.5),
        (1920, "f4", "", "counts", 1920),
        (1920, "u2", "reflectance scale factor = 1", "counts", 1920),
        (40.5, "f4", "reflectance scale factor = 1", "unknown", 40.5),
        (0.4, "f4", "reflectance scale factor = 1", "reflectance", 0.4),
        (-9999, "i2", "data ignore value = -9999", "counts", np.nan),
        (65535, "u2", "", "counts", np.nan),
    ],
)
def test_quantity(tmp_path, write_cube, level, dtype, extra, quantity, value):
    cube = open_cube(write_cube(tmp_path / "a", np.full((2, 2, 2), level, dtype), extra=extra))
    assert cube.quantity == quantity
    assert_allclose(whole(cube), value, 1e-6)


def test_bands_increase_and_bad_ones_go(tmp_path, write_cube):
    values = np.arange(4, dtype="u2").reshape(1, 1, 4)
    cube = open_cube(
        write_cube(tmp_path / "a", values, [0.8, 0.7, 0.6, 0.5], extra="bbl={1,0,1,1}")
    )
    assert cube.wavelengths.tolist() == [500, 600, 800]
    assert whole(cube).ravel().tolist() == [3, 2, 0]


@given(st.data())
def test_damaged_files_are_read_or_refused(tmp_path_factory, write_cube, data):
    header = write_cube(tmp_path_factory.mktemp("c") / "a", np.ones((3, 2, 2), "u2"), [500, 600])
    path = data.draw(st.sampled_from([header, header, header.with_suffix(".raw")]))
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.sampled_from([b"", b"9" * 12, b"-", b"\n", b"}", b"\xff", b"nan"]))
    path.write_bytes(content[:start] + patch + content[start + data.draw(st.integers(0, 99)) :])
    try:
        cube = open_cube(header)
        assert whole(cube).shape == cube.shape
    except InputError as error:
        assert "\n" not in str(error)
        assert str(header.parent) in str(error)


def test_truncated_and_oversized_cubes_are_refused(tmp_path, write_cube):
    header = write_cube(tmp_path / "a", np.ones((3, 2, 2), "u2"))
    header.with_suffix(".raw").write_bytes(b"12")
    with pytest.raises(InputError, match="promises 24"):
        open_cube(header)
    header.write_text(header.read_text().replace("samples = 2", "samples = 99999999"))
    with pytest.raises(InputError, match="limit"):
        open_cube(header)


@pytest.mark.parametrize("interleave", ["bil", "bsq"])
def test_memory_does_not_grow_with_the_cube(tmp_path, write_cube, monkeypatch, interleave):
    monkeypatch.setattr(scan, "BLOCK_CELLS", 20_000)
    values = np.ones((500, 100, 40), "u2")
    path = write_cube(tmp_path / "a", values, interleave=interleave)
    tracemalloc.start()
    total = sum(block.sum() for _, block in open_cube(path, white=path).blocks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == values.size
    assert peak < values.nbytes / 4


def test_written_image_reads_back(tmp_path):
    image = np.random.default_rng(0).random((3, 4, 2), "f4")
    image[0, 0] = np.nan
    write_image(image, tmp_path / "map.hdr", ["N, mg/g", "outside"])
    assert_array_equal(whole(open_cube(tmp_path / "map.img")), image)


def test_dead_cells_of_a_pixel_are_interpolated():
    pixels = np.array([[1, np.nan, 5], [np.nan, np.nan, 1]])
    assert_array_equal(fill_dead(pixels, np.array([0.0, 1, 4])), [[1, 2, 5], pixels[1]])


def test_maize_kernel_matches_the_formula(mirror):
    names = ("4-22-22_right_same_B73_top_00", "white_reference_crop", "dark_reference_crop")
    paths = [mirror / "maize-kernel" / f"{name}.raw" for name in names]
    raw, white, dark = (
        np.fromfile(path, "<u2").reshape(31, 580, 43).transpose(0, 2, 1).astype(float)
        for path in paths
    )
    found = whole(open_cube(*paths))
    live = ~np.isnan(found)
    assert (white <= dark).sum() == 1539
    assert not live[white <= dark].any()
    assert (~live).sum() < 1600
    assert_allclose(found[live], (raw - dark)[live] / (white - dark)[live], rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "shape", "quantity"),
    [
        ("headwall/darkReference", (1, 1600, 978), "counts"),
        ("specim-fenix/Radiometric_8x2_1x1.dat", (1, 384, 363), "radiance"),
    ],
)
def test_real_cameras(mirror, name, shape, quantity):
    cube = open_cube(mirror / "formats/cube" / name)
    assert (whole(cube).shape, cube.quantity) == (shape, quantity)


@pytest.mark.parametrize(
    ("name", "offset", "shape"),
    [("soc710/dark.hdr", 32768, (25, 520, 128)), ("hyspex/HySpexNIR.hdr", 2662400, (13, 384, 288))],
)
def test_real_headers_with_an_offset(mirror, tmp_path, name, offset, shape):
    (tmp_path / "a.hdr").write_bytes((mirror / "formats/cube" / name).read_bytes())
    values = np.random.default_rng(0).integers(0, 4096, shape, "u2")
    (tmp_path / "a.img").write_bytes(bytes(offset) + values.transpose(0, 2, 1).tobytes())
    cube = open_cube(tmp_path / "a.hdr")
    assert_array_equal(whole(cube), values)
    assert cube.has_wavelengths


@pytest.mark.parametrize(
    "extra",
    [
        "data gain values = {1e-4, 2e-4}\ndata offset values = {-0.1, -0.2}",
        "data gain values={1e-4,2e-4}\ndata offset values={-.1,-.2}\nreflectance scale factor=1e4",
        "data gain values={1,2}\ndata offset values={-1000,-2000}\nreflectance scale factor=1e4",
    ],
)
def test_gains_and_offsets_apply_once_to_each_band(tmp_path, write_cube, extra):
    values = np.array([[[1400, 1400], [0, 0]]], "u2")
    cube = open_cube(write_cube(tmp_path / "a", values, extra=f"{extra}\ndata ignore value = 0"))
    assert cube.quantity == "reflectance"
    assert_allclose(whole(cube)[0], [[0.04, 0.08], [np.nan, np.nan]], 1e-5)


def test_a_scale_that_the_values_contradict_makes_no_reflectance(tmp_path, write_cube):
    extra = "reflectance scale factor = 1"
    scene = write_cube(tmp_path / "a", np.full((2, 2, 2), 1920, "u2"), extra=extra)
    white = write_cube(tmp_path / "w", np.full((2, 2, 2), 3840, "u2"))
    assert open_cube(scene, scale=1).quantity == "unknown"
    assert_allclose(whole(open_cube(scene, white)), 0.5)


@pytest.mark.parametrize(
    ("unit", "listed"),
    [
        ("Micrometers", [0.5, 1]),
        ("Millimeters", [5e-4, 1e-3]),
        ("Centimeters", [5e-5, 1e-4]),
        ("m", [5e-7, 1e-6]),
        ("Angstroms", [5000, 10000]),
        ("Wavenumber", [20000, 10000]),
        ("GHz", [599584.916, 299792.458]),
        ("Unknown", [0.5, 1]),
        ("Nanometers", [0.5, 1]),
        ("Micrometers", [500, 1000]),
    ],
)
def test_wavelength_units(tmp_path, write_cube, unit, listed):
    header = write_cube(
        tmp_path / "a", np.ones((1, 1, 2)), listed, extra=f"wavelength units={unit}"
    )
    assert_allclose(open_cube(header).wavelengths, [500, 1000])
