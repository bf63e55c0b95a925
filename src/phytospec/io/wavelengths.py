"""Wavelength units and detector overlaps."""

import numpy as np
from numpy.typing import NDArray

# No optical instrument reads below 100 nm or above 100 micrometres, so the values tell the unit.
_SHORTEST_NM = 100.0


def to_nanometres(wavelengths: NDArray[np.float64]) -> NDArray[np.float64]:
    """Convert wavelengths that are in micrometres; leave those in nm."""
    if wavelengths.max() < _SHORTEST_NM:
        return np.round(wavelengths * 1000, 6)
    return wavelengths


def without_overlaps(wavelengths: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the positions of the bands to keep, so that their wavelengths increase.

    Where wavelengths step back, two detectors overlap. Each keeps its half of the overlap,
    because a detector is noisiest at its edge. A list that runs from long to short is reversed.
    """
    order = np.arange(len(wavelengths))
    if wavelengths[0] > wavelengths[-1]:
        order = order[::-1]
    ordered = wavelengths[order]
    starts = np.flatnonzero(np.diff(ordered) <= 0) + 1
    cuts = np.maximum.accumulate((ordered[starts - 1] + ordered[starts]) / 2)
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    detector = np.searchsorted(starts, np.arange(len(order)), side="right")
    return order[(ordered > edges[detector]) & (ordered <= edges[detector + 1])]
