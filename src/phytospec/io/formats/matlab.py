"""MATLAB files up to version 7."""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from phytospec.io.formats.variables import Variable, parse_variables
from phytospec.io.limits import check_bytes
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed, refusing_damage

_HEADER_BYTES, _COMPRESSED = 128, 15


def is_matlab(path: Path, content: bytes) -> bool:
    """Say whether this is version 4, which has no mark, or 5 to 7. Version 7.3 is HDF5."""
    is_named = path.suffix.lower() == ".mat" and b"\0" in content[:4]
    return is_named or content.startswith(b"MATLAB 5")


def parse_matlab(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the spectra among the variables, which may lie in structs and cells."""
    from scipy.io import loadmat

    with refusing_damage(path, "MATLAB file"):
        if content.startswith(b"MATLAB"):
            check_bytes(path, _unpacked_size(content))
        stored = loadmat(BytesIO(content))
        variables = {
            name: value
            for top in stored
            if not top.startswith("__")
            for name, value in _flattened(top, stored[top])
        }
    return parse_variables(path, "MATLAB file", variables, options)


def _unpacked_size(content: bytes) -> int:
    """Add up what the variables say they unpack to, without unpacking them."""
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    position, total = _HEADER_BYTES, 0
    while position < len(content):
        kind, n_bytes = tag.unpack_from(content, position)
        start, position = position + tag.size, position + tag.size + n_bytes
        if kind == _COMPRESSED:
            inner = zlib.decompressobj().decompress(content[start : start + 4096], tag.size)
            n_bytes = tag.unpack(inner)[1]
        total += n_bytes
    return total


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    if not isinstance(value, np.ndarray) or not value.size:
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value[field].item())
    elif value.dtype.kind == "O":
        cells = [np.asarray(cell) for cell in value.ravel()]
        if all(cell.size <= 1 and cell.dtype.kind == "U" for cell in cells):
            yield name, np.array(["".join(cell.ravel()) for cell in cells])
        else:
            for number, cell in enumerate(cells, start=1):
                yield from _flattened(f"{name}.{number}", cell)
    elif value.dtype.kind in "fiubU":
        yield name, np.char.strip(value) if value.dtype.kind == "U" else np.asarray(value)
