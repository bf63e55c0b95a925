"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from phytospec.errors import InputError

# What Excel and the instruments' programs write. Tables hold too few words to tell more apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode the content of the file at `path`, in the encoding given or a common one."""
    # Rows of numbers look nothing like prose, so no candidate is dropped for looking messy.
    text = from_bytes(
        content,
        1,
        2**16,
        threshold=float("inf"),
        cp_isolation=[encoding] if encoding else _ENCODINGS,
    ).best()
    if text is None:
        raise InputError(
            f"{path}: is not text in {encoding or 'a common encoding'}; see --encoding"
        )
    return str(text)
