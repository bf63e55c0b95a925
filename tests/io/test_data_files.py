"""MATLAB, R, JCAMP-DX, SPC, OPUS and zip files: whole, damaged and too large."""

import gzip
import struct
import tracemalloc
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from phytospec.errors import InputError
from phytospec.io import limits, read_spectra

FILES = Path(__file__).with_name("files")
GRID = np.arange(400.0, 2401, 20)
NAMES = ["matlab.mat", "r_table.rds", "r_table.rda", "jcamp.jdx", "galactic.spc"]
NAMES += ["zipped_table.zip", "leaf.0"]


def opus(values, first=10000.0, last=4000.0):
    """An OPUS file with a sample's single channel and its absorbance."""

    def status(block):
        whole = b"".join(struct.pack("<4shhi", k, 0, 2, v) for k, v in {b"NPT": len(block)}.items())
        reals = {b"FXV": first, b"LXV": last, b"CSF": 1, b"MNY": block.min(), b"MXY": block.max()}
        real = b"".join(struct.pack("<4shhd", key, 1, 4, value) for key, value in reals.items())
        return whole + real + struct.pack("<4shh4s", b"DXU", 3, 2, b"WN") + b"END".ljust(8, b"\0")

    blocks = {}
    for kind, block in ((0x407, 10**-values), (0x100F, values)):
        blocks |= {kind: block.astype("<f4").tobytes(), kind + 16: status(block.astype("<f4"))}
    directory, start = struct.pack("<3i", 0x3400, 120, 24), 504
    for kind, block in blocks.items():
        directory += struct.pack("<3i", kind, len(block) // 4, start)
        start += len(block)
    header = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622, 24, 40, 5)
    return header + directory.ljust(480, b"\0") + b"".join(blocks.values())


def content_of(name):
    return opus(np.linspace(0.3, 0.9, 61)) if name == "leaf.0" else (FILES / name).read_bytes()


@pytest.fixture
def leaves(leaf):
    return np.array([leaf(GRID, b) for b in np.random.default_rng(0).uniform(0.5, 1.2, 12)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


def test_opus_gives_its_result_spectrum(tmp_path):
    (tmp_path / "leaf.0").write_bytes(content_of("leaf.0"))
    spectra = read_spectra(tmp_path)
    assert spectra.quantity == "absorbance"
    np.testing.assert_allclose(spectra.wavelengths, 1e7 / np.linspace(10000, 4000, 61))
    np.testing.assert_allclose(spectra.values[0], np.linspace(0.3, 0.9, 61), rtol=1e-6)


def test_spc_with_several_spectra_in_wavenumbers(tmp_path, leaves):
    from spc_io import SPC

    file = SPC(xarray=1e7 / GRID, xtype="XWAVEN")
    for number, values in enumerate(leaves):
        file.add_subfile(yarray=values, z=float(number))
    raw = file.to_spc_raw()
    content = bytearray(raw.to_bytes())
    content[28] = 1
    (tmp_path / "leaves.spc").write_bytes(content)
    spectra = read_spectra(tmp_path / "leaves.spc")
    np.testing.assert_allclose(spectra.wavelengths, GRID, rtol=1e-6)
    np.testing.assert_allclose(spectra.values, leaves, rtol=1e-6)


@pytest.mark.parametrize(
    "rows",
    [
        "1000 10 10 10 12 14 16\n1060 18 17 17 5",
        "1000+10+10+10+12+14+16\n1060+18+17+17+5",
        "1000A0UA2A4A6 $$ squeezed\n1060A8A7TE",
        "1000A0%TKU\n1050A6Kj%j2\n1090E",
    ],
)
def test_jcamp_in_each_compression_and_in_blocks(tmp_path, rows):
    block = (
        "##TITLE={}\n##JCAMP-DX=5.01\n##OWNER=1\nand more\n##XUNITS=NANOMETERS\n"
        "##YUNITS=TRANSMITTANCE\n##YFACTOR=0.01\n##FIRSTX=1000\n##LASTX=1090\n##NPOINTS=10\n"
        f"##XYDATA=(X++(Y..Y))\n{rows}\n##END=\n"
    )
    (tmp_path / "two.dx").write_text(block.format("oak") + block.format("ash"))
    spectra = read_spectra(tmp_path / "two.dx")
    assert (spectra.quantity, spectra.meta["id"].tolist()) == ("transmittance", ["oak", "ash"])
    np.testing.assert_allclose(100 * spectra.values[1], [10, 10, 10, 12, 14, 16, 18, 17, 17, 5])


SAVED = {
    "rows": lambda x, y: {"X": x, "N": y, "wl": GRID},
    "columns": lambda x, y: {"X": x.T, "N": y[:, None], "lambda": GRID[:, None] / 1000},
    "unnamed axis": lambda x, y: {"a": x.T, "N": np.sort(y), "v": GRID},
    "wavenumbers": lambda x, y: {"X": x, "N": y, "wavenumbers": 1e7 / GRID},
    "struct": lambda x, y: {"d": {"data": x, "N": y, "axisscale": np.array([[], GRID], object)}},
    "axis as text": lambda x, y: {"X": x, "N": y, "VarLabels": [f"{nm:6g}" for nm in GRID]},
    "a struct a sample": lambda x, y: {
        "s": np.array([*zip(x, y, [GRID] * 12, strict=True)], [("x", "O"), ("N", "O"), ("wl", "O")])
    },
    "axis in the matrix": lambda x, y: {"X": np.vstack([GRID, x]).T, "N": y},
}


@pytest.mark.parametrize("how", SAVED)
def test_matlab_variables_saved_differently(tmp_path, leaves, how):
    nitrogen = np.linspace(1, 3, 12) ** 2
    variables = SAVED[how](leaves, nitrogen) | {"names": [f"s{n}" for n in range(12)]}
    savemat(tmp_path / "d.mat", variables, do_compression=True)
    spectra = read_spectra(tmp_path / "d.mat")
    np.testing.assert_allclose(spectra.wavelengths, GRID)
    np.testing.assert_allclose(spectra.values, leaves)
    np.testing.assert_allclose(spectra.meta["N"], nitrogen)
    assert spectra.meta["id"][11] == "s11"


def test_matlab_7_3_with_names_in_cells(tmp_path, leaves):
    with h5py.File(tmp_path / "d.mat", "w", userblock_size=512) as file:
        file["d/X"], file["d/wl"] = leaves.T, GRID[:, None]
        names = file.create_dataset("names", (12, 1), h5py.ref_dtype)
        for n in range(12):
            file[f"#refs#/{n}"] = np.array([[*map(ord, f"s{n}")]], "u2").T
            file[f"#refs#/{n}"].attrs["MATLAB_class"] = np.bytes_("char")
            names[n, 0] = file[f"#refs#/{n}"].ref
    with (tmp_path / "d.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    spectra = read_spectra(tmp_path / "d.mat")
    np.testing.assert_allclose(spectra.wavelengths, GRID)
    np.testing.assert_allclose(spectra.values, leaves)
    assert spectra.meta["id"][11] == "s11"


def test_a_matrix_may_end_in_its_target(tmp_path, leaves):
    savemat(tmp_path / "d.mat", {"data": np.c_[leaves, np.arange(12)]})
    spectra = read_spectra(tmp_path / "d.mat", meta_columns=[-1])
    np.testing.assert_allclose(spectra.values, leaves)
    assert spectra.meta.iloc[:, -1].tolist() == list(range(12))


def test_raman_shifts_are_not_wavenumbers(tmp_path):
    content = content_of("jcamp.jdx").replace(b"##XUNITS", b"##DATA TYPE=RAMAN SPECTRUM\n##XUNITS")
    (tmp_path / "a.jdx").write_bytes(content)
    with pytest.raises(InputError, match="RAMAN"):
        read_spectra(tmp_path / "a.jdx")


def test_two_matrices_of_spectra_need_a_choice(tmp_path, leaves):
    variables = {"Xcal": leaves[:9], "Xtest": leaves[9:], "ycal": np.ones(9), "ytest": np.ones(3)}
    savemat(tmp_path / "d.mat", variables)
    with pytest.raises(InputError, match=r"Xcal, Xtest .* --sheet"):
        read_spectra(tmp_path / "d.mat")
    spectra = read_spectra(tmp_path / "d.mat", sheet="Xtest")
    assert list(spectra.meta) == ["id", "ytest"] and not spectra.has_wavelengths
    np.testing.assert_allclose(spectra.values, leaves[9:])


def test_an_r_table_in_another_order_is_not_joined_by_position(tmp_path, leaves):
    ids = [f"s{n}" for n in range(12)]
    table = pd.DataFrame(leaves, columns=[f"X{w:g}" for w in GRID]).assign(id=ids)
    for order, columns in ((ids, ["id", "N"]), (ids[::-1], ["id"])):
        lab = pd.DataFrame({"id": order, "N": np.arange(12.0)})
        tables = {"scans": table.astype({"id": object}), "lab": lab.astype({"id": object})}
        for frame in tables.values():
            frame.columns = frame.columns.astype(object)
        rdata.write_rda(tmp_path / "d.rda", tables)
        assert list(read_spectra(tmp_path / "d.rda").meta) == columns


def test_published_r_data(mirror):
    gasoline = read_spectra(mirror / "gasoline/gasoline.RData")
    assert gasoline.wavelengths.tolist() == list(range(900, 1701, 2))
    assert (gasoline.values[0, 0], gasoline.meta["octane"][0]) == (-0.050193, 85.3)
    beer = read_spectra(mirror / "beer/beer.rda", sheet="xtrain", wavelengths=(1100, 2250))
    assert beer.values.shape == (40, 576) and beer.meta["ytrain"][0] == 4.23


@pytest.mark.parametrize("name", NAMES)
@given(share=st.floats(0, 0.98))
def test_a_truncated_file_is_refused(folder, name, share):
    content = content_of(name)
    (folder / name).write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match=rf"^[^\n]*{name}[^\n]*$"):
        read_spectra(folder / name)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
@given(edits=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
def test_an_altered_file_is_read_or_refused_in_one_line(folder, name, edits):
    content = bytearray(content_of(name))
    for share, byte in edits:
        content[int(len(content) * share)] = byte
    (folder / name).write_bytes(content)
    try:
        assert (np.diff(read_spectra(folder / name).wavelengths) > 0).all()
    except InputError as error:
        assert name in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(("offset", "claim"), [(176, 127), (144, 0x0806), (160, 2**31 - 1)])
def test_false_claims_in_a_matlab_file_never_reach_scipy(tmp_path, offset, claim):
    """An unknown type, a missing imaginary part and two billion cells."""
    savemat(tmp_path / "d.mat", {"X": np.ones((3, 20), object if offset == 160 else float)})
    content = bytearray((tmp_path / "d.mat").read_bytes())
    struct.pack_into("<I", content, offset, claim)
    (tmp_path / "d.mat").write_bytes(content)
    with pytest.raises(InputError, match="not of the type and size that it claims"):
        read_spectra(tmp_path / "d.mat")


def zipped(content):
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", content)
    return packed.getvalue()


def matlab_claiming(n_bytes, shape):
    header = struct.pack("<2I4I2I2i2H4s", 14, n_bytes, 6, 8, 6, 0, 5, 8, *shape, 1, 1, b"X")
    packed = zlib.compress(header + bytes(1000))
    return content_of("matlab.mat")[:128] + struct.pack("<II", 15, len(packed)) + packed


OVERSIZED = {
    "big.rds": lambda: gzip.compress(bytes(2**20)) * 60,
    "big.zip": lambda: zipped(bytes(60_000_000)),
    "big.mat": lambda: matlab_claiming(2**32 - 8, (5, 41)),
    "wide.mat": lambda: matlab_claiming(1040, (30_000, 30_000)),
    "big.jdx": lambda: content_of("jcamp.jdx").replace(b"NPOINTS=41", b"NPOINTS=4000000000"),
    "big.spc": lambda: b"\0K\0\x80" + b"\xff" * 4 + content_of("galactic.spc")[8:],
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_file_is_refused_before_it_is_held(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits.FILE_BYTES, "most", 50_000_000)
    (tmp_path / name).write_bytes(OVERSIZED[name]())
    for known in ("jcamp.jdx", "galactic.spc", "matlab.mat"):
        read_spectra(FILES / known)  # so that no import is counted
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="over the limit"):
            read_spectra(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("a.spa", b"Spectral Data File\r\n", "OMNIC .* export it as CSV"),
        ("a.mat", b"MATLAB 7.3 MAT-file", "MATLAB 7.3 file is damaged"),
        ("a.nir", b"\1\0", "FOSS"),
        ("a.spc", b"\0M", "old Galactic"),
        ("a.npy", b"\x93NUMPY", "NumPy"),
        ("a.xyz", b"", "binary file of an unknown kind"),
    ],
)
def test_other_binaries_are_refused_by_name(tmp_path, name, start, message):
    (tmp_path / name).write_bytes(start + bytes(range(256)) * 4)
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=message):
            read_spectra(path)


def test_a_zip_file_writes_nothing_outside_and_is_named_in_messages(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../escaped.csv", "id,400,500,600\na,0.1,oops,0.3\n")
    with pytest.raises(InputError, match=r"a\.zip/escaped\.csv, line 2"):
        read_spectra(tmp_path / "a.zip")


def test_an_r_workspace_with_a_function_a_formula_and_a_column_of_spectra():
    """Made-up values, saved by R itself."""
    spectra = read_spectra(FILES / "r_workspace.RData")
    assert spectra.wavelengths.tolist() == list(range(400, 2401, 50))
    np.testing.assert_allclose(spectra.values[:, -1], [0.36, 0.405, 0.45, 0.495, 0.54])
    assert spectra.meta.iloc[1].to_dict() == {"id": "s2", "N": 2, "day": "2020-01-03"}


def test_row_names_that_repeat_the_wavelengths_are_no_spectrum(tmp_path, leaves):
    table = pd.DataFrame({"wl": GRID, "a": leaves[0], "b": leaves[1]}, GRID.astype(int))
    table.to_csv(tmp_path / "a.csv")
    np.testing.assert_allclose(read_spectra(tmp_path / "a.csv").values, leaves[:2])


def test_the_innards_of_a_matlab_object_are_no_column(tmp_path):
    def element(kind, content):
        return struct.pack("<2I", kind, len(content)) + content + bytes(-len(content) % 8)

    # An object's reference is six numbers, and so are the samples here.
    grid, reference = np.arange(400.0, 700, 10), tmp_path / "reference.mat"
    savemat(reference, {"x": np.arange(6, dtype=np.uint32)[:, None]})
    savemat(path := tmp_path / "a.mat", {"X": np.full((6, 30), 0.4), "wavelengths": grid})
    plain = read_spectra(path)
    names = b"".join(element(1, name) for name in (b"title", b"MCOS", b"string"))
    flags = element(6, struct.pack("<2I", 17, 0))
    path.write_bytes(path.read_bytes() + element(14, flags + names + reference.read_bytes()[128:]))
    assert list(read_spectra(path).meta) == list(plain.meta)
