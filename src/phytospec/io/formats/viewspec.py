"""Text that ASD's ViewSpec exports with a header. Without one it is an ordinary table."""

import re
from dataclasses import replace
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.formats.number_columns import find_line
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.tables.cells import split_lines
from phytospec.io.tables.parse import parse_table

SIGNATURE = re.compile(r"Text conversion of header file|ASD spectrum file", re.IGNORECASE)


def parse_viewspec(path: Path, lines: list[str]) -> Parsed:
    """Read the table, and from the header the splices and whether a white reference was used."""
    start = find_line(path, lines, r'"?wavelength\b', "'Wavelength'")
    header = "\n".join(lines[:start]).lower()
    parsed = parse_table(split_lines(path, lines[start:], first_line=start + 1), ReadOptions())
    last = re.search(r"xmax\s*=\s*(\d+)", header)
    if last and parsed.wavelengths.max() < min(float(last[1]), 2500) - 1:
        raise InputError(
            f"{path}: ends at {parsed.wavelengths.max():g} nm, but its header promises "
            f"{last[1]} nm; the file is cut short"
        )
    splices = re.findall(r"join between \w+ and \w+ was (\d+)", header)
    parsed = replace(parsed, format="ViewSpec text", splices=tuple(map(float, splices)))
    if "not compared to a white reference" not in header:
        is_ratio = "compared to a white reference" in header
        return (
            replace(parsed, usual_quantity=parsed.usual_quantity or "reflectance")
            if is_ratio
            else parsed
        )
    # The export is counts or calibrated, as its user chose; counts run into the thousands.
    if (parsed.values > 100).any():
        return replace(parsed, quantity="counts", scale=1)
    if "cosine receptor" in header:
        parsed.notes.append("Measured through a cosine receptor, so the radiance is irradiance.")
    return replace(parsed, quantity="radiance", scale=1)
