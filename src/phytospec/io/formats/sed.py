"""Spectral Evolution `.sed` files."""

import re
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.formats.number_columns import as_wavelengths, check_count, find_line, read_columns
from phytospec.io.parsed import Parsed
from phytospec.io.wording import named
from phytospec.spectra import Quantity

SIGNATURE = re.compile(r"^\s*Columns \[\d+\]:", re.IGNORECASE | re.MULTILINE)

# The first of these that the file has is read.
_COLUMNS: tuple[tuple[str, Quantity], ...] = (
    (r"^reflect", "reflectance"),
    (r"^transm", "transmittance"),
    (r"^absorb|^-?log", "absorbance"),
    (r"^tgt.*/.*ref", "reflectance"),
    (r"rad.*target", "radiance"),
    (r"target", "counts"),
)


def parse_sed(path: Path, lines: list[str]) -> Parsed:
    """Read the reflectance column, or the target's signal where the file has none."""
    title_line = find_line(path, lines, r"(?:chan.*\t)?wvl\b", "'Wvl'")
    titles = re.split(r"\s*\t\s*|\s{2,}", lines[title_line].strip().lower())
    columns = read_columns(path, lines, title_line + 1, len(titles))
    check_count(path, columns.shape[1], "\n".join(lines[:title_line]), r"^\s*Channels:\s*(\d+)")
    wavelengths = as_wavelengths(path, columns[int(titles[0].startswith("chan"))])
    for pattern, quantity in _COLUMNS:
        for title, column in zip(titles, columns, strict=True):
            if re.search(pattern, title):
                return Parsed(
                    path,
                    "Spectral Evolution .sed",
                    column[None],
                    wavelengths,
                    quantity=quantity,
                    scale=100 if "%" in title else 1,
                )
    raise InputError(
        f"{path}, line {title_line + 1}: no reflectance or target column is among {named(titles)}"
    )
