"""NumPy's .npy and .npz files."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from phytospec.io.limits import check_length
from phytospec.io.stored import Stored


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
