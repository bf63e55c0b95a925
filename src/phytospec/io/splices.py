"""The steps where one detector hands over to the next."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

_FITTED_BANDS = 5
_LARGEST_GAIN = 2.0
_ROWS_EXAMINED = 200
_BY_CHANCE = 1e-7


def correct_splices(
    values: NDArray[np.float64],
    wavelengths: NDArray[np.float64],
    splices: Sequence[float],
    additive: bool = False,
) -> NDArray[np.float64]:
    """Match each detector's range to that of the second detector.

    In ASD and SVC instruments the second detector is cooled and drifts least. A line is fitted to
    five bands on each side of a splice, and the outer range is multiplied so that the lines meet:
    a gain, unlike an offset, leaves dark bands dark. Where the signal is too weak to give a gain
    between 1/2 and 2, and for absorbance (`additive`), the range is shifted instead.

    Parameters
    ----------
    values : ndarray of shape (n_spectra, n_bands)
    wavelengths : ndarray of shape (n_bands,)
    splices : sequence of float
        The wavelengths, in nm, after which a new detector starts.
    """
    corrected = values.copy()
    for number, start in enumerate(splice_starts(wavelengths, splices)):
        meeting = wavelengths[start - 1 : start + 1].mean()
        before, after = (
            corrected[:, side] @ np.linalg.pinv(np.vander(wavelengths[side] - meeting, 2))[1]
            for side in (slice(start - _FITTED_BANDS, start), slice(start, start + _FITTED_BANDS))
        )
        moved = corrected[:, start:] if number else corrected[:, :start]
        fixed, loose = (before, after) if number else (after, before)
        with np.errstate(all="ignore"):
            gain = fixed / loose
        is_gain = (gain > 1 / _LARGEST_GAIN) & (gain < _LARGEST_GAIN) & (not additive)
        moved *= np.where(is_gain, gain, 1)[:, None]
        moved += np.where(is_gain, 0, np.nan_to_num(fixed - loose))[:, None]
    return corrected


def splice_starts(wavelengths: NDArray[np.float64], splices: Sequence[float]) -> list[int]:
    """Return the first band after each splice that lies well inside the range."""
    starts = set(np.searchsorted(wavelengths, splices, side="right").tolist())
    return sorted(n for n in starts if _FITTED_BANDS <= n <= len(wavelengths) - _FITTED_BANDS)


def corrected_splices(values: ArrayLike, wavelengths: ArrayLike) -> tuple[float, ...]:
    """Return the wavelengths after which `correct_splices` was provably applied to these spectra.

    There the two fitted lines meet in every row, to within rounding, while at the bands nearby
    they miss each other by far more. Straight, symmetric and coarsely rounded spectra, whose lines
    meet anyway, prove nothing.
    """
    values, grid = np.asarray(values, dtype=np.float64), np.asarray(wavelengths, dtype=np.float64)
    values = values[:: 1 + len(values) // _ROWS_EXAMINED]
    width = 2 * _FITTED_BANDS
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    if len(grid) < width + 2 or not steps.size:
        return ()
    spans = sliding_window_view(grid, width)
    offsets = spans - spans[:, _FITTED_BANDS - 1 : _FITTED_BANDS + 1].mean(axis=1, keepdims=True)
    before, after = (
        np.linalg.pinv(np.stack([side, np.ones_like(side)], axis=2))[:, 1]
        for side in np.split(offsets, 2, axis=1)
    )
    windows = sliding_window_view(values, width, axis=1)
    misses = np.nan_to_num(np.einsum("rwb,wb->rw", windows, np.hstack([before, -after])))
    # Rounded values can meet by luck, so no miss counts as smaller than their last digit.
    rounding = max(steps.min() / 4, 1e-14 * np.nanmax(np.abs(values))) * np.sqrt(len(values))
    size = np.maximum(np.linalg.norm(misses, axis=0), rounding)
    # About a smooth spectrum's point of symmetry, the misses on both sides cancel.
    beside = np.linalg.norm(misses[:, :-2] + misses[:, 2:], axis=0) / 2
    found = []
    for at in 1 + np.flatnonzero(np.min([beside, size[:-2], size[2:]], axis=0) > 5 * size[1:-1]):
        bend = np.linalg.norm(np.nan_to_num(np.diff(windows[:, at], n=2)))
        if min(beside[at - 1], bend) < size[at - 1 : at + 2].max() / 5:
            continue
        # Each independent way in which the rows vary nearby had its own chance to miss.
        ways = np.linalg.svd(misses[:, max(at - 3, 0) : at + 4], compute_uv=False)
        if bend > 20 * size[at] and np.prod(size[at] / np.maximum(ways, size[at])) < _BY_CHANCE:
            found.append(float(grid[at + _FITTED_BANDS - 1]))
    return tuple(found)
