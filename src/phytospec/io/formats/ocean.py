"""Ocean Optics text files from OOIBase32, SpectraSuite, OceanView and Jaz, in any language."""

import re
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.formats.number_columns import as_wavelengths, check_count, find_line, read_columns
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named

SIGNATURE = re.compile(
    r"^\s*>>>>>.*<<<<<|SpectraSuite|OOIBase32|^Data from .* Node", re.IGNORECASE | re.MULTILINE
)


def parse_ocean(path: Path, lines: list[str]) -> Parsed:
    """Read the spectrum between the markers. The header does not reliably say what it measures."""
    start = find_line(path, lines, ">>>>>", "'>>>>>Begin Spectral Data<<<<<'") + 1
    end = next((n for n in range(start, len(lines)) if lines[n].lstrip()[:1] == ">"), len(lines))
    header = "\n".join(lines[:start])
    axis = re.search(r"XAxis mode:\s*(\w+)", header, re.IGNORECASE)
    if axis and not axis[1].lower().startswith(("wavelength", "micron")):
        raise InputError(f"{path}: the x axis is in {axis[1]}; save the spectrum in wavelengths")
    # Jaz titles its columns: wavelength, dark, reference, sample and, last, the processed value.
    titles = lines[start].split() if start < end and re.match(r"\s*W\s", lines[start]) else []
    columns = read_columns(path, lines[:end], start + bool(titles), n_columns=len(titles) or 2)
    wavelengths, values = columns[0], columns[-1]
    check_count(path, len(values), header, r"p[ií]xel[^:\n]*:\s*(\d+)")
    return Parsed(
        path,
        "Ocean Optics text",
        values[None],
        as_wavelengths(path, wavelengths),
        # OOIBase32 has no reflectance mode, so its ending "Transmission" is used for both.
        usual_quantity=quantity_named([f"{path.name.removesuffix('.Transmission')} {lines[0]}"]),
        usual_scale=100,
    )
