"""ENVI spectral libraries: a `.sli` file with its `.hdr`."""

import re

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.envi_header import EnviHeader
from phytospec.io.limits import check_shape
from phytospec.io.metadata import row_ids
from phytospec.io.numerals import without_no_data
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.quantities import quantity_named


def parse_library(header: EnviHeader) -> Parsed:
    """Read every spectrum. Bands that the bad-band list rejects become missing."""
    if not header.is_library:
        raise NoSpectraError(
            f"{header.path}: describes an image cube, not point spectra; "
            "cubes are read through a dataset.yaml"
        )
    n_spectra, n_bands, _ = header.shape
    check_shape(header.path, n_spectra, n_bands)
    path = header.binary_path()
    stored = np.fromfile(path, header.dtype, n_spectra * n_bands, offset=header.offset)
    with np.errstate(invalid="ignore"):
        values = stored.astype(np.float64).reshape(n_spectra, n_bands)
    values = without_no_data(values, header.number("data ignore value"))
    if len(is_good := header.numbers("bbl")) == n_bands:
        values[:, is_good == 0] = np.nan

    names = header.items("spectra names") or row_ids(n_spectra).tolist()
    if len(names) != n_spectra:
        raise InputError(f"{header.path}: lists {len(names)} names for {n_spectra} spectra")
    axis = "".join(header.items("z plot titles")[1:])
    factor = re.search(r"[*x]\s*(10+)\b", axis)
    scale = header.number("reflectance scale factor") or (float(factor[1]) if factor else None)
    if scale is not None and not 0 < scale < np.inf:
        raise InputError(f"{header.path}: 'reflectance scale factor' must be a positive number")
    wavelengths = header.wavelengths
    return Parsed(
        path,
        "ENVI library",
        values,
        np.arange(1.0, n_bands + 1) if wavelengths is None else wavelengths,
        pd.DataFrame({"id": names}),
        has_wavelengths=wavelengths is not None,
        quantity=quantity_named([axis]) or ("reflectance" if scale else None),
        scale=scale,
        usual_quantity="reflectance",
        usual_scale=10000,
    )
