"""NumPy and MATLAB files, which hold a cube as a bare array of three axes."""

import math
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import MAX_COLUMNS, check_bytes
from phytospec.io.parsed import refusing_damage

MAX_WHOLE_BYTES = 2_000_000_000

_IN_PARTS = "save it as ENVI, or as .npy in C order"
_WAVELENGTHS = re.compile(r"wave_?len|^(wave|wvl?|wls?|lambda|bands?|nm)(_.*)?$", re.IGNORECASE)
_MATLAB_TYPES = {"double": "f8", "single": "f4"} | {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True, eq=False)
class Stored:
    """An array in a file, not read yet.

    Attributes
    ----------
    load : callable
        Returns all of it.
    offset : int or None
        Where the values start, if they lie in the file in C order and so can be read in parts.
    band_axis : int or None
        If the file says which axis that is.
    details : dict
        The attributes of `Scan` that the file gives.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], NDArray]
    offset: int | None = None
    band_axis: int | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def n_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_cube(self) -> bool:
        # Tables of spectra are often padded with an axis of 1 for a neural network.
        return len(self.shape) == 3 and min(self.shape) > 1 and self.dtype.kind in "iuf"


def check_length(path: Path, promised: int) -> None:
    """Refuse a file that ends before its values do."""
    if (held := path.stat().st_size) < promised:
        raise InputError(f"{path}: is cut short; it holds {held:,} of {promised:,} bytes")


def whole(path: Path, stored: Stored) -> Callable[[], NDArray]:
    """Return a reader, for an array that cannot be read in parts, that loads it at most once."""
    if stored.n_bytes > MAX_WHOLE_BYTES:
        raise InputError(
            f"{path}: its {stored.n_bytes / 1e6:,.0f} MB would be read whole, which is over the "
            f"limit of {MAX_WHOLE_BYTES / 1e6:,.0f} MB; {_IN_PARTS}"
        )

    @cache
    def load() -> NDArray:
        with refusing_damage(path, "file"):
            try:
                return stored.load().reshape(stored.shape)
            except MemoryError:
                raise InputError(f"{path}: does not fit in memory; {_IN_PARTS}") from None

    return load


def wavelengths_among(path: Path, arrays: Mapping[str, Stored], cube: Stored) -> NDArray | None:
    """Return the vector that is named as wavelengths are and is as long as an axis of `cube`."""
    for name, stored in arrays.items():
        length = math.prod(stored.shape)
        is_vector = length in stored.shape and length <= MAX_COLUMNS and stored.dtype.kind in "iuf"
        if is_vector and length in cube.shape and _WAVELENGTHS.search(name.rpartition("/")[2]):
            return whole(path, stored)().ravel().astype(np.float64)
    return None


def list_npy(path: Path) -> dict[str, Stored]:
    """Describe the one array of a .npy file."""
    with path.open("rb") as file:
        shape, is_fortran, dtype = _npy_header(file)
        offset = file.tell()
    stored = Stored(shape, dtype, lambda: np.load(path), None if is_fortran else offset)
    if stored.is_cube:
        check_length(path, offset + stored.n_bytes)
    return {path.stem: stored}


def list_npz(path: Path) -> dict[str, Stored]:
    """Describe the arrays of a .npz file."""

    def described(archive: zipfile.ZipFile, name: str) -> Stored:
        def load() -> NDArray:
            with np.load(path) as arrays:
                return arrays[name]

        with archive.open(name) as file:
            shape, _, dtype = _npy_header(file)
        return Stored(shape, dtype, load)

    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if name.endswith(".npy"))
        return {name.removesuffix(".npy"): described(archive, name) for name in names}


def _npy_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def list_mat(path: Path) -> dict[str, Stored]:
    """Describe the numeric variables of a MATLAB file of any version."""
    from scipy.io import matlab

    with path.open("rb") as file:
        mark = file.read(10)
    if mark == b"MATLAB 7.3" or mark.startswith(b"\x89HDF"):
        return _list_hdf5(path)
    if not b"MATLAB".startswith(mark[:6]):
        return {}  # text, or version 4, which has only matrices
    try:
        listed = matlab.whosmat(path)
    except TypeError:
        # whosmat fails on a string, table or other object, which scipy calls None.
        check_bytes(path, path.stat().st_size)
        with path.open("rb") as file:
            parts = [part for name, part in matlab.varmats_from_mat(file) if name != "None"]
        listed = [row for part in parts for row in matlab.whosmat(part)]

    def described(name: str, shape: tuple[int, ...], kind: str) -> Stored:
        def load() -> NDArray:
            values = matlab.loadmat(path, variable_names=[name])[name]
            if values.dtype.kind == "c":
                raise InputError(f"{path}: {name!r} holds complex numbers")
            return values

        return Stored(shape, np.dtype(_MATLAB_TYPES[kind]), load)

    return {row[0]: described(*row) for row in listed if row[2] in _MATLAB_TYPES}


def _list_hdf5(path: Path) -> dict[str, Stored]:
    import h5py

    found = {}

    def describe(name: str, item: Any) -> None:
        def load() -> NDArray:
            with h5py.File(path) as file:
                return file[name][()].T

        # A data set may point to other files, which the user has not named.
        if isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual):
            found[name] = Stored(item.shape[::-1], item.dtype, load)

    with h5py.File(path) as file:
        file.visititems(describe)
    return found
