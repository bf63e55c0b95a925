"""Spectra without lab values, as `estimate` and `choose` take them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phytospec.arrays import Indices
from phytospec.errors import InputError
from phytospec.grid import check_wavelengths
from phytospec.spectra import Spectra


def spectra_from(data: Spectra | ArrayLike, wavelengths: ArrayLike | None) -> Spectra:
    """`Spectra` as they are, or an (n_samples, n_bands) array with ids from row1."""
    if isinstance(data, Spectra):
        return data
    try:
        values = np.atleast_2d(np.asarray(data, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"the spectra must be numbers: {error}") from error
    if values.ndim != 2 or not values.size:
        raise InputError(f"expected a row a spectrum and a column a band, not shape {values.shape}")
    meta = pd.DataFrame({"id": [f"row{number + 1}" for number in range(len(values))]})
    grid = check_wavelengths(wavelengths, values.shape[1])
    return Spectra(values, grid, meta, "unknown", wavelengths is not None)


def complete_rows(spectra: Spectra) -> tuple[Indices, Spectra]:
    """The rows that have every band which nearly all have, and those rows on those bands."""
    known = np.isfinite(spectra.values)
    filled = known[known.any(axis=1)]
    bands = filled.sum(axis=0) > 0.9 * len(filled)
    rows = np.flatnonzero(known[:, bands].all(axis=1))
    if not bands.any() or not len(rows):
        raise InputError("no spectrum is complete on the bands that most have")
    return rows, spectra.take(rows).take_bands(bands)
