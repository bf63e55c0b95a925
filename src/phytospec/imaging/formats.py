"""Which files are cubes, and which reader each needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.imaging import envi
from phytospec.imaging.arrays import ARRAY_FORMATS, list_arrays, open_array
from phytospec.imaging.options import CubeOptions
from phytospec.imaging.scan import Scan
from phytospec.io.axis import with_listed_wavelengths
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.options import ReadOptions
from phytospec.io.wavelengths import to_nanometres


def is_cube(path: Path) -> bool:
    """Say whether a file is an image cube, and not a table, a library or a picture.

    Only headers are read. A file whose header is damaged is refused.
    """
    if not path.is_file():
        return False
    if path.suffix.lower() in ARRAY_FORMATS:
        return any(stored.is_cube for stored in list_arrays(path).values())
    return find_header(path) is not None and not read_header(path).is_library


def open_scan(path: Path, options: CubeOptions | None = None) -> Scan:
    """Open an ENVI, NumPy, MATLAB or TIFF cube. No values are read yet."""
    options = options or CubeOptions()
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    given = _listed(options.wavelengths)
    if path.suffix.lower() in ARRAY_FORMATS:
        scan = open_array(path, options, given)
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
    return to_nanometres(np.array(told.wavelengths), told.axis_unit or "")
