"""Bruker OPUS files: `.0`, `.1`, ..."""

import struct
from pathlib import Path

import numpy as np
from brukeropus import read_opus

from phytospec.errors import InputError
from phytospec.io.limits import check_shape, check_whole
from phytospec.io.metadata import row_ids
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed, refusing_damage
from phytospec.io.wording import named
from phytospec.spectra import Quantity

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


def parse(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the result spectrum; where it was processed and saved again, the latest."""
    with refusing_damage(path, "OPUS file"):
        start, _, n_blocks = struct.unpack_from("<3i", content, 12)
        blocks = np.frombuffer(content, "<i4", 3 * n_blocks, start).reshape(-1, 3).astype(np.int64)
        # The library would fall back, without a word, on whichever blocks are whole.
        sizes, starts = 4 * blocks[:, 1], blocks[:, 2]
        check_whole(path, len(content), int(max((starts + sizes).max(), sizes.sum() // 2)))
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
        row_ids(len(values)).to_frame() if len(values) > 1 else None,
        unit="cm-1" if unit == "WN" else "nm",
        quantity=_BLOCKS[key],
        scale=1,
    )
