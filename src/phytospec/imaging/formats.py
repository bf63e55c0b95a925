"""Which files are cubes, and where a bare array has its bands and their wavelengths."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError, suggestion
from phytospec.imaging import arrays, envi
from phytospec.imaging.arrays import Stored
from phytospec.imaging.scan import Scan, check_line
from phytospec.io.axis import with_listed_wavelengths
from phytospec.io.envi_header import find_header, nanometres_from, read_header
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import refusing_damage
from phytospec.io.wording import named

ARRAY_FORMATS = {
    ".npy": "NumPy",
    ".npz": "NumPy",
    ".mat": "MATLAB",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}

BandAxis = Literal["first", "middle", "last"]
_AXES: tuple[BandAxis, ...] = ("first", "middle", "last")
_INTERLEAVES = ("bsq", "bil", "bip")


@dataclass(frozen=True, eq=False, kw_only=True)
class CubeOptions:
    """What a user can say about a cube that its file does not.

    Attributes
    ----------
    wavelengths : path or sequence of float
        A file that lists them, all of them, or the first and last of evenly spaced ones.
    band_axis : {"first", "middle", "last"}
        Of an array.
    variable : str
        The array to read, where a file holds several cubes.
    likely_bands : int
        An array's bands are on the axis of this length, if nothing else says where they are.
    """

    wavelengths: Path | Sequence[float] | None = None
    band_axis: BandAxis | None = None
    variable: str | None = None
    likely_bands: int | None = None


def is_cube(path: Path) -> bool:
    """Say whether a file is an image cube, and not a table, a library or a picture.

    Only headers are read. A file whose header is damaged is refused.
    """
    if not path.is_file():
        return False
    if path.suffix.lower() in ARRAY_FORMATS:
        return any(stored.is_cube for stored in _arrays(path).values())
    return find_header(path) is not None and not read_header(path).is_library


def open_scan(path: Path, options: CubeOptions | None = None) -> Scan:
    """Open an ENVI, NumPy, MATLAB or TIFF cube. No values are read yet."""
    options = options or CubeOptions()
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    given = _listed(options.wavelengths)
    if path.suffix.lower() in ARRAY_FORMATS:
        scan = _open_array(path, options, given)
    else:
        scan = envi.open_envi(path)
    n_bands = scan.shape[2]
    if given is not None:
        if len(given) not in (2, n_bands):
            raise InputError(f"{path}: has {n_bands} bands, but {len(given)} wavelengths are given")
        spread = given if len(given) == n_bands else np.linspace(given[0], given[1], n_bands)
        scan = replace(scan, wavelengths=spread)
    if (
        scan.wavelengths is not None
        and not (np.isfinite(grid := scan.wavelengths) & (grid > 0)).all()
    ):
        raise InputError(f"{path}: a wavelength is not a positive number")
    return scan


def _listed(wavelengths: Path | Sequence[float] | None) -> NDArray[np.float64] | None:
    if wavelengths is None:
        return None
    told = with_listed_wavelengths(ReadOptions(wavelengths=wavelengths))
    return nanometres_from(np.array(told.wavelengths), told.axis_unit or "")


def _arrays(path: Path) -> dict[str, Stored]:
    suffix = path.suffix.lower()
    with refusing_damage(path, f"{ARRAY_FORMATS[suffix]} file"):
        if ARRAY_FORMATS[suffix] == "TIFF":
            from phytospec.imaging.tiff import list_tiff  # its codecs are slow to import

            return list_tiff(path)
        return {".npy": arrays.list_npy, ".npz": arrays.list_npz, ".mat": arrays.list_mat}[suffix](
            path
        )


def _open_array(path: Path, options: CubeOptions, given: NDArray[np.float64] | None) -> Scan:
    found = _arrays(path)
    stored = _chosen(path, found, options.variable)
    details: dict[str, Any] = {"wavelengths": None, "files": (path,)} | stored.details
    if given is None and details["wavelengths"] is None:
        if (own := arrays.wavelengths_among(path, found, stored)) is not None:
            details["wavelengths"] = nanometres_from(own)
        else:
            details |= _from_header_beside(path, stored)
    counts = (len(grid) for grid in (given, details["wavelengths"]) if grid is not None)
    n_bands = next((count for count in counts if count > 2), options.likely_bands)
    axis = _band_axis(path, stored, options.band_axis, n_bands)
    lines, samples = (side for n, side in enumerate(stored.shape) if n != axis)
    shape = (lines, samples, stored.shape[axis])
    check_line(path, shape)
    if (own := details["wavelengths"]) is not None and len(own) != shape[2]:
        raise InputError(f"{path}: has {shape[2]} bands but {len(own)} wavelengths")
    if stored.offset is not None:
        layout = (stored.offset, stored.dtype, _INTERLEAVES[axis], shape)
        return Scan(
            str(path), shape, stored.dtype, partial(envi.read_lines, path, *layout), **details
        )
    values = arrays.whole(path, stored)
    return Scan(
        str(path), shape, stored.dtype, lambda a, b: np.moveaxis(values(), axis, 2)[a:b], **details
    )


def _chosen(path: Path, found: dict[str, Stored], variable: str | None) -> Stored:
    cubes = {name: stored for name, stored in found.items() if stored.is_cube}
    if not cubes:
        raise InputError(
            f"{path}: holds no cube, which is an array of real numbers with three axes"
        )
    if variable and path.suffix.lower() in (".mat", ".npz"):
        if variable not in cubes:
            hint = suggestion(variable, cubes) or f"; it has {named(cubes)}"
            raise InputError(f"{path}: has no cube called {variable!r}{hint}")
        return cubes[variable]
    # A colour preview is often saved beside the cube.
    cubes = {name: stored for name, stored in cubes.items() if stored.shape[2] != 3} or cubes
    if len(cubes) > 1:
        raise InputError(
            f"{path}: holds the cubes {named(cubes)}; choose one with variable (--sheet)"
        )
    return cubes.popitem()[1]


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
        return _AXES.index(asked)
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
