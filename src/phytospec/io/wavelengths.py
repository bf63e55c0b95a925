"""Wavelength units and detector overlaps."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phytospec.errors import InputError

# Spectrometers that work in nm stop short of this, and those that work in cm-1 reach past it.
LONGEST_BARE_NM = 3000
# What a MATLAB, R or NumPy variable of wavelengths is called.
AXIS_VARIABLE = re.compile(
    r"wave|lambda|bands?$|(?<![a-z])(?:w[lnv]|wvl|wls|nm)(?![a-z])", re.IGNORECASE
)
_NANOMETRES_IN = {
    "angstrom": 0.1,
    "nanomet|nm": 1,
    "micro|um": 1e3,
    "millimet|mm": 1e6,
    "centimet|cm": 1e7,
    "m": 1e9,
}
_NANOMETRES_TIMES = {"wavenumber|cm-1": 1e7, "ghz": 299_792_458, "mhz": 299_792_458e3}
_OPTICAL_NM = (100, 100_000)


def to_nanometres(values: NDArray[np.float64], unit: str = "") -> NDArray[np.float64]:
    """Convert from a unit, named as ENVI names it. Without one, the values tell um from nm.

    Exporters leave the unit at its default, so one that puts the bands beyond all optics is
    passed over.
    """
    unit = unit.lower()
    readings = [n / values for name, n in _NANOMETRES_TIMES.items() if re.match(name, unit)]
    readings += [n * values for name, n in _NANOMETRES_IN.items() if re.match(name, unit)]
    if readings and _OPTICAL_NM[0] <= np.median(readings[0]) <= _OPTICAL_NM[1]:
        return np.round(readings[0], 6)
    return np.round(values * 1000, 6) if values.max() < _OPTICAL_NM[0] else values


def check_positive(path: Path, numbers: NDArray[np.float64]) -> None:
    """Refuse an axis with a missing, zero or negative number."""
    if not (is_valid := np.isfinite(numbers) & (numbers > 0)).all():
        raise InputError(
            f"{path}: the wavelength of band {np.argmin(is_valid) + 1} is not a positive number"
        )


def one_a_band(path: Path, given: ArrayLike, n_bands: int, advice: str = "") -> NDArray[np.float64]:
    """Return the wavelengths that a user gave: one for each band, or the first and the last."""
    numbers = np.array(given, dtype=np.float64)
    if len(numbers) not in (2, n_bands):
        raise InputError(
            f"{path}: has {n_bands:,} bands, but {len(numbers):,} wavelengths are given{advice}"
        )
    return np.linspace(numbers[0], numbers[1], n_bands) if len(numbers) == 2 else numbers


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
