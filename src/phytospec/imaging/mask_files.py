"""Masks that were drawn or computed elsewhere."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from phytospec.errors import InputError
from phytospec.imaging.npy import list_npy
from phytospec.imaging.opening import open_scan
from phytospec.io.options import CubeOptions
from phytospec.io.parsed import refusing_damage


def mask_values(path: Path, lines: int, samples: int) -> NDArray:
    """Read a value a pixel, 0 for background, from a file of the size given."""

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
            (stored,) = list_npy(path).values()
            if len(stored.shape) != 2 or stored.dtype.kind not in "biuf":
                raise InputError(f"{path}: a mask is an array of numbers with two axes")
            check(*stored.shape)
            return np.nan_to_num(stored.load().astype(np.float32))
    if path.suffix.lower() not in (".png", ".tif", ".tiff", ".bmp"):
        scan = open_scan(path, CubeOptions())
        check(*scan.shape[:2])
        if scan.shape[2] != 1:
            raise InputError(f"{path}: a mask has one band, not {scan.shape[2]}")
        return np.nan_to_num(scan.read(0, lines)[..., 0])
    try:
        with Image.open(path) as image:
            check(image.height, image.width)
            if image.mode in ("I", "I;16", "I;16B", "F"):
                return np.asarray(image)
            colours = np.asarray(image.convert("RGBA"))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as an image ({error})") from error
    level = colours[..., :3].max(axis=2) * (colours[..., 3] > 127)
    if (colours[..., 0] != colours[..., 1]).any() or (colours[..., 0] != colours[..., 2]).any():
        return (level > 0).view(np.uint8)
    # Greys beside pure white are a brush's soft edge, not object numbers.
    return (level > 127).view(np.uint8) if level.max() == 255 else level
