"""Which pixels belong to which object."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from phytospec.errors import InputError, suggestion
from phytospec.imaging.cube import Block, Cube, mean_of_known, median_of_known
from phytospec.imaging.mask_files import mask_values

MAX_PIXELS = 50_000_000
MAX_OBJECTS = 65_535

_GREEN, _RED, _NEAR_INFRARED = (535, 565), (660, 690), (750, 900)
_GREEN_NDVI, _FLAT_NDVI = 0.3, 0.1
_SPECK = 0.02  # of the largest region's area
_FRAME_LINES = 16
_LEAST_SEPARATION = 4  # cutting one hump of values in two gives 2.6 to 3.5
# A flank shows this share of its object's spectrum, and this many SDs more than the background.
_FLANK_SHARE, _FLANK_SDS = 0.2, 6
_MOST_GROWTH = 3  # times an object's area; more is a second background, not a flank
_OTHER_MASKS = "set mask to vegetation, to all, to a rule such as '800 > 0.2', or to a mask file"
_METHODS = ("auto", "vegetation", "all")
_RULE = re.compile(r"\s*(\d+\.?\d*)\s*(?:nm)?\s*([<>])=?\s*(-?\d*\.?\d+)\s*")

Flags = NDArray[np.bool_]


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


def is_method(how: str) -> bool:
    """Say whether `find_mask` computes this mask, and needs no file."""
    return how.lower() in _METHODS or bool(_RULE.fullmatch(how))


def find_mask(
    cube: Cube, how: str, separate: bool = False, locate: Callable[[str], Path] = Path
) -> Mask:
    """Mask by "auto", "vegetation", "all", a rule like "800 > 0.2", or the file `locate(how)`."""
    match how.lower():
        case "auto":
            return automatic_mask(cube, separate)
        case "vegetation":
            return vegetation_mask(cube, separate)
        case "all":
            return whole_mask(cube)
    if rule := _RULE.fullmatch(how):
        return threshold_mask(cube, float(rule[1]), float(rule[3]), rule[2] == ">", separate)
    if not (path := locate(how)).is_file():
        hint = suggestion(how, _METHODS)
        if "<" in how or ">" in how:
            hint = "; a rule is a wavelength, < or >, and a value, as in '800 > 0.2'"
        raise InputError(f"{path}: no such mask file{hint}")
    return read_mask(path, cube, separate)


def automatic_mask(cube: Cube, separate: bool = False) -> Mask:
    """Find what differs from the background, be that dark or bright.

    The background is the median spectrum of the image's frame, and Otsu's threshold divides the
    pixels by their distance from it, in which noisy bands count for less. Each object then gains
    its shaded flanks. Specks and each region's rim of mixed pixels are dropped; so are colourless
    regions, such as a panel or a label, where the image also shows green ones.

    Parameters
    ----------
    separate : bool
        Number the connected regions in reading order. Otherwise they are all object 1.
    """
    _check_size(cube)
    frame = frame_pixels(cube)
    background = median_of_known(frame)
    if _sees_red_edge(cube) and _is_leaf(background[None, None], cube):
        raise InputError(f"{cube.name}: the image's edges look like leaf; {_OTHER_MASKS}")
    bands, weights = _telling_bands(frame)
    distance = np.empty(cube.shape[:2], np.float32)
    ndvi_percent = np.zeros(cube.shape[:2], np.int8)
    for start, block in cube.blocks():
        rows = slice(start, start + len(block))
        distance[rows] = mean_of_known(
            np.abs(block[..., bands] - background[bands]) * weights**2, axis=2
        )
        if _sees_red_edge(cube):
            ndvi_percent[rows] = 100 * np.nan_to_num(_ndvi(block, cube))
    # The root keeps a glint or a bright panel from drawing the threshold above a dim object.
    np.sqrt(distance, out=distance)
    threshold, separation = _otsu(distance)
    distinct, dead = distance > threshold, np.isnan(distance)
    del distance
    unclear = InputError(
        f"{cube.name}: no object stands out from a plain background; {_OTHER_MASKS}"
    )
    if separation < _LEAST_SEPARATION:
        raise unclear
    found = _cleaned(distinct, dead, cube)
    flat = _flat_regions(found, ndvi_percent, cube)
    found &= ~flat
    del ndvi_percent
    if np.r_[found[0], found[-1], found[:, 0], found[:, -1]].mean() > 0.3:
        raise unclear
    notes = ("Colourless regions beside the leaves are masked out.",) if flat.any() else ()
    distinct |= _like_objects(cube, found, frame, bands, weights)
    found |= _flanks(found, _cleaned(distinct, dead, cube, speck=0), flat, separate, cube.name)
    return Mask(_numbered(found, separate, cube.name), notes)


def vegetation_mask(cube: Cube, separate: bool = False) -> Mask:
    """Find pixels with an NDVI above 0.3, whatever the background. Cleaned as `automatic_mask`."""
    _check_size(cube)
    if not _sees_red_edge(cube):
        raise InputError(
            f"{cube.name}: a vegetation mask needs reflectance in 660-690 and in 750-900 nm"
        )
    found, dead = np.empty((2, *cube.shape[:2]), bool)
    for start, block in cube.blocks():
        rows = slice(start, start + len(block))
        found[rows], dead[rows] = _is_green(block, cube), np.isnan(_ndvi(block, cube))
    return Mask(_numbered(_cleaned(found, dead, cube), separate, cube.name))


def threshold_mask(
    cube: Cube, wavelength: float, threshold: float, above: bool = True, separate: bool = False
) -> Mask:
    """Find pixels above, or below, a value in the nearest band. Cleaned as `automatic_mask`."""
    _check_size(cube)
    grid = cube.wavelengths
    band = int(np.abs(grid - wavelength).argmin())
    where = f"{grid[band]:g} nm" if cube.has_wavelengths else f"band {grid[band]:g}"
    if abs(grid[band] - wavelength) > (np.median(np.diff(grid)) if len(grid) > 1 else 0):
        raise InputError(f"{cube.name}: has no band at {wavelength:g}; the nearest is {where}")
    plane = np.empty(cube.shape[:2], np.float32)
    for start, block in cube.blocks():
        plane[start : start + len(block)] = block[..., band]
    found = plane > threshold if above else plane < threshold
    if not found.any():
        low, high = np.fmin.reduce(plane, axis=None), np.fmax.reduce(plane, axis=None)
        raise InputError(
            f"{cube.name}: no pixel is {'above' if above else 'below'} {threshold:g} at {where}, "
            f"where values run from {low:.4g} to {high:.4g}"
        )
    return Mask(_numbered(_cleaned(found, np.isnan(plane), cube), separate, cube.name))


def whole_mask(cube: Cube) -> Mask:
    """Take the whole image as one object."""
    _check_size(cube)
    return Mask(np.ones(cube.shape[:2], np.uint16))


def read_mask(path: Path, cube: Cube, separate: bool = False) -> Mask:
    """Read a PNG, TIFF, NumPy or one-band ENVI mask, in which black, clear or 0 is background.

    With `separate`, a mask of object numbers keeps them; a black-and-white or colour one is
    divided into its connected regions.
    """
    _check_size(cube)
    values = mask_values(path, *cube.shape[:2])
    if not ((values >= 0) & (values <= MAX_OBJECTS) & (values == values.round())).all():
        raise InputError(f"{path}: a mask holds whole numbers from 0 to {MAX_OBJECTS:,}")
    if not values.any():
        raise InputError(f"{path}: the mask is empty")
    if separate and values.max() != values[values > 0].min():
        return Mask(values.astype(np.uint16))
    return Mask(_numbered(values > 0, separate, str(path)))


def _check_size(cube: Cube) -> None:
    if (pixels := cube.shape[0] * cube.shape[1]) > MAX_PIXELS:
        raise InputError(f"{cube.name}: {pixels:,} pixels are over the limit of {MAX_PIXELS:,}")


def _sees_red_edge(cube: Cube) -> bool:
    grid = cube.wavelengths
    covered = all(((grid >= low) & (grid <= high)).any() for low, high in (_RED, _NEAR_INFRARED))
    return covered and cube.has_wavelengths and cube.quantity == "reflectance"


def _band_mean(block: Block, cube: Cube, span: tuple[int, int]) -> NDArray:
    first, stop = np.searchsorted(cube.wavelengths, (span[0], span[1] + 1e-9))
    return mean_of_known(block[..., first:stop], axis=2)


def _ndvi(block: Block, cube: Cube) -> NDArray:
    red, infrared = _band_mean(block, cube, _RED), _band_mean(block, cube, _NEAR_INFRARED)
    return np.clip((infrared - red) / np.maximum(infrared + red, 1e-6), -1, 1)


def _is_green(block: Block, cube: Cube) -> Flags:
    # The NDVI of a black background is noise.
    return (_ndvi(block, cube) > _GREEN_NDVI) & (_band_mean(block, cube, _NEAR_INFRARED) > 0.15)


def _is_leaf(pixel: Block, cube: Cube) -> bool:
    # Many black fabrics have a red edge too, but no green peak.
    peak = _band_mean(pixel, cube, _GREEN) > 1.2 * _band_mean(pixel, cube, _RED)
    return bool((peak & _is_green(pixel, cube)).all())


def frame_pixels(cube: Cube) -> Block:
    """Return the (n, n_bands) spectra of some pixels around the image's edge."""
    last = cube.shape[0] - 1
    spread = np.linspace(0, cube.shape[1] - 1, _FRAME_LINES).astype(int)
    return np.concatenate(
        [
            cube.read(line, line + 1)[0, spread if line in (0, last) else [0, -1]]
            for line in np.linspace(0, last, _FRAME_LINES).astype(int)
        ]
    )


def _telling_bands(frame: Block) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Return some bands, with weights that fall below 1 where the frame is noisier than usual."""
    n_bands = frame.shape[1]
    # The ends of a camera's range are mostly noise.
    bands = np.unique(np.linspace(0.1 * n_bands, 0.9 * n_bands, 24).astype(int))
    noise = np.nan_to_num(mean_of_known(np.abs(frame - median_of_known(frame))[:, bands], axis=0))
    usual = np.median(noise) + np.float32(1e-20)
    return bands, usual / np.maximum(noise, usual)


def _like_objects(
    cube: Cube, found: Flags, frame: Block, bands: NDArray[np.intp], weights: NDArray
) -> Flags:
    """Find the pixels that show the objects' spectrum, however dimly.

    Each pixel is fitted as a sum of that spectrum and the background's. So a shadow, which is
    only dimmer background, shows none of it.
    """
    lines = np.flatnonzero(found.any(axis=1))
    some = lines[:: -(-len(lines) // _FRAME_LINES)]
    typical = median_of_known(
        np.concatenate([cube.read(n, n + 1)[0, found[n]][:, bands] for n in some])
    )
    background = median_of_known(frame[:, bands])
    parts = np.nan_to_num(np.array([background, typical]), nan=0) * weights
    unmixing = weights * np.linalg.pinv(parts)[:, 1]

    def share(pixels: Block) -> NDArray:
        return np.nan_to_num(pixels[..., bands] - background) @ unmixing

    least = max(_FLANK_SHARE, _FLANK_SDS * 1.48 * float(np.median(np.abs(share(frame)))))
    like = np.empty_like(found)
    for start, block in cube.blocks():
        like[start : start + len(block)] = share(block) > least
    return like


def _flanks(found: Flags, wider: Flags, flat: Flags, separate: bool, name: str) -> Flags:
    """Keep the regions of `wider` that only enlarge objects: they add none, and join none."""
    regions, count = _regions(wider, name)
    core = _sums(regions, count, found)
    kept = (_sums(regions, count) <= _MOST_GROWTH * core) & (_sums(regions, count, flat) == 0)
    if separate:
        objects, n_objects = _regions(found, name)
        region_of = np.zeros(n_objects + 1, np.uint16)
        region_of[objects[found]] = regions[found]
        kept &= np.bincount(region_of[1:], minlength=count + 1) == 1
    kept[0] = False
    return _looked_up(kept, regions)


def _otsu(image: NDArray) -> tuple[float, float]:
    """Return Otsu's threshold, and the gap between its two sides' means in pooled SDs."""
    some = image.ravel()[:: max(1, image.size // 1_000_000) | 1]
    values = np.sort(some[~np.isnan(some)]).astype(float)
    if len(values) < 2 or values[0] == values[-1]:
        return np.inf, 0.0
    below = np.arange(1, len(values))
    between = np.cumsum(values - values.mean())[:-1] ** 2 / (below * (len(values) - below))
    best = between.argmax()
    gap = values[best + 1 :].mean() - values[: best + 1].mean()
    return values[best : best + 2].mean(), gap / np.sqrt(max(values.var() - between[best], 1e-12))


def _cleaned(found: Flags, dead: Flags, cube: Cube, speck: float = _SPECK) -> Flags:
    if dead.any():
        # A dead column of the sensor must not cut an object in two.
        found |= dead & ndimage.binary_closing(found, np.ones((1, 7)))
    regions, count = _regions(ndimage.binary_erosion(found, border_value=1), cube.name)
    if not count:
        raise InputError(f"{cube.name}: the mask finds no object that is 3 pixels wide or more")
    areas = _sums(regions, count)
    return _looked_up(np.r_[False, areas[1:] >= speck * areas[1:].max()], regions)


def _flat_regions(found: Flags, ndvi_percent: NDArray[np.int8], cube: Cube) -> Flags:
    regions, count = _regions(found, cube.name)
    ndvi = _sums(regions, count, ndvi_percent)[1:] / _sums(regions, count)[1:] / 100
    return _looked_up(np.r_[False, (ndvi < _FLAT_NDVI) & (ndvi.max() > _GREEN_NDVI)], regions)


def _regions(found: Flags, name: str) -> tuple[NDArray[np.uint16], int]:
    try:
        return ndimage.label(found, np.ones((3, 3)), output=np.uint16)
    except RuntimeError as error:
        raise InputError(f"{name}: the mask falls into over {MAX_OBJECTS:,} pieces") from error


# These two go line by line because NumPy would first widen all labels to 64 bits.
def _sums(regions: NDArray, count: int, weights: NDArray | None = None) -> NDArray:
    total = np.zeros(count + 1)
    for line, labels in enumerate(regions):
        total += np.bincount(labels, None if weights is None else weights[line], count + 1)
    return total


def _looked_up(table: NDArray, regions: NDArray) -> NDArray:
    result = np.empty(regions.shape, table.dtype)
    for line, labels in enumerate(regions):
        result[line] = table[labels]
    return result


def _numbered(found: Flags, separate: bool, name: str) -> NDArray[np.uint16]:
    """Number regions as text is read: a row is those whose middle lies beside its topmost one."""
    if not separate:
        return found.astype(np.uint16)
    regions, count = _regions(found, name)
    places, row_end = [], 0
    for lines, samples in ndimage.find_objects(regions):
        if (lines.start + lines.stop) / 2 >= row_end:
            row_end = lines.stop
        places.append((row_end, samples.start + samples.stop))
    numbers = np.zeros(count + 1, np.uint16)
    numbers[1:][sorted(range(count), key=places.__getitem__)] = np.arange(1, count + 1)
    return _looked_up(numbers, regions)
