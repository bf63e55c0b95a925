import struct
import tracemalloc
import zipfile

import h5py
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from phytospec.errors import InputError
from phytospec.imaging import is_cube, open_cube, scan

VALUES = np.random.default_rng(0).integers(0, 4096, (7, 9, 6)).astype("u2")
PLANES = VALUES.transpose(2, 0, 1)
GRID = np.linspace(500, 1000, 6)


def whole(path, **options):
    cube = open_cube(path, **options)
    return np.concatenate([block for _, block in cube.blocks()])


def save_hdf5_mat(path, **variables):
    """Write a MATLAB 7.3 file. A variable that is a shape stays unwritten."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            if isinstance(values, tuple):
                file.create_dataset(name, values[::-1], "f8", chunks=True)
            else:
                file.create_dataset(name, data=values.T, compression="gzip")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def append_pages(path):
    for plane in PLANES:
        tifffile.imwrite(path, plane, append=True)


def grey_tiff(values, **keys):
    return lambda path: tifffile.imwrite(path, values, photometric="minisblack", **keys)


WRITERS = {
    "first.npy": lambda path: np.save(path, PLANES.astype(">f4", order="C")),
    "middle.npy": lambda path: np.save(path, VALUES.transpose(0, 2, 1).copy()),
    "last.npy": lambda path: np.save(path, VALUES),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(VALUES)),
    "packed.npz": lambda path: np.savez_compressed(path, cube=PLANES, mask=PLANES[0]),
    "plain.mat": lambda path: savemat(path, {"cube": VALUES, "note": "leaf"}),
    "packed.mat": lambda path: savemat(path, {"cube": VALUES * 1.0}, do_compression=True),
    "struct.mat": lambda path: savemat(path, {"scan": {"cube": VALUES, "wl": GRID}}),
    "hdf5.mat": lambda path: save_hdf5_mat(path, cube=VALUES),
    "pages.tif": grey_tiff(PLANES, metadata=None, byteorder=">"),
    "lzw.tif": grey_tiff(PLANES, metadata=None, compression="lzw"),
    "appended.tif": append_pages,
    "imagej.tif": grey_tiff(PLANES, imagej=True),
    "pixels.TIFF": grey_tiff(VALUES, planarconfig="contig", metadata=None, tile=(16, 16)),
    "planes.tif": grey_tiff(PLANES, planarconfig="separate", metadata=None),
    "array.tif": grey_tiff(VALUES),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_back(tmp_path, monkeypatch, name):
    monkeypatch.setattr(scan, "BLOCK_CELLS", 120)
    WRITERS[name](path := tmp_path / name)
    assert is_cube(path)
    assert_array_equal(whole(path, wavelengths=GRID), VALUES)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_anywhere_is_refused_or_loses_nothing(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    content, n_refused = path.read_bytes(), 0
    lengths = range(0, len(content), len(content) // 25)
    for length in lengths:
        path.write_bytes(content[:length])
        try:
            assert_array_equal(whole(path, wavelengths=GRID), VALUES)
        except InputError as error:
            assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
            n_refused += 1
    assert n_refused > len(lengths) / 2


@given(st.sampled_from(sorted(WRITERS)), st.data())
def test_damaged_files_are_read_or_refused(tmp_path_factory, name, data):
    WRITERS[name](path := tmp_path_factory.mktemp("c") / name)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(
        st.sampled_from(b"\0\x7f\xff9")
    )
    path.write_bytes(content)
    try:
        assert whole(path, band_axis="last").ndim == 3
    except InputError as error:
        assert str(path) in str(error) and "\n" not in str(error)


def huge_npy(file, shape, fortran_order=False):
    header = {"descr": "<f8", "fortran_order": fortran_order, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def huge(path):
    shape = (90_000, 2000, 300)
    if path.name == "hdf5.mat":
        save_hdf5_mat(path, cube=shape)
    elif path.suffix == ".mat":
        savemat(path, {"cube": VALUES})
        sizes = (struct.pack("<3i", *sides) for sides in (VALUES.shape, shape))
        path.write_bytes(path.read_bytes().replace(*sizes))
    elif path.suffix == ".npz":
        with zipfile.ZipFile(path, "w") as archive, archive.open("cube.npy", "w") as file:
            huge_npy(file, shape)
    elif path.suffix == ".npy":
        with path.open("wb") as file:
            huge_npy(file, shape)
    else:
        grey_tiff(VALUES, planarconfig="contig", metadata=None, compression="zlib")(path)
        with tifffile.TiffFile(path, mode="r+") as tiff:
            for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
                tiff.pages[0].tags[tag].overwrite(60_000)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "hdf5.mat", "a.tif"])
def test_a_huge_promise_is_refused_without_memory(tmp_path, name):
    huge(path := tmp_path / name)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"over the limit|cut short; it holds"):
            open_cube(path, band_axis="last")
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_tables_masks_and_photographs_are_no_cubes(tmp_path):
    np.save(tmp_path / "table.npy", PLANES[0])
    np.save(tmp_path / "padded.npy", PLANES[0, :, :, None])
    np.save(tmp_path / "objects.npy", np.full((2, 2, 2), None), allow_pickle=True)
    savemat(tmp_path / "table.mat", {"X": PLANES[0], "wavelengths": GRID})
    tifffile.imwrite(tmp_path / "mask.tif", PLANES[0])
    tifffile.imwrite(tmp_path / "photo.tif", VALUES[..., :3], photometric="rgb")
    np.savetxt(tmp_path / "text.mat", PLANES[0])
    (tmp_path / "table.csv").write_text("id,400\na,1\n")
    assert [path.name for path in tmp_path.iterdir() if is_cube(path)] == []


def test_the_band_axis_is_never_a_guess(tmp_path):
    np.save(path := tmp_path / "a.npy", PLANES)
    with pytest.raises(InputError, match="band_axis"):
        open_cube(path)
    assert_array_equal(whole(path, band_axis="first"), VALUES)
    assert_array_equal(whole(path, likely_bands=6), VALUES)
    np.save(path, PLANES[:, :, :7])
    assert_array_equal(whole(path), VALUES[:, :7])
    np.save(path, PLANES[:, :6])
    with pytest.raises(InputError, match="band_axis"):
        whole(path, wavelengths=GRID)


def test_wavelengths_come_from_the_file_a_header_or_the_user(tmp_path, write_cube):
    def grid_of(name, **options):
        cube = open_cube(tmp_path / name, **options)
        return cube.wavelengths if cube.has_wavelengths else None

    savemat(tmp_path / "a.mat", {"cube": PLANES, "rgb": VALUES[..., :3], "Wavelength": GRID / 1000})
    assert_allclose(grid_of("a.mat"), GRID)
    np.save(tmp_path / "b.npy", PLANES)
    header = write_cube(tmp_path / "tray", VALUES, GRID + 1)
    assert grid_of("b.npy", band_axis="first") is None
    assert_allclose(grid_of("b.npy", wavelengths=header), GRID + 1)
    header.with_suffix(".raw").unlink()
    assert_allclose(grid_of("b.npy"), GRID + 1)
    write_cube(tmp_path / "other", VALUES, GRID + 2).with_suffix(".raw").unlink()
    assert grid_of("b.npy", band_axis="first") is None
    (tmp_path / "other.hdr").rename(tmp_path / "b.hdr")
    assert_allclose(grid_of("b.npy"), GRID + 2)
    assert_allclose(grid_of("b.npy", wavelengths=(500, 1000), band_axis="first"), GRID)
    (tmp_path / "nm.txt").write_text("\n".join(map(str, GRID)))
    assert_allclose(grid_of("b.npy", wavelengths=tmp_path / "nm.txt"), GRID)
    with pytest.raises(InputError, match="6 bands, but 4 wavelengths"):
        grid_of("a.mat", wavelengths=GRID[:4], band_axis="first")


def test_a_matlab_object_beside_the_cube_is_passed_over(tmp_path):
    def element(kind, content):
        return struct.pack("<2I", kind, len(content)) + content + bytes(-len(content) % 8)

    savemat(path := tmp_path / "a.mat", {"cube": VALUES})
    names = b"".join(element(1, name) for name in (b"title", b"MCOS", b"string"))
    opaque = element(14, element(6, struct.pack("<2I", 17, 0)) + names + element(14, b""))
    content = path.read_bytes()
    path.write_bytes(content[:128] + opaque + content[128:])
    assert_array_equal(whole(path), VALUES)


def test_one_of_several_cubes_is_chosen_by_name(tmp_path):
    savemat(path := tmp_path / "a.mat", {"raw": VALUES, "white": VALUES + 1})
    with pytest.raises(InputError, match="raw, white; choose"):
        open_cube(path)
    assert_array_equal(whole(path, variable="white"), VALUES + 1)


def test_a_geotiff_gives_its_scale_wavelengths_and_gaps(tmp_path):
    items = "".join(
        f'<Item name="{name}" sample="{band}">{value}</Item>'
        for band, nm in enumerate(GRID)
        for name, value in {"SCALE": 1e-4, "OFFSET": -0.1, "wavelength": nm}.items()
    )
    tags = [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>"), (42113, "s", 0, "0")]
    values = np.full((3, 4, 6), 1400, "u2")
    values[0, 0] = 0
    grey_tiff(values, planarconfig="contig", extratags=tags)(path := tmp_path / "a.tif")
    assert (open_cube(path).quantity, open_cube(path).wavelengths.tolist()) == (
        "reflectance",
        [*GRID],
    )
    assert_allclose(whole(path), np.where(values, 0.04, np.nan), 1e-5)
