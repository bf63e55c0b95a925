"""Wavelength grids: where they have gaps, and how to move spectra between them."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from phytospec.errors import InputError

# Rounding wavelengths to whole nm can double a step, so a gap has to be wider than that.
_GAP_RATIO = 2.5
_NEARBY_STEPS = 5
# Wavelengths this close, relative to their size, are one: files often store them as float32.
_SAME_WAVELENGTH = 2e-7


def check_wavelengths(wavelengths: ArrayLike | None, n_bands: int) -> NDArray[np.float64]:
    """Return one increasing wavelength a band; None stands for the band numbers."""
    if wavelengths is None:
        return np.arange(1.0, n_bands + 1)
    grid = np.asarray(wavelengths, dtype=np.float64)
    if grid.shape != (n_bands,):
        raise InputError(f"got {grid.size} wavelengths for {n_bands} bands")
    if not np.isfinite(grid).all():
        raise InputError(f"the wavelength of band {np.argmin(np.isfinite(grid)) + 1} is missing")
    if (backward := np.flatnonzero(np.diff(grid) <= 0)).size:
        before, after = grid[backward[0] : backward[0] + 2]
        raise InputError(f"wavelengths must increase, but {after:g} follows {before:g}")
    return grid


def find_gaps(wavelengths: ArrayLike) -> NDArray[np.bool_]:
    """Say which steps between increasing wavelengths are gaps, such as an excluded range.

    A gap is over 2.5 times the median of the five steps before it, and of the five after it. So
    a change of detector, and with it of band spacing, is no gap.

    Returns
    -------
    ndarray of shape (n_bands - 1,)
    """
    steps = np.diff(np.asarray(wavelengths, dtype=np.float64))
    if not steps.size:
        return np.zeros(0, dtype=bool)
    padded = np.pad(steps, _NEARBY_STEPS, mode="median")
    medians = np.median(sliding_window_view(padded, _NEARBY_STEPS), axis=1)
    return steps > _GAP_RATIO * np.maximum(medians[: steps.size], medians[_NEARBY_STEPS + 1 :])


def segments(wavelengths: ArrayLike) -> list[slice]:
    """Cut the bands into the runs that lie between gaps."""
    starts = np.flatnonzero(find_gaps(wavelengths)) + 1
    edges = [0, *starts.tolist(), np.size(wavelengths)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def resample(
    values: ArrayLike, wavelengths: ArrayLike, new_wavelengths: ArrayLike
) -> NDArray[np.float64]:
    """Interpolate spectra linearly at other wavelengths.

    Nothing is invented: the result is NaN outside the measured range, inside a gap, and between
    a missing value and its neighbours. A wavelength on both grids keeps its value.

    Parameters
    ----------
    values : array-like of shape (..., n_bands)
    wavelengths : array-like of shape (n_bands,)
        Increasing.
    new_wavelengths : array-like of shape (n_new_bands,)

    Returns
    -------
    ndarray of shape (..., n_new_bands)
    """
    values = np.asarray(values)
    old = check_wavelengths(wavelengths, values.shape[-1])
    new = np.asarray(new_wavelengths, dtype=np.float64)

    position = np.interp(new, old, np.arange(old.size))
    nearest = np.rint(position).astype(np.intp)
    on_band = np.isclose(new, old[nearest], rtol=_SAME_WAVELENGTH, atol=0)
    position[on_band] = nearest[on_band]
    below, above = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)

    share = position - below
    in_gap = np.append(find_gaps(old), False)[below]
    share[~on_band & (in_gap | (new < old[0]) | (new > old[-1]))] = np.nan
    return np.take(values, below, axis=-1) * (1 - share) + np.take(values, above, axis=-1) * share
