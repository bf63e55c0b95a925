"""The mask that needs no setting: what differs from the image's edges."""

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Flags
from phytospec.errors import InputError
from phytospec.imaging.cube import Cube, Pixels, mean_of_known, median_of_known
from phytospec.imaging.objects import Mask, check_pixels, cleaned, connected, numbered, region_sums
from phytospec.imaging.vegetation import GREEN_NDVI, is_leaf, ndvi, sees_red_edge

_FLAT_NDVI = 0.1
_FRAME_LINES = 16
_LEAST_SEPARATION = 4  # cutting one hump of values in two gives 2.6 to 3.5
# A flank shows this share of its object's spectrum, and this many SDs more than the background.
_FLANK_SHARE, _FLANK_SDS = 0.2, 6
_MOST_GROWTH = 3  # times an object's area; more is a second background, not a flank
_OTHER_MASKS = "set mask to vegetation, to all, to a rule such as '800 > 0.2', or to a mask file"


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
    check_pixels(cube)
    frame = _frame_pixels(cube)
    background = median_of_known(frame)
    if sees_red_edge(cube) and is_leaf(background[None, None], cube):
        raise InputError(f"{cube.name}: the image's edges look like leaf; {_OTHER_MASKS}")
    bands, weights = _telling_bands(frame)
    distance = np.empty(cube.shape[:2], np.float32)
    ndvi_percent = np.zeros(cube.shape[:2], np.int8)
    for start, block in cube.blocks():
        rows = slice(start, start + len(block))
        distance[rows] = mean_of_known(
            np.abs(block[..., bands] - background[bands]) * weights**2, axis=2
        )
        if sees_red_edge(cube):
            ndvi_percent[rows] = 100 * np.nan_to_num(ndvi(block, cube))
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
    found = cleaned(distinct, dead, cube)
    flat = _flat_regions(found, ndvi_percent, cube)
    found &= ~flat
    del ndvi_percent
    if np.r_[found[0], found[-1], found[:, 0], found[:, -1]].mean() > 0.3:
        raise unclear
    notes = ("Colourless regions beside the leaves are masked out.",) if flat.any() else ()
    distinct |= _like_objects(cube, found, frame, bands, weights)
    found |= _flanks(found, cleaned(distinct, dead, cube, speck=0), flat, separate, cube.name)
    return Mask(numbered(found, separate, cube.name), notes)


def _frame_pixels(cube: Cube) -> Pixels:
    """Return the (n, n_bands) spectra of some pixels around the image's edge."""
    last = cube.shape[0] - 1
    spread = np.linspace(0, cube.shape[1] - 1, _FRAME_LINES).astype(int)
    return np.concatenate(
        [
            cube.read(line, line + 1)[0, spread if line in (0, last) else [0, -1]]
            for line in np.linspace(0, last, _FRAME_LINES).astype(int)
        ]
    )


def _telling_bands(frame: Pixels) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Return some bands, with weights that fall below 1 where the frame is noisier than usual."""
    n_bands = frame.shape[1]
    # The ends of a camera's range are mostly noise.
    bands = np.unique(np.linspace(0.1 * n_bands, 0.9 * n_bands, 24).astype(int))
    noise = np.nan_to_num(mean_of_known(np.abs(frame - median_of_known(frame))[:, bands], axis=0))
    usual = np.median(noise) + np.float32(1e-20)
    return bands, usual / np.maximum(noise, usual)


def _like_objects(
    cube: Cube, found: Flags, frame: Pixels, bands: NDArray[np.intp], weights: NDArray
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

    def share(pixels: Pixels) -> NDArray:
        return np.nan_to_num(pixels[..., bands] - background) @ unmixing

    least = max(_FLANK_SHARE, _FLANK_SDS * 1.48 * float(np.median(np.abs(share(frame)))))
    like = np.empty_like(found)
    for start, block in cube.blocks():
        like[start : start + len(block)] = share(block) > least
    return like


def _flanks(found: Flags, wider: Flags, flat: Flags, separate: bool, name: str) -> Flags:
    """Keep the regions of `wider` that only enlarge objects: they add none, and join none."""
    regions, count = connected(wider, name)
    core = region_sums(regions, count, found)
    kept = (region_sums(regions, count) <= _MOST_GROWTH * core) & (
        region_sums(regions, count, flat) == 0
    )
    if separate:
        objects, n_objects = connected(found, name)
        region_of = np.zeros(n_objects + 1, np.uint16)
        region_of[objects[found]] = regions[found]
        kept &= np.bincount(region_of[1:], minlength=count + 1) == 1
    kept[0] = False
    return kept[regions]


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


def _flat_regions(found: Flags, ndvi_percent: NDArray[np.int8], cube: Cube) -> Flags:
    regions, count = connected(found, cube.name)
    mean = region_sums(regions, count, ndvi_percent)[1:] / region_sums(regions, count)[1:] / 100
    return np.r_[False, (mean < _FLAT_NDVI) & (mean.max() > GREEN_NDVI)][regions]
