"""From flagged pixels to numbered objects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from phytospec.arrays import Flags
from phytospec.errors import InputError
from phytospec.imaging.cube import Cube
from phytospec.io.limits import MASK_PIXELS

MAX_OBJECTS = 65_535

_SPECK = 0.02  # of the largest region's area


@dataclass(frozen=True, eq=False)
class Mask:
    """Objects in an image.

    Attributes
    ----------
    labels : ndarray of shape (lines, samples)
        0 for background, else the object's number.
    """

    labels: NDArray[np.uint16]
    notes: tuple[str, ...] = ()

    def boxes(self) -> dict[int, tuple[slice, slice]]:
        """Return each object's bounding box, by its number."""
        return {n: box for n, box in enumerate(ndimage.find_objects(self.labels), 1) if box}


def check_pixels(cube: Cube) -> None:
    """Refuse an image whose mask would not fit in memory."""
    MASK_PIXELS.check(cube.name, cube.shape[0] * cube.shape[1])


def cleaned(found: Flags, dead: Flags, cube: Cube, speck: float = _SPECK) -> Flags:
    """Drop each region's rim of mixed pixels, and then the specks."""
    if dead.any():
        # A dead column of the sensor must not cut an object in two.
        found |= dead & ndimage.binary_closing(found, np.ones((1, 7)))
    regions, count = connected(ndimage.binary_erosion(found, border_value=1), cube.name)
    if not count:
        raise InputError(f"{cube.name}: the mask finds no object that is 3 pixels wide or more")
    areas = region_sums(regions, count)
    return np.r_[False, areas[1:] >= speck * areas[1:].max()][regions]


def connected(found: Flags, name: str) -> tuple[NDArray[np.uint16], int]:
    """Label the connected regions from 1, and count them."""
    try:
        return ndimage.label(found, np.ones((3, 3)), output=np.uint16)
    except RuntimeError as error:
        raise InputError(f"{name}: the mask falls into over {MAX_OBJECTS:,} pieces") from error


def region_sums(regions: NDArray, count: int, weights: NDArray | None = None) -> NDArray:
    """Sum by region, line by line: NumPy and SciPy would first widen all labels to 64 bits."""
    total = np.zeros(count + 1)
    for line, labels in enumerate(regions):
        total += np.bincount(labels, None if weights is None else weights[line], count + 1)
    return total


def numbered(found: Flags, separate: bool, name: str) -> NDArray[np.uint16]:
    """Number regions as text is read: a row is those whose middle lies beside its topmost one."""
    if not separate:
        return found.astype(np.uint16)
    regions, count = connected(found, name)
    places, row_end = [], 0
    for lines, samples in ndimage.find_objects(regions):
        if (lines.start + lines.stop) / 2 >= row_end:
            row_end = lines.stop
        places.append((row_end, samples.start + samples.stop))
    numbers = np.zeros(count + 1, np.uint16)
    numbers[1:][sorted(range(count), key=places.__getitem__)] = np.arange(1, count + 1)
    return numbers[regions]
