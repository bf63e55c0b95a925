"""The sizes and types that a MATLAB 5 file claims. SciPy trusts them, and can crash on them."""

import struct
import zlib
from collections.abc import Callable, Iterator

import numpy as np

_HEADER_BYTES, _MATRIX, _COMPRESSED = 128, 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _IS_COMPLEX = 1, 2, 3, 5, 16, 0x800


def check_claims(content: bytes, check_size: Callable[[int], None]) -> None:
    """Raise ValueError on a false claim. `check_size` hears of all bytes before they unpack."""
    order, total = "<" if content[126:128] == b"IM" else ">", 0
    for kind, data in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            kind, n_bytes = struct.unpack(f"{order}II", stream.decompress(data, 8))
            check_size(total := total + n_bytes)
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
        is_sound &= bool(size <= max(len(inner), 1))
    elif of_class < _FUNCTION:
        n_needed = 4 + 2 * (of_class == _SPARSE) + bool(flags & _IS_COMPLEX)
        is_sound &= not inner and n_plain >= n_needed
    if not is_sound:
        raise ValueError("a variable is not of the type and size that it claims")
    for part in inner:
        _check_matrix(part, order)
