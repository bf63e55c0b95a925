"""Root tissue as a scattering mixture, after Kubelka and Munk."""

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats

# Gaussian bands as (centre in nm, SD in nm, height). The centres are the usual overtone and
# combination bands of O-H, C-H and N-H; the heights are assumed, and grow with wavelength.
_BANDS = {
    "water": [(970, 25, 0.04), (1190, 45, 0.1), (1450, 45, 2.2), (1935, 50, 7), (2650, 220, 9)],
    "starch": [
        (990, 30, 0.01),
        (1200, 30, 0.05),
        (1460, 40, 0.3),
        (1570, 60, 0.28),
        (1775, 45, 0.17),
        (2100, 65, 0.9),
        (2295, 40, 0.75),
        (2490, 90, 1.4),
    ],
    "fibre": [
        (1215, 30, 0.05),
        (1365, 15, 0.06),
        (1490, 45, 0.33),
        (1590, 50, 0.2),
        (1730, 25, 0.12),
        (1815, 35, 0.14),
        (2095, 55, 0.85),
        (2272, 22, 0.6),
        (2340, 28, 0.8),
        (2485, 80, 1.4),
    ],
    "protein": [
        (1020, 25, 0.01),
        (1187, 25, 0.06),
        (1510, 35, 0.35),
        (1715, 35, 0.3),
        (2055, 25, 0.9),
        (2175, 35, 0.95),
        (2320, 45, 1.0),
        (2470, 70, 1.1),
    ],
    "isoflavones": [
        (330, 55, 30),
        (1140, 15, 0.15),
        (1440, 30, 0.5),
        (1670, 18, 0.7),
        (2145, 25, 1.3),
    ],
    "browning": [(250, 140, 2.0), (350, 260, 0.2)],
}
CONSTITUENTS = tuple(_BANDS)
_BASELINE = 0.015


def root_reflectance(
    amounts: Floats, scattering: Floats, slope: float, wavelengths: Floats
) -> NDArray[np.float32]:
    """Return the reflectance of a thick layer, of shape (..., n_bands).

    Parameters
    ----------
    amounts : ndarray of shape (..., n_constituents)
        In the order of `CONSTITUENTS`.
    scattering : ndarray of shape (...)
        At 1000 nm. It falls with wavelength to the power `slope`.
    """
    absorptivity = [
        sum(height * np.exp(-0.5 * ((wavelengths - at) / sd) ** 2) for at, sd, height in bands)
        for bands in _BANDS.values()
    ]
    absorption = _BASELINE + amounts @ np.array(absorptivity)
    ratio = (absorption * (wavelengths / 1000) ** slope / scattering[..., None]).astype(np.float32)
    return 1 + ratio - np.sqrt(ratio * (ratio + 2))
