"""Cubes that are bare arrays: which array it is, where its bands are, and their wavelengths."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, get_args

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.imaging import envi
from phytospec.imaging.scan import Scan
from phytospec.io.envi_header import read_header
from phytospec.io.limits import ARRAY_BYTES, COLUMNS, LINE_VALUES, check_whole
from phytospec.io.metadata import choose_name
from phytospec.io.options import BandAxis, CubeOptions
from phytospec.io.parsed import Stored, refusing_damage
from phytospec.io.tables.bands import unit_named
from phytospec.io.wavelengths import AXIS_VARIABLE, to_nanometres
from phytospec.io.wording import named

ARRAY_FORMATS = {".npy": "NumPy", ".npz": "NumPy", ".mat": "MATLAB"}
ARRAY_FORMATS |= {".tif": "TIFF", ".tiff": "TIFF"}
_INTERLEAVES = ("bsq", "bil", "bip")


def list_arrays(path: Path) -> dict[str, Stored]:
    """Describe the arrays of a file whose ending is among `ARRAY_FORMATS`."""
    suffix = path.suffix.lower()
    with refusing_damage(path, f"{ARRAY_FORMATS[suffix]} file"):
        if ARRAY_FORMATS[suffix] == "TIFF":
            from phytospec.imaging.tiff import list_tiff  # its codecs are slow to import

            return list_tiff(path)
        if suffix == ".mat":
            from phytospec.io.formats.matlab import list_mat

            return list_mat(path)
        if suffix == ".npy":
            with path.open("rb") as file:
                stored = _described(file, partial(np.load, path))
            if stored.is_cube:
                check_whole(path, path.stat().st_size, (stored.offset or 0) + stored.n_bytes)
            return {path.stem: stored}
        with zipfile.ZipFile(path) as archive:
            found = {}
            for name in (name[:-4] for name in archive.namelist() if name.endswith(".npy")):
                stored = _described(archive.open(f"{name}.npy"), partial(_unzipped, path, name))
                found[name] = replace(stored, offset=None)
            return found


def _described(file: IO[bytes], load: Callable[[], NDArray]) -> Stored:
    """Read the header of a NumPy array."""
    is_first = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
    shape, is_fortran, dtype = read(file)
    return Stored(shape, dtype, load, None if is_fortran else file.tell())


def _unzipped(path: Path, name: str) -> NDArray:
    with np.load(path) as arrays:
        return arrays[name]


def open_array(path: Path, options: CubeOptions, given: NDArray[np.float64] | None) -> Scan:
    """Open the cube among a file's arrays. `given` are the wavelengths that the user gave."""
    found = list_arrays(path)
    stored = _chosen(path, found, options.variable)
    details: dict[str, Any] = {"wavelengths": None, "files": (path,)} | stored.details
    if given is None and details["wavelengths"] is None:
        details |= _from_vector(path, found, stored) or _from_header_beside(path, stored)
    counts = (len(grid) for grid in (given, details["wavelengths"]) if grid is not None)
    n_bands = next((count for count in counts if count > 2), options.likely_bands)
    axis = _band_axis(path, stored, options.band_axis, n_bands)
    lines, samples = (side for n, side in enumerate(stored.shape) if n != axis)
    shape = (lines, samples, stored.shape[axis])
    LINE_VALUES.check(path, samples * shape[2])
    if (own := details["wavelengths"]) is not None and len(own) != shape[2]:
        raise InputError(f"{path}: has {shape[2]} bands but {len(own)} wavelengths")
    if stored.offset is None:
        values = _whole(path, stored)
        return Scan(
            str(path),
            shape,
            stored.dtype,
            lambda a, b: np.moveaxis(values(), axis, 2)[a:b],
            **details,
        )
    read = partial(
        envi.read_image_lines, path, stored.offset, stored.dtype, _INTERLEAVES[axis], shape
    )
    return Scan(str(path), shape, stored.dtype, read, **details)


def _whole(path: Path, stored: Stored) -> Callable[[], NDArray]:
    """Return a reader, for an array that cannot be read in parts, that loads it at most once."""
    ARRAY_BYTES.check(path, stored.n_bytes)

    @cache
    def load() -> NDArray:
        with refusing_damage(path, "file"):
            return stored.load().reshape(stored.shape)

    return load


def _chosen(path: Path, found: dict[str, Stored], variable: str | None) -> Stored:
    cubes = {name: stored for name, stored in found.items() if stored.is_cube}
    if not cubes:
        raise InputError(f"{path}: holds no cube, an array of real numbers with three axes")
    if variable and path.suffix.lower() in (".mat", ".npz"):
        return cubes[choose_name("cube", variable, cubes, path)]
    # A colour preview is often saved beside the cube.
    cubes = {name: stored for name, stored in cubes.items() if stored.shape[2] != 3} or cubes
    if len(cubes) > 1:
        raise InputError(f"{path}: holds the cubes {named(cubes)}; choose with variable (--sheet)")
    return cubes.popitem()[1]


def _from_vector(path: Path, found: dict[str, Stored], cube: Stored) -> dict[str, object]:
    """Take wavelengths from the vector of such a name that is as long as an axis of `cube`."""
    for name, stored in found.items():
        is_vector = stored.size in stored.shape and stored.dtype.kind in "iuf"
        fits = stored.size in cube.shape and stored.size <= COLUMNS.most
        if is_vector and fits and AXIS_VARIABLE.search(name.rpartition(".")[2]):
            numbers = _whole(path, stored)().ravel().astype(np.float64)
            # Bands are counted from 0 or 1, and flagged, in vectors of such names too.
            if not set(numbers) <= set(range(stored.size + 1)):
                return {"wavelengths": to_nanometres(numbers, unit_named(name) or "")}
    return {}


def _from_header_beside(path: Path, stored: Stored) -> dict[str, object]:
    """Take wavelengths from the header of the array's name, or else from the folder's orphans.

    Arrays that were cut from one scan are often published with its header but not its data.
    """
    paths = sorted(path.parent.glob("[!.]*.[hH][dD][rR]"))
    own = [other for other in paths if other.stem in (path.stem, path.name)]
    for candidates in (own, paths):
        grids = {}
        for other in candidates:
            with suppress(InputError):
                header = read_header(other)
                grid = header.wavelengths if other in own or not header.data_file else None
                if grid is not None and len(grid) in stored.shape:
                    grids[grid.tobytes()] = other, grid
        if len(grids) == 1:
            ((other, grid),) = grids.values()
            notes = () if other in own else (f"Wavelengths are from {other.name}.",)
            return {"wavelengths": grid, "files": (path, other), "notes": notes}
    return {}


def _band_axis(path: Path, stored: Stored, asked: BandAxis | None, n_bands: int | None) -> int:
    if asked:
        return get_args(BandAxis).index(asked)
    if stored.band_axis is not None:
        return stored.band_axis
    fitting = [axis for axis, side in enumerate(stored.shape) if side == n_bands]
    if len(fitting) == 1:
        return fitting[0]
    if path.suffix.lower() == ".mat":
        return 2
    first, middle, last = stored.shape
    if not fitting and (first == middle) != (middle == last):
        return 2 if first == middle else 0
    raise InputError(
        f"{path}: nothing says which axis of its {first} x {middle} x {last} values holds the "
        "bands; set band_axis (--band-axis) to first, middle or last"
        + ("" if fitting else ", or give the wavelengths")
    )
