"""A header and columns of numbers, from SVC, Spectral Evolution, Ocean Optics and ViewSpec."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import check_whole
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.cells import split_lines
from phytospec.io.tables.parse import parse_table
from phytospec.io.wording import named
from phytospec.spectra import Quantity

# The first of these that a .sed file has is read.
_SED_COLUMNS: tuple[tuple[str, Quantity], ...] = (
    (r"^reflect", "reflectance"),
    (r"^transm", "transmittance"),
    (r"^absorb|^-?log", "absorbance"),
    (r"^tgt.*/.*ref", "reflectance"),
    (r"rad.*target", "radiance"),
    (r"target", "counts"),
)


def parse_svc(path: Path, lines: list[str]) -> Parsed:
    """Read the last of the columns wavelength, reference, target and percent reflectance."""
    start = _find_line(path, lines, r"data\s*=", "'data='") + 1
    wavelengths, _, _, percent = _read_columns(path, lines, start, width=4)
    removed = re.search(r"Remove @ (\d+),\s*(\d+)", "\n".join(lines[:start]), re.IGNORECASE)
    return Parsed(
        path,
        "SVC .sig",
        percent[None],
        wavelengths,
        quantity="reflectance",
        scale=100,
        splices=tuple(map(float, removed.groups())) if removed else (),
    )


def parse_sed(path: Path, lines: list[str]) -> Parsed:
    """Read the reflectance column, or the target's signal where the file has none."""
    title_line = _find_line(path, lines, r"(?:chan.*\t)?wvl\b", "'Wvl'")
    titles = re.split(r"\s*\t\s*|\s{2,}", lines[title_line].strip().lower())
    columns = _read_columns(path, lines, title_line + 1, len(titles))
    _check_count(path, columns.shape[1], "\n".join(lines[:title_line]), r"^\s*Channels:\s*(\d+)")
    name, axis = "Spectral Evolution .sed", columns[int(titles[0].startswith("chan"))]
    for pattern, quantity in _SED_COLUMNS:
        for title, values in zip(titles, columns[:, None], strict=True):
            if re.search(pattern, title):
                scale = 100 if "%" in title else 1
                return Parsed(path, name, values, axis, quantity=quantity, scale=scale)
    raise InputError(
        f"{path}, line {title_line + 1}: no reflectance or target column is among {named(titles)}"
    )


def parse_ocean(path: Path, lines: list[str]) -> Parsed:
    """Read the spectrum between the markers. The header does not reliably say what it measures."""
    start = _find_line(path, lines, ">>>>>", "'>>>>>Begin Spectral Data<<<<<'") + 1
    end = next((n for n in range(start, len(lines)) if lines[n].lstrip()[:1] == ">"), len(lines))
    header = "\n".join(lines[:start])
    axis = re.search(r"XAxis mode:\s*(\w+)", header, re.IGNORECASE)
    if axis and not axis[1].lower().startswith(("wavelength", "micron")):
        raise InputError(f"{path}: the x axis is in {axis[1]}; save the spectrum in wavelengths")
    # Jaz titles its columns: wavelength, dark, reference, sample and, last, the processed value.
    titles = lines[start].split() if start < end and re.match(r"\s*W\s", lines[start]) else []
    columns = _read_columns(path, lines[:end], start + bool(titles), width=len(titles) or 2)
    _check_count(path, columns.shape[1], header, r"p[ií]xel[^:\n]*:\s*(\d+)")
    return Parsed(
        path,
        "Ocean Optics text",
        columns[-1:],
        columns[0],
        # OOIBase32 has no reflectance mode, so its ending "Transmission" is used for both.
        usual_quantity=quantity_named([f"{path.name.removesuffix('.Transmission')} {lines[0]}"]),
        usual_scale=100,
    )


def parse_viewspec(path: Path, lines: list[str]) -> Parsed:
    """Read the table, and from the header the splices and whether a white reference was used."""
    start = _find_line(path, lines, r'"?wavelength\b', "'Wavelength'")
    header = "\n".join(lines[:start]).lower()
    parsed = parse_table(split_lines(path, lines[start:], ReadOptions(), start + 1))
    last = re.search(r"xmax\s*=\s*(\d+)", header)
    if last and parsed.wavelengths.max() < min(float(last[1]), 2500) - 1:
        raise InputError(
            f"{path}: ends at {parsed.wavelengths.max():g} nm, but its header promises "
            f"{last[1]} nm; the file is cut short"
        )
    splices = re.findall(r"join between \w+ and \w+ was (\d+)", header)
    parsed = replace(parsed, format="ViewSpec text", splices=tuple(map(float, splices)))
    if "compared to a white reference" not in header:
        return parsed
    if "not compared to a white reference" not in header:
        return replace(parsed, usual_quantity=parsed.usual_quantity or "reflectance")
    # The export is counts or calibrated, as its user chose; counts run into the thousands.
    if (parsed.values > 100).any():
        return replace(parsed, quantity="counts", scale=1)
    if "cosine receptor" in header:
        parsed.notes.append("Measured through a cosine receptor, so the radiance is irradiance.")
    return replace(parsed, quantity="radiance", scale=1)


def _find_line(path: Path, lines: list[str], pattern: str, name: str) -> int:
    """Return the position of the first line that starts with `pattern`, in any letter case."""
    start = re.compile(rf"\s*(?:{pattern})", re.IGNORECASE)
    for position, line in enumerate(lines):
        if start.match(line):
            return position
    raise InputError(f"{path}: the file has no {name} line, so it is cut short or damaged")


def _read_columns(path: Path, lines: list[str], start: int, width: int) -> NDArray[np.float64]:
    """Read `lines[start:]` as an array of shape (width, n_rows)."""
    rows = [line.replace(";", " ").split() for line in lines[start:]]
    filled = [position for position, row in enumerate(rows) if row]
    if not filled:
        raise InputError(f"{path}, line {start}: no values follow the header")
    if len(rows[filled[0]]) == 1 or rows[filled[0]][0].endswith(","):
        rows = [line.replace(",", " ").split() for line in lines[start:]]
    for position in filled:
        if len(rows[position]) != width:
            raise InputError(
                f"{path}, line {start + position + 1}: expected {width} values, "
                f"found {len(rows[position])}; the file is cut short or damaged"
            )
    values = Notation().numbers(
        [cell for row in rows for cell in row],
        lambda cell: f"{path}, line {start + filled[cell // width] + 1}",
    )
    return values.reshape(-1, width).T


def _check_count(path: Path, n_bands: int, header: str, pattern: str) -> None:
    """Refuse fewer bands than the count that `pattern` captures in the header, if it has one."""
    if promised := re.search(pattern, header, re.IGNORECASE | re.MULTILINE):
        check_whole(path, n_bands, int(promised[1]), "bands")
