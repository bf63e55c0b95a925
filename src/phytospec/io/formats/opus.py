"""Bruker OPUS files: `.0`, `.1`, ..."""

import struct
from pathlib import Path

import numpy as np

from phytospec.errors import InputError
from phytospec.io.limits import check_shape
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed, numbered, refusing_damage
from phytospec.io.wording import named
from phytospec.spectra import Quantity

SIGNATURE = b"\n\n\xfe\xfe"
# The first of these blocks that the file has is read. "sm" is the sample's single channel.
_BLOCKS: dict[str, Quantity] = {
    "a": "absorbance",
    "logr": "absorbance",
    "atr": "absorbance",
    "r": "reflectance",
    "t": "transmittance",
    "km": "unknown",
    "sm": "counts",
}


def parse_opus(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the result spectrum; where it was processed and saved again, the latest."""
    from brukeropus import read_opus

    with refusing_damage(path, "OPUS file"):
        start, _, n_blocks = struct.unpack_from("<3i", content, 12)
        blocks = np.frombuffer(content, "<i4", 3 * n_blocks, start).reshape(-1, 3).astype(np.int64)
        # The library would fall back, without a word, on whichever blocks are whole.
        if (blocks[:, 2] + 4 * blocks[:, 1]).max() > len(content) or 4 * blocks[
            :, 1
        ].sum() > 2 * len(content):
            raise InputError(
                f"{path}: the file is cut short; it holds less than its directory lists"
            )
        file = read_opus(str(path))
        held = {key.removesuffix("_c"): key for key in reversed(file.all_data_keys)}
        if not (keys := [key for key in _BLOCKS if key in held]):
            raise InputError(f"{path}: holds no spectrum, only {named(held) or 'settings'}")
        wanted = options.quantity or options.precedent.get("quantity")
        key = next((key for key in keys if _BLOCKS[key] == wanted), keys[0])
        block = getattr(file, held[key])
        values, unit = np.atleast_2d(block.y), block.params.dxu
        check_shape(path, *values.shape)
        if unit not in ("WN", "MI", "NM"):
            raise InputError(f"{path}: its axis is neither wavelengths nor wavenumbers")
        values = values.astype(np.float64)
    return Parsed(
        path,
        "Bruker OPUS",
        values,
        block.x,
        numbered(len(values)),
        unit="cm-1" if unit == "WN" else "nm",
        quantity=_BLOCKS[key],
        scale=1,
    )
