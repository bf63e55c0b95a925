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

_HEADER_BYTES, _MATRIX, _COMPRESSED = 128, 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _IS_COMPLEX = 1, 2, 3, 5, 16, 0x800


def is_matlab(path: Path, content: bytes) -> bool:
    """Say whether this is version 4, which has no mark, or 5 to 7. Version 7.3 is HDF5."""
    is_named = path.suffix.lower() == ".mat" and b"\0" in content[:4]
    return is_named or content.startswith(b"MATLAB 5")


def parse_matlab(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the spectra among the variables, which may lie in structs and cells."""
    from scipy.io import loadmat

    with refusing_damage(path, "MATLAB file"):
        if content.startswith(b"MATLAB"):
            _check_file(path, content)
        stored = loadmat(BytesIO(content))
        variables = {
            name: value
            for top in stored
            if not top.startswith("__")
            for name, value in _flattened(top, stored[top])
        }
    return parse_variables(path, "MATLAB file", variables, options)


def _check_file(path: Path, content: bytes) -> None:
    """Check the sizes and types that the file claims. SciPy trusts them, and can crash on them."""
    order, total = "<" if content[126:128] == b"IM" else ">", 0
    for kind, data in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            kind, n_bytes = struct.unpack(f"{order}II", stream.decompress(data, 8))
            check_bytes(path, total := total + n_bytes)
            data = memoryview(stream.decompress(stream.unconsumed_tail, n_bytes or 1))
        if kind == _MATRIX:
            _check_matrix(data, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while data:
        kind, n_bytes = struct.unpack_from(f"{order}II", data)
        start, end = 8, 8 + n_bytes + (0 if kind == _COMPRESSED else -n_bytes % 8)
        if kind >> 16:  # up to four bytes share the tag's eight
            kind, n_bytes, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + n_bytes > min(len(data), end):
            raise ValueError("a variable runs past its end")
        yield kind, data[start : start + n_bytes]
        data = data[end:]


def _check_matrix(data: memoryview, order: str) -> None:
    if not (parts := list(_elements(data, order))):
        return
    (flags, _) = struct.unpack(f"{order}II", parts[0][1])
    of_class, inner = flags & 0xFF, [part for kind, part in parts if kind == _MATRIX]
    n_plain = sum(kind in _NUMBER_TYPES for kind, _ in parts)
    is_sound = n_plain + len(inner) == len(parts)
    if of_class in (_CELL, _STRUCT, _OBJECT):
        size = np.frombuffer(parts[1][1], f"{order}i4").prod(dtype=np.float64)
        is_sound &= size <= max(len(inner), 1)
    elif of_class < _FUNCTION:
        is_sound &= not inner and n_plain >= 4 + 2 * (of_class == _SPARSE) + bool(
            flags & _IS_COMPLEX
        )
    if not is_sound:
        raise ValueError("a variable is not of the type and size that it claims")
    for part in inner:
        _check_matrix(part, order)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    if not isinstance(value, np.ndarray) or not value.size:
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value[field].item())
    elif value.dtype.kind == "O":
        cells = [cell for cell in value.ravel() if isinstance(cell, np.ndarray)]
        if all(cell.size <= 1 and cell.dtype.kind == "U" for cell in cells):
            yield name, np.array(["".join(cell.ravel()) for cell in cells])
        else:
            for number, cell in enumerate(cells, start=1):
                yield from _flattened(f"{name}.{number}", cell)
    elif value.dtype.kind in "fiubU":
        yield name, np.char.strip(value) if value.dtype.kind == "U" else np.asarray(value)
