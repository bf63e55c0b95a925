"""From the numbers on a file's axis, or the lack of them, to wavelengths in nm."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.envi_header import read_header
from phytospec.io.options import AxisUnit, ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.plant_shapes import is_fresh_leaf
from phytospec.io.tables.bands import find_bands
from phytospec.io.tables.cells import read_sheets
from phytospec.io.wavelengths import LONGEST_BARE_NM, check_positive, one_a_band, to_nanometres

_LASER_WAVENUMBER = 15_798
_FINGERPRINT = 1100  # any useful range of wavenumbers reaches this


def given_wavelengths(given: Any, **options: Any) -> tuple[list[float], AxisUnit | None]:
    """Return the numbers of the option `wavelengths`, and any unit that their file states."""
    unit = None
    if isinstance(given, str | Path):
        given, unit = _read_axis(Path(given), ReadOptions(**options))
    numbers = np.asarray(given, dtype=np.float64)
    if numbers.ndim != 1 or len(set(numbers)) < 2 or not 0 < numbers.min() < numbers.max() < np.inf:
        raise InputError("wavelengths takes a file, the first and the last, or one for each band")
    return numbers.tolist(), unit


def _read_axis(path: Path, options: ReadOptions) -> tuple[NDArray[np.float64], Any]:
    """Find the longest row or column of wavelengths in a table, or those of an ENVI header."""
    if path.suffix.lower() == ".hdr":
        if (listed := read_header(path, options.encoding).wavelengths) is not None:
            return listed, "nm"
        raise InputError(f"{path}: lists no wavelengths")
    found = []
    for sheet in read_sheets(path, options, None):
        notation, rows = sheet.notation, list(sheet.rows_from(0))
        columns = ([row.cell(n) for row in rows] for n in range(3))
        for names in (*(row.cells for row in rows[:3]), *columns):
            bands = find_bands(names, notation, str(path), axis="".join(names[:1]))
            found += [bands] if bands and bands.has_wavelengths else []
    if not found:
        raise InputError(f"{path}: found no row or column of wavelengths")
    longest = max(found, key=lambda bands: len(bands.positions))
    return longest.wavelengths[np.argsort(longest.positions)], longest.unit


def in_nanometres(parsed: Parsed, options: ReadOptions) -> Parsed:
    """Give the bands the wavelengths and the unit that are told, or that are the precedent."""
    numbers, reading = parsed.wavelengths, dict(parsed.reading)
    ends = [float(numbers.min()), float(numbers.max())]
    listed: Any = options.wavelengths
    unit = options.axis_unit
    if parsed.has_wavelengths and parsed.unit:
        if listed:
            parsed.notes.append("The file's own wavelengths are used, not those given.")
        listed, unit = None, None if listed else unit
    if not (listed or unit) and _is_like_precedent(parsed, ends, options):
        listed, unit = map(options.precedent.get, ("wavelengths", "axis_unit"))
    if listed:
        advice = "; if some columns are no bands, say which with --meta-columns"
        numbers = one_a_band(parsed.path, listed, len(numbers), advice)
        reading["wavelengths"] = numbers.tolist()
    elif not parsed.has_wavelengths:
        parsed.notes.append("The bands have numbers but no wavelengths; see --wavelengths.")
        return parsed
    if unit:
        reading["axis_unit"] = unit
    if unit or listed:
        reading["axis_ends"] = ends
    check_positive(parsed.path, numbers)

    stated = None if listed else parsed.unit
    # What the user calls wavelengths is taken at its word, as far as spectrometers in nm reach.
    is_told = unit or stated or (listed and numbers.max() <= LONGEST_BARE_NM)
    if not is_told and could_be_wavenumbers(numbers, parsed.values):
        raise InputError(
            f"{parsed.path}: its bands, {numbers[0]:g} to {numbers[-1]:g}, have no unit and could "
            "be wavenumbers; say --axis-unit cm-1 or --axis-unit nm"
        )
    # Raman shifts and cuts of the mid-infrared can have the very range of an instrument in nm.
    if not is_told and numbers.max() >= _FINGERPRINT and not is_fresh_leaf(parsed.values, numbers):
        parsed.notes.append("The bands have no unit, and are taken as nm; see --axis-unit.")
    if (unit or stated) == "cm-1":
        numbers = 1e7 / numbers
    else:
        numbers = np.round(numbers * 1000, 6) if unit == "um" else to_nanometres(numbers)
    return replace(parsed, wavelengths=numbers, has_wavelengths=True, unit="nm", reading=reading)


def could_be_wavenumbers(numbers: NDArray[np.float64], values: NDArray[np.float64]) -> bool:
    """Say whether an axis without a unit might be in cm-1, where the values do not show nm."""
    low, high, steps = numbers.min(), numbers.max(), np.diff(numbers)
    if high > LONGEST_BARE_NM:
        return True
    # An FTIR starts at 400 cm-1, and its steps are even; converted to nm they are not.
    if low < 380 or not steps.size or np.ptp([np.median(steps[:5]), np.median(steps[-5:])]) > 1:
        return False
    # Its spectra are cut to the fingerprint region, and often listed from high to low, in steps
    # that are its laser's wavenumber over a power of two.
    halvings = np.log2(_LASER_WAVENUMBER * len(steps) / (high - low or 1))
    is_like_ftir = steps[0] < 0 or abs(halvings - round(halvings)) < 0.002
    is_fingerprint = (1150 < high < 2100 and is_like_ftir) or (1750 <= high < 2100 and low <= 1000)
    return bool(is_fingerprint or high > 2600) and not is_fresh_leaf(values, numbers)


def _is_like_precedent(parsed: Parsed, ends: list[float], options: ReadOptions) -> bool:
    """Say whether the axis is as bare as the earlier files', with much the same numbers."""
    earlier = options.precedent
    if "wavelengths" in earlier and not parsed.has_wavelengths:
        return len(earlier["wavelengths"]) == len(parsed.wavelengths)
    if "axis_ends" not in earlier or parsed.unit or not parsed.has_wavelengths:
        return False
    if "wavelengths" in earlier:
        return ends == earlier["axis_ends"]
    lows, highs = zip(ends, earlier["axis_ends"], strict=True)
    return min(highs) - max(lows) > (max(highs) - min(lows)) / 2
