"""Know a training spectrum again from a few numbers, which are too few to give it away."""

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats

_N_NUMBERS = 8
# Rounding in a file moves a spectrum by far less than this share of the usual gap between two.
_SAME = 0.05


def fingerprints_of(spectra: Floats) -> Floats:
    """(n_samples, 8) sums of the bands under fixed, irregular weights."""
    bands = np.arange(1, spectra.shape[1] + 1)[:, None]
    return spectra @ np.sin(bands**2 * np.sqrt(2.5 + np.arange(_N_NUMBERS)))


def are_among(spectra: Floats, known: Floats) -> NDArray[np.bool_]:
    """Which of (n_samples, n_bands) spectra have one of the `known` fingerprints."""
    return nearest_known(spectra, known)[1]


def nearest_known(spectra: Floats, known: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """For each spectrum the position of the nearest fingerprint, and whether that is its own."""
    from scipy.spatial import KDTree

    known, positions = np.unique(known, axis=0, return_index=True)
    tree = KDTree(known)
    usual_gap = np.median(tree.query(known, k=2)[0][:, 1])
    # Along few bands, or in a dense cloud, strangers come nearer by chance.
    reach = usual_gap * (_SAME if spectra.shape[1] >= _N_NUMBERS else 1e-4)
    complete = np.isfinite(spectra).all(axis=1)
    gaps, nearest = tree.query(fingerprints_of(np.nan_to_num(spectra)))
    return positions[nearest], complete & (gaps <= reach)
