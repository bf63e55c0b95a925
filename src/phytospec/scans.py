"""Tell the scans that are plainly of no sample: white references, dark readings, flat lines."""

import numpy as np
from numpy.typing import NDArray

from phytospec.spectra import Quantity

_FEWEST_BANDS = 10
_MOST_BANDS = 128
# Fewer rows than this need not hold a sample to compare the others with.
_FEWEST_ROWS = 10


def non_samples(
    values: NDArray[np.float64], wavelengths: NDArray[np.float64] | None, quantity: Quantity
) -> NDArray[np.object_]:
    """Why each scan is of no sample: "white reference", "dark reading" or "flat"; else "".

    A scan must lack the relief that the others have, so that sets of pale powders, dark soils or
    derivatives are left alone. A noisy scan of a sample is a sample.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_bands)
        Missing values are passed over. Fewer than ten bands are not judged.
    wavelengths : ndarray of shape (n_bands,) or None
        Increasing. None says that the columns may be any features, in any order.
    quantity : str
        Only reflectance and transmittance, as fractions, have a known white and dark.
    """
    reasons = np.full(len(values), "", dtype=object)
    scans = values[:, :: values.shape[1] // _MOST_BANDS + 1].astype(float)
    known = np.isfinite(scans)
    judged = known.sum(axis=1) >= _FEWEST_BANDS
    if not judged.any():
        return reasons
    scans, known = scans[judged], known[judged]
    for row in np.flatnonzero(~known.all(axis=1)):
        present = scans[row, known[row]]
        scans[row] = present[np.arange(scans.shape[1]) * len(present) // scans.shape[1]]

    # The ends of a detector's range and the water bands are wild in any scan.
    low, level, high = np.percentile(scans, [10, 50, 90], axis=1)
    relief = high - low
    usual_relief, usual_height = np.percentile([relief, high], 75, axis=1)
    is_noise = _is_noise(np.clip(scans, low[:, None], high[:, None]))
    flat = np.fmax.reduce(values, axis=1)[judged] == np.fmin.reduce(values, axis=1)[judged]
    if wavelengths is not None:
        flat |= is_noise & (relief < 0.15 * usual_relief)
    found = np.where(flat, "flat", "").astype(object)
    if quantity in ("reflectance", "transmittance"):
        alone = is_noise & (len(scans) < _FEWEST_ROWS)
        plain = flat | alone | ((relief < 0.2 * usual_relief) & (usual_relief > 0.05))
        found[plain & (np.abs(level - 1) < 0.05) & (relief < 0.05)] = "white reference"
        size = np.maximum(-low, high)
        plain = flat | alone | ((size < 0.05 * usual_height) & (usual_height > 0.1))
        found[plain & (size < 0.015)] = "dark reading"
    reasons[judged] = found
    return reasons


def _is_noise(scans: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether five stretches of a scan differ no more than its steps from band to band explain."""
    parts = np.array_split(scans, 5, axis=1)
    between = np.var([part.mean(axis=1) for part in parts], axis=0, ddof=1) * parts[-1].shape[1]
    return between <= 5 * np.mean(np.diff(scans, axis=1) ** 2, axis=1) / 2
