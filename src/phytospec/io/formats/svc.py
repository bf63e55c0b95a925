"""Spectra Vista (SVC) `.sig` files."""

import re
from pathlib import Path

from phytospec.io.formats.number_columns import as_wavelengths, find_line, read_columns
from phytospec.io.parsed import Parsed

SIGNATURE = re.compile(r"^\s*/+\*\*\*.*SIG.*\*\*\*/", re.IGNORECASE | re.MULTILINE)


def parse_svc(path: Path, lines: list[str]) -> Parsed:
    """Read the last of the columns wavelength, reference, target and percent reflectance."""
    start = find_line(path, lines, r"data\s*=", "'data='") + 1
    wavelengths, _, _, percent = read_columns(path, lines, start, n_columns=4)
    removed = re.search(r"Remove @ (\d+),\s*(\d+)", "\n".join(lines[:start]), re.IGNORECASE)
    return Parsed(
        path,
        "SVC .sig",
        percent[None],
        as_wavelengths(path, wavelengths),
        quantity="reflectance",
        scale=100,
        splices=tuple(map(float, removed.groups())) if removed else (),
    )
