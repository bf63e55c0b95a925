"""Compressed files and zip archives, unpacked within the limit on a file's size."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from phytospec.errors import InputError
from phytospec.io.limits import FILE_BYTES, FILE_COUNT
from phytospec.io.parsed import refusing_damage

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def unpacked(path: Path, content: bytes) -> bytes:
    """Undo gzip, bzip2 or xz, if the content is compressed."""
    opener = next((how for start, how in _OPENERS.items() if content.startswith(start)), None)
    if opener is None:
        return content
    with refusing_damage(path, "compressed file"), opener(BytesIO(content)) as file:
        # Counted first and not kept, since a few kB can unpack to more than the memory holds.
        n_bytes = 0
        while chunk := file.read(2**22):
            FILE_BYTES.check(path, n_bytes := n_bytes + len(chunk))
        file.seek(0)
        return file.read()


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """Yield a passing folder with the archive's files. Messages name them by the archive."""
    with tempfile.TemporaryDirectory() as scratch:
        with refusing_damage(path, "zip file"), zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
            FILE_BYTES.check(path, sum(part.file_size for part in parts))
            FILE_COUNT.check(path, len(parts))
            if any(part.flag_bits & 1 for part in parts):
                raise InputError(f"{path}: needs a password; unzip it first")
            archive.extractall(scratch)
        folder = Path(scratch)
        # Zipping a folder puts that folder at the top.
        tops = [top for top in folder.iterdir() if top.name != "__MACOSX"]
        try:
            yield tops[0] if len(tops) == 1 and tops[0].is_dir() else folder
        except InputError as error:
            raise type(error)(str(error).replace(scratch, str(path))) from None
