"""MATLAB files of any version, with spectra or a cube among their variables."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from scipy.io import matlab

from phytospec.errors import InputError
from phytospec.io.formats.matlab_check import check_claims
from phytospec.io.formats.variables import Variable, parse_variables
from phytospec.io.limits import ARRAY_BYTES, FILE_BYTES, VALUES
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed, Stored, refusing_damage

_HDF5 = (b"MATLAB 7.3", b"\x89HDF")
_TYPES = {"double": "f8", "single": "f4"} | {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def parse(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the spectra among the variables, which may lie in structs and cells."""
    variables: dict[str, Variable]
    with refusing_damage(path, f"MATLAB {'7.3 ' * content.startswith(_HDF5)}file"):
        if content.startswith(_HDF5):
            listed = _list_hdf5(path)
            FILE_BYTES.check(path, sum(max(its.n_bytes, 8 * its.size) for its in listed.values()))
            held = {name: its.load() for name, its in listed.items() if not name.startswith("#")}
        else:
            for _, shape, kind in _listed(BytesIO(content)):
                VALUES.check(path, math.prod(shape) if kind in _TYPES else 0)
            held = _load(content, partial(FILE_BYTES.check, path))
        variables = dict(_flattened(held))
    try:
        return parse_variables(path, "MATLAB file", variables, options)
    except NoSpectraError as error:
        raise NoSpectraError(f"{error}. Only MATLAB opens a `table`; use writetable") from None


def list_mat(path: Path) -> dict[str, Stored]:
    """Describe the numeric variables. Structs are opened only if no cube lies outside them."""
    with path.open("rb") as file:
        mark = file.read(10)
    if mark.startswith(_HDF5):
        return {name: its for name, its in _list_hdf5(path).items() if not name.startswith("#")}
    if not b"MATLAB".startswith(mark[:6]):
        return {}  # text, or version 4, which has only matrices
    ARRAY_BYTES.check(path, path.stat().st_size)
    with path.open("rb") as file:
        listed = _listed(file)

    def load(*names: str) -> dict[str, NDArray]:
        return dict(_flattened(_load(path.read_bytes(), partial(ARRAY_BYTES.check, path), names)))

    def load_real(name: str) -> NDArray:
        if name not in (found := load(name)):
            raise InputError(f"{path}: {name!r} holds no real numbers")
        return found[name]

    found = {
        name: Stored(shape, np.dtype(_TYPES[kind]), partial(load_real, name))
        for name, shape, kind in listed
        if kind in _TYPES
    }
    structs = [name for name, _, kind in listed if kind == "struct"]
    if structs and not any(stored.is_cube for stored in found.values()):
        for name, values in load(*structs).items():
            found[name] = Stored(values.shape, values.dtype, values.view)
    return found


def _listed(file: BinaryIO) -> list[tuple[str, tuple[int, ...], str]]:
    """Return each variable's name, shape and class, up to version 7."""
    try:
        return matlab.whosmat(file)
    except TypeError:
        # whosmat fails on a string, table or other object, which has no shape.
        listed = []
        for _, part in matlab.varmats_from_mat(file):
            with suppress(TypeError):
                listed += matlab.whosmat(part)
        return listed


def _load(
    content: bytes, check_size: Callable[[int], None], names: tuple[str, ...] | None = None
) -> dict[str, Any]:
    if content.startswith(b"MATLAB"):
        check_claims(content, check_size)
    held = matlab.loadmat(BytesIO(content), variable_names=names)
    return {name: value for name, value in held.items() if not name.startswith("__")}


def _list_hdf5(path: Path) -> dict[str, Stored]:
    """Describe a file of version 7.3. The contents of cells have names that start with #."""
    import h5py

    def is_own(item: Any) -> bool:
        # A data set may point to other files, which the user has not named.
        return isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)

    def value(item: Any) -> NDArray:
        if not is_own(item) or {"MATLAB_empty", "MATLAB_object_decode"} & set(item.attrs):
            return np.empty(0)
        if item.attrs.get("MATLAB_class") == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16le") for row in item[()].T])
        return item[()].T

    def load(name: str) -> NDArray:
        with h5py.File(path) as file:
            values = value(file[name])
            if h5py.check_ref_dtype(values.dtype):
                FILE_BYTES.check(
                    path, sum(getattr(file[cell], "nbytes", 0) for cell in values.flat)
                )
                return np.frompyfunc(lambda cell: value(file[cell]), 1, 1)(values)
            return values

    def describe(name: str, item: Any) -> None:
        if is_own(item):
            stored = Stored(item.shape[::-1], item.dtype, partial(load, name))
            found[name.replace("/", ".")] = stored

    found: dict[str, Stored] = {}
    with h5py.File(path) as file:
        file.visititems(describe)
    return found


def _flattened(held: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, NDArray]]:
    """Yield the arrays of numbers and of text, named like `struct.field` and `cell.2`."""
    for key, value in held.items():
        name = f"{prefix}{key}"
        is_object = isinstance(value, matlab.MatlabOpaque)  # its numbers are only references
        if is_object or not isinstance(value, np.ndarray) or not value.size:
            continue
        if value.dtype.names:
            fields = {f: value[f] if value.size > 1 else value[f].item() for f in value.dtype.names}
            yield from _flattened(fields, f"{name}.")
        elif value.dtype.kind == "O":
            cells = [cell for cell in value.ravel() if isinstance(cell, np.ndarray)]
            if (joined := _joined(cells)) is not None:
                yield name, joined
            else:
                yield from _flattened(dict(enumerate(cells, start=1)), f"{name}.")
        elif value.dtype.kind in "fiubU":
            yield name, np.char.strip(value) if value.dtype.kind == "U" else np.asarray(value)


def _joined(cells: list[NDArray]) -> NDArray | None:
    """Make one array of cells that hold a name, a number or a vector for each sample."""
    if all(cell.size <= 1 and cell.dtype.kind == "U" for cell in cells):
        return np.array(["".join(cell.ravel()) for cell in cells])
    size = cells[0].size
    if not all(c.size == size > 0 and size in c.shape and c.dtype.kind in "fiu" for c in cells):
        return None
    rows = np.array([cell.ravel() for cell in cells])
    # Each sample may carry its own copy of the wavelengths.
    return rows[0] if size > 1 and (rows == rows[0]).all() else rows
