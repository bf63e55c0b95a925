"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from phytospec.errors import InputError

# What Excel and the instruments' programs write. Tables hold too few words to tell more apart.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]


def decode(content: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode the content of the file at `path`, detecting the encoding unless it is given."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(f"{path}: is not text in the encoding {encoding}") from None
    # Rows of numbers look nothing like prose, so no candidate is dropped for looking messy.
    matches = from_bytes(content, 1, 2**16, threshold=float("inf"), cp_isolation=_ENCODINGS)
    if not matches:
        raise InputError(
            f"{path}: is not text in a common encoding; if it is text, name one with --encoding"
        )
    return str(min(matches, key=lambda match: match.encoding != "utf_8"))
