"""Whether spectra have the shape of a plant's reflectance, or of its absorbance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.spectra import Quantity

# Chlorophyll, C-H and water absorb at the middle wavelength, and less on either side (nm).
# The band at 1930 nm is of no use in sunlight, where it holds only noise.
_ABSORPTION_BANDS = ((550, 675, 760), (1100, 1200, 1280), (1300, 1450, 1650))
_DRY_BAND = (1850, 1930, 2000)
_RED, _NEAR_INFRARED = 675, 790


def plant_shape(
    sample: NDArray[np.float64], wavelengths: NDArray[np.float64] | None
) -> Quantity | None:
    """Return "reflectance" for a red edge or dips where plants absorb, "absorbance" for peaks."""
    usual = _usual(sample, wavelengths)
    is_centred = (usual < 0).mean() > 0.3
    if wavelengths is None:
        is_leaf = not is_centred and _has_green_peak_and_edge(usual.to_numpy())
        return "reflectance" if is_leaf else None

    def sign(band: tuple[int, int, int]) -> int:
        left, middle, right = (_at(usual, centre) for centre in band)
        margin = 0.05 * abs(middle)
        sides = np.array([left, right])
        return int((middle > sides + margin).all()) - int((middle < sides - margin).all())

    if not is_centred and _has_red_edge(usual):
        return "reflectance"
    signs = set(map(sign, _ABSORPTION_BANDS)) - {0}
    if signs == {1}:
        return "absorbance"
    return "reflectance" if (signs or {sign(_DRY_BAND)}) == {-1} and not is_centred else None


def is_fresh_leaf(values: NDArray[np.float64], wavelengths: NDArray[np.float64]) -> bool:
    """Say whether there is a red edge, or a dip at 1450 nm that is too deep to be another's."""
    usual = _usual(values[:: max(1, len(values) // 200)], wavelengths)
    left, water, right = (_at(usual, centre) for centre in _ABSORPTION_BANDS[-1])
    return _has_red_edge(usual) or (0 < water < 0.75 * left and water < 0.75 * right < left)


def _usual(sample: NDArray[np.float64], wavelengths: NDArray[np.float64] | None) -> pd.Series:
    return pd.DataFrame(sample, columns=wavelengths).median().dropna()


def _at(usual: pd.Series, centre: float, reach: float = 30) -> float:
    distances = np.abs(usual.index.to_numpy() - centre)
    if (nearest := distances.min(initial=np.inf)) > reach:
        return np.nan
    return float(np.median(usual.to_numpy()[distances <= max(12, nearest)]))


def _has_red_edge(usual: pd.Series) -> bool:
    return 0 < 2 * abs(_at(usual, _RED)) < _at(usual, _NEAR_INFRARED, 80)


def _has_green_peak_and_edge(values: NDArray[np.float64]) -> bool:
    """Find a leaf without wavelengths: a low bump, a trough, and a lasting rise to thrice that."""
    top = np.quantile(values, 0.9)
    visible = values[: np.argmax(values > 0.7 * top)]
    if len(visible) < 5:
        return False
    fall = np.maximum.accumulate(visible) - visible
    red = int(fall.argmax())
    green = int(visible[: red + 1].argmax())
    is_bump = visible[green] > 1.2 * max(visible[red], visible[: green + 1].min())
    # The near infrared stays high, where a peak in the mid-infrared would fall again.
    plateau = values[len(visible) :][: 2 * (len(visible) - green)]
    is_bump &= visible[green] < 0.6 * top < plateau.min()
    is_smooth = np.median(np.abs(np.diff(values))) < 0.1 * top
    return bool(is_bump and is_smooth and 0 < 3 * visible[red] < top and red > len(visible) / 2)
