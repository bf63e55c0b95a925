"""The ways to say which pixels belong to an object."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError, suggestion
from phytospec.imaging.automatic import automatic_mask
from phytospec.imaging.cube import Cube
from phytospec.imaging.objects import MAX_OBJECTS, Mask, check_pixels, cleaned, numbered
from phytospec.imaging.opening import open_scan
from phytospec.imaging.vegetation import is_green, ndvi, sees_red_edge
from phytospec.io.options import CubeOptions
from phytospec.io.parsed import refusing_damage

_METHODS = ("auto", "vegetation", "all")
_RULE = re.compile(r"\s*(\d+\.?\d*)\s*(?:nm)?\s*([<>])=?\s*(-?\d*\.?\d+)\s*")


def is_method(how: str | Path) -> bool:
    """Say whether `find_mask` computes this mask, and needs no file."""
    return str(how).lower() in _METHODS or bool(_RULE.fullmatch(str(how)))


def find_masks(
    cubes: Iterable[tuple[str, Cube, str | Path]],
    separate: bool,
    place: Path,
    pictures: Path | None = None,
    prefix: str = "",
) -> Iterator[tuple[Cube, Mask]]:
    """Mask each (name, cube, how) of `place`. At the end, draw them and name all that failed."""
    previews = []
    failed: dict[str, list[str]] = {}
    for name, cube, how in cubes:
        mask = None
        try:
            mask = find_mask(cube, how, separate)
        except InputError as error:
            failed.setdefault(str(error).removeprefix(f"{cube.name}: "), []).append(name)
        if pictures:
            from phytospec.imaging import picture  # matplotlib is slow to import

            previews.append(picture.Preview.of(cube, mask, name))
        if mask and not failed:
            yield cube, mask
    if pictures:
        picture.draw_masks(previews, pictures, prefix)
    if failed:
        (cause, names), *others = failed.items()
        message = f"{place}: no mask for {', '.join(names)}: {cause}"
        if rest := [name for _, names in others for name in names]:
            message += f". Nor for {', '.join(rest)} (the first: {others[0][0]})"
        raise InputError(message)


def find_mask(cube: Cube, how: str | Path, separate: bool = False) -> Mask:
    """Mask by "auto", "vegetation", "all", a rule like "800 > 0.2", or a file."""
    path, how = Path(how), str(how)
    match how.lower():
        case "auto":
            return automatic_mask(cube, separate)
        case "vegetation":
            return vegetation_mask(cube, separate)
        case "all":
            check_pixels(cube)
            return Mask(np.ones(cube.shape[:2], np.uint16))
    if rule := _RULE.fullmatch(how):
        return _threshold_mask(cube, float(rule[1]), float(rule[3]), rule[2] == ">", separate)
    if not path.is_file():
        hint = suggestion(path.name, _METHODS)
        if "<" in how or ">" in how:
            hint = "; a rule is a wavelength, < or >, and a value, as in '800 > 0.2'"
        raise InputError(f"{path}: no such mask file{hint}")
    return read_mask(path, cube, separate)


def vegetation_mask(cube: Cube, separate: bool = False) -> Mask:
    """Find pixels with an NDVI above 0.3, whatever the background. Cleaned as `automatic_mask`."""
    check_pixels(cube)
    if not sees_red_edge(cube):
        raise InputError(
            f"{cube.name}: a vegetation mask needs reflectance in 660-690 and in 750-900 nm"
        )
    found, dead = np.empty((2, *cube.shape[:2]), bool)
    for start, block in cube.blocks():
        rows = slice(start, start + len(block))
        found[rows], dead[rows] = is_green(block, cube), np.isnan(ndvi(block, cube))
    return Mask(numbered(cleaned(found, dead, cube), separate, cube.name))


def _threshold_mask(
    cube: Cube, wavelength: float, threshold: float, above: bool, separate: bool
) -> Mask:
    """Find pixels above, or below, a value in the nearest band. Cleaned as `automatic_mask`."""
    check_pixels(cube)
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
    return Mask(numbered(cleaned(found, np.isnan(plane), cube), separate, cube.name))


def read_mask(path: Path, cube: Cube, separate: bool = False) -> Mask:
    """Read a PNG, TIFF, NumPy or one-band ENVI mask, in which black, clear or 0 is background.

    With `separate`, a mask of object numbers keeps them; a black-and-white or colour one is
    divided into its connected regions.
    """
    check_pixels(cube)
    values = _mask_values(path, *cube.shape[:2])
    if not ((values >= 0) & (values <= MAX_OBJECTS) & (values == values.round())).all():
        raise InputError(f"{path}: a mask holds whole numbers from 0 to {MAX_OBJECTS:,}")
    if not values.any():
        raise InputError(f"{path}: the mask is empty")
    if separate and values.max() != values[values > 0].min():
        return Mask(values.astype(np.uint16))
    return Mask(numbered(values > 0, separate, str(path)))


def _mask_values(path: Path, lines: int, samples: int) -> NDArray:
    """Read a value a pixel, 0 for background, from a file of the size given."""
    from PIL import Image

    def check(*shape: int) -> None:
        if shape != (lines, samples):
            raise InputError(
                f"{path}: the mask is {shape[1]} pixels wide and {shape[0]} high, "
                f"but its cube has {samples} samples and {lines} lines"
            )

    if path.suffix.lower() in (".jpg", ".jpeg"):
        raise InputError(f"{path}: JPEG blurs a mask; save it as PNG")
    if path.suffix.lower() == ".npy":
        with refusing_damage(path, "NumPy file"):
            values = np.load(path, mmap_mode="r")
        if values.ndim != 2 or values.dtype.kind not in "biuf":
            raise InputError(f"{path}: a mask is an array of numbers with two axes")
        check(*values.shape)
        return np.nan_to_num(np.array(values, np.float32))
    if path.suffix.lower() not in (".png", ".tif", ".tiff", ".bmp"):
        scan = open_scan(path, CubeOptions())
        check(*scan.shape[:2])
        if scan.shape[2] != 1:
            raise InputError(f"{path}: a mask has one band, not {scan.shape[2]}")
        return np.nan_to_num(scan.read(0, lines)[..., 0])
    with refusing_damage(path, "image"), Image.open(path) as image:
        check(image.height, image.width)
        if image.mode in ("I", "I;16", "I;16B", "F"):
            return np.asarray(image)
        colours = np.asarray(image.convert("RGBA"))
    level = colours[..., :3].max(axis=2) * (colours[..., 3] > 127)
    if (colours[..., 0] != colours[..., 1]).any() or (colours[..., 0] != colours[..., 2]).any():
        return (level > 0).view(np.uint8)
    # Greys beside pure white are a brush's soft edge, not object numbers.
    return (level > 127).view(np.uint8) if level.max() == 255 else level
