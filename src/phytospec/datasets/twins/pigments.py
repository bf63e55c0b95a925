"""The leaf model's pigment spectra, for figures."""

import numpy as np
from numpy.typing import NDArray
from progeosail import spectral_lib

_FIRST_NM = 400


def chlorophyll_absorption(wavelengths: NDArray[np.float64]) -> NDArray[np.float64]:
    """PROSPECT-D's specific absorption of chlorophyll a + b in cm²/µg; zero outside its range."""
    absorption = spectral_lib.prospectd.kab
    return np.interp(wavelengths, _FIRST_NM + np.arange(len(absorption)), absorption, 0, 0)
