"""Bytes to text."""

from pathlib import Path

import chardet

from phytospec.errors import InputError

# What Excel and the instruments' programs write. Tables hold too few words to tell more apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030"]


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode the content of the file at `path`, in the encoding given or a common one."""
    # Padding would look binary, and an accent at the very end like UTF-8 that is cut short.
    lines = content.rstrip(b"\0") + b"\n"
    found = chardet.detect(lines, max_bytes=len(lines), include_encodings=_ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or found or "utf-8").removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{path}: is not text in {encoding or 'a common encoding'}; see --encoding"
        ) from None
