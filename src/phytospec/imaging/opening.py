"""Which files are cubes, and how each is opened."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from phytospec.errors import InputError
from phytospec.imaging.arrays import ARRAY_FORMATS, list_arrays, open_array
from phytospec.imaging.cube import Cube, calibrate
from phytospec.imaging.envi import open_envi
from phytospec.imaging.scan import Scan
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.options import CubeOptions
from phytospec.io.wavelengths import check_positive, one_a_band, to_nanometres


def is_cube(path: Path) -> bool:
    """Say whether a file is an image cube, and not a table, a library or a picture.

    Only headers are read. A file whose header is damaged is refused.
    """
    if not path.is_file():
        return False
    if path.suffix.lower() in ARRAY_FORMATS:
        return any(stored.is_cube for stored in list_arrays(path).values())
    return find_header(path) is not None and not read_header(path).is_library


def open_cube(
    path: str | Path, white: str | Path | None = None, dark: str | Path | None = None, **keys: Any
) -> Cube:
    """Open a cube, with its reference images if it holds counts. See `calibrate`.

    The keywords are the attributes of `CubeOptions`.
    """
    options = CubeOptions(white=white, dark=dark, **keys)
    scene = open_scan(Path(path), options)
    alike = replace(options, likely_bands=scene.shape[2])
    references = (open_scan(Path(its), alike) if its else None for its in (white, dark))
    panel = options.white_reflectance
    cube = calibrate(scene, *references, white_reflectance=panel, scale=options.scale)
    # Only references, a scale or the values themselves make a cube reflectance.
    quantity = options.quantity or "reflectance"
    return cube if quantity == "reflectance" else replace(cube, quantity=quantity)


def open_scan(path: Path, options: CubeOptions) -> Scan:
    """Open an ENVI, NumPy, MATLAB or TIFF cube. No values are read yet."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    given = None
    if options.wavelengths is not None:
        from phytospec.io.axis import given_wavelengths  # it brings the readers of tables

        numbers, unit = given_wavelengths(options.wavelengths)
        given = to_nanometres(np.array(numbers), unit or "")
    is_array = path.suffix.lower() in ARRAY_FORMATS
    scan = open_array(path, options, given) if is_array else open_envi(path)
    if given is not None:
        scan = replace(scan, wavelengths=one_a_band(path, given, scan.shape[2]))
    if scan.wavelengths is not None:
        check_positive(path, scan.wavelengths)
    return scan
