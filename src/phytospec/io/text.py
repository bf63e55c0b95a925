"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from phytospec.errors import InputError

# What Excel and the instruments' programs write. Tables hold too few words to tell more apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode the content of the file at `path`, detecting the encoding unless it is given."""
    candidates = [encoding] if encoding else _ENCODINGS
    match = from_bytes(content, cp_isolation=candidates, threshold=1e9).best()
    if match is None:
        raise InputError(
            f"{path}: is not text in {encoding or 'a common encoding'}; "
            "if it is text, name its encoding with the encoding option"
        )
    return str(match)
