"""Arrays and data frames on their way into a model, and its results on their way out."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phytospec.arrays import Indices
from phytospec.errors import InputError
from phytospec.grid import check_wavelengths
from phytospec.io.metadata import row_ids
from phytospec.io.numerals import Notation
from phytospec.io.tables.bands import MIN_BANDS, split_name
from phytospec.spectra import Spectra


def spectra_of(
    data: Spectra | pd.DataFrame | ArrayLike,
    wavelengths: ArrayLike | None,
    has_wavelengths: bool = True,
) -> Spectra:
    """Take a data frame's bands from their names, and an array's to be `wavelengths`, if given."""
    if isinstance(data, Spectra):
        return data
    if isinstance(data, pd.Series):
        data = data.to_frame().T
    meta = pd.DataFrame(index=data.index if isinstance(data, pd.DataFrame) else None)
    if isinstance(data, pd.DataFrame) and not data.columns.equals(pd.RangeIndex(data.shape[1])):
        bands = _named_bands(data.columns)
        if len(bands):
            meta = data.drop(columns=bands.index)
            data, wavelengths = data[bands.index], bands.to_numpy()
    try:
        values = np.atleast_2d(np.array(data, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"the spectra must be numbers: {error}") from error
    n_bands = values.shape[1] if wavelengths is None else np.size(wavelengths)
    if values.shape[1:] != (n_bands,) or not values.size:
        raise InputError(
            f"expected rows of {n_bands:,} bands, not the shape {values.shape}; for other bands "
            "give a data frame whose columns are wavelengths"
        )
    if "id" not in meta:
        is_named = len(meta) and (meta.index.name is not None or meta.index.dtype.kind != "i")
        meta.insert(0, "id", list(map(str, meta.index)) if is_named else list(row_ids(len(values))))
    if meta.index.name == "id":  # pandas refuses to group by a name that means two things
        meta = meta.rename_axis(None)
    grid = check_wavelengths(wavelengths, n_bands)
    return Spectra(values, grid, meta, "unknown", has_wavelengths and wavelengths is not None)


def complete_rows(spectra: Spectra) -> tuple[Indices, Spectra]:
    """The rows that have every band which nearly all have, and those rows on those bands."""
    known = np.isfinite(spectra.values)
    filled = known[known.any(axis=1)]
    bands = filled.sum(axis=0) > 0.9 * len(filled)
    rows = np.flatnonzero(known[:, bands].all(axis=1))
    if not bands.any() or not len(rows):
        raise InputError("no spectrum is complete on the bands that most have")
    return rows, spectra.take(rows).take_bands(bands)


def _named_bands(columns: pd.Index) -> pd.Series:
    """By column, in increasing order, the numbers of the largest family of names like R400."""
    families: dict[tuple[str, str], dict[Hashable, float]] = defaultdict(dict)
    for name in columns:
        if parts := split_name(str(name), Notation()):
            families[parts[0], parts[2]][name] = parts[1]
    bands, rivals = [*sorted(families.values(), key=len, reverse=True), {}, {}][:2]
    if len(rivals) >= max(len(bands) / 2, MIN_BANDS):
        first, second = next(iter(bands)), next(iter(rivals))
        raise InputError(f"there are two sets of bands, from {first!r} and {second!r}; keep one")
    return pd.Series(bands, dtype=float).sort_values()


def beside(meta: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Put results to the right of metadata, whose columns of the same names get `input_`."""
    for name in results.columns.intersection(meta.columns):
        kept = f"input_{name}"
        while kept in meta:
            kept = f"input_{kept}"
        meta = meta.rename(columns={name: kept})
    return pd.concat([meta, results.set_axis(meta.index)], axis=1)
