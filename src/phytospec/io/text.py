"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from phytospec.errors import InputError

# What Excel and the instruments' programs write. Tables hold too few words to tell more apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode the content of the file at `path`, in the encoding given or a common one."""
    # Rows of numbers look nothing like prose, so no candidate is dropped for looking messy.
    candidates = [encoding] if encoding else _ENCODINGS
    readings = from_bytes(content, 1, 2**16, threshold=float("inf"), cp_isolation=candidates)
    if not readings:
        raise InputError(
            f"{path}: is not text in {encoding or 'a common encoding'}; see --encoding"
        )
    # Other text is hardly ever valid UTF-8 by chance, but UTF-8 is often valid as other text.
    return str(min(readings, key=lambda reading: reading.encoding != "utf_8"))
