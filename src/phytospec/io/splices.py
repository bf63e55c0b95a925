"""The steps where one detector hands over to the next."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_FITTED_BANDS = 5
_LARGEST_GAIN = 2.0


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
        moved, fixed, loose = (
            (corrected[:, start:], before, after)
            if number
            else (corrected[:, :start], after, before)
        )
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
