"""Green tissue, known by its red edge."""

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Flags
from phytospec.imaging.cube import Cube, Pixels, mean_of_known

GREEN_NDVI = 0.3

_GREEN, _RED, _NEAR_INFRARED = (535, 565), (660, 690), (750, 900)


def sees_red_edge(cube: Cube) -> bool:
    grid = cube.wavelengths
    covered = all(((grid >= low) & (grid <= high)).any() for low, high in (_RED, _NEAR_INFRARED))
    return covered and cube.has_wavelengths and cube.quantity == "reflectance"


def _band_mean(block: Pixels, cube: Cube, span: tuple[int, int]) -> NDArray:
    first, stop = np.searchsorted(cube.wavelengths, (span[0], span[1] + 1e-9))
    return mean_of_known(block[..., first:stop], axis=2)


def ndvi(block: Pixels, cube: Cube) -> NDArray:
    red, infrared = _band_mean(block, cube, _RED), _band_mean(block, cube, _NEAR_INFRARED)
    return np.clip((infrared - red) / np.maximum(infrared + red, 1e-6), -1, 1)


def is_green(block: Pixels, cube: Cube) -> Flags:
    # The NDVI of a black background is noise.
    return (ndvi(block, cube) > GREEN_NDVI) & (_band_mean(block, cube, _NEAR_INFRARED) > 0.15)


def is_leaf(pixel: Pixels, cube: Cube) -> bool:
    # Many black fabrics have a red edge too, but no green peak.
    peak = _band_mean(pixel, cube, _GREEN) > 1.2 * _band_mean(pixel, cube, _RED)
    return bool((peak & is_green(pixel, cube)).all())
