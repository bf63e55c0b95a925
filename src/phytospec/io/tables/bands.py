"""Which of a table's names are bands, and at which wavelengths."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phytospec.io.numerals import Notation
from phytospec.io.options import AxisUnit
from phytospec.io.parsed import Parsed, TwoSetsError
from phytospec.io.quantities import declared_in, quantity_named
from phytospec.io.wavelengths import LONGEST_BARE_NM, to_nanometres

MIN_BANDS = 3
AXIS_NAME = re.compile(
    r"[#\s\[(]*(?:wave(?:\W?length|\W?number)?s?|wvl|wl|lambda|λ|nm|nanomet\w+|micro[nm]\w*|[uµμ]m"
    r"|cm\W*1|1/cm|bands?|channels?|wellenl\w+|longueur.*|longitud.de.*|波长|波段)(?![a-z]).*",
    re.IGNORECASE | re.DOTALL,
)
_NAME = re.compile(
    r"([^\W\d_](?:log\(?1/r\)?|\D)*?|)"
    r"(\d{1,6}(?: \d{3})?(?:[.,]\d+)*(?:e[+-]?\d{1,2})?)"
    r"\s*(\D*|\W*cm\W*1\W*)"
)
# What stands before the wavelength in '500', [500] and "Band 1 (500 nm)".
_WRAPPING = re.compile(r"^(?:['\[]|band[\W_]*\d+[\s_:(]+)(?=\d{3})")
_NUMBERED = re.compile(
    r"(?:\w+_)?(?:band|b|x|v|var|f|feature|ch|channel|wave|wl|spc|nir|波段|)\W*_?"
)
_WAVENUMBER = re.compile(r"wave\W?number|cm\W*1|cm⁻¹|1/cm", re.IGNORECASE)
_NANOMETRES = re.compile(r"(?<![a-z])nm(?![a-z])|nanomet", re.IGNORECASE)
_THOUSAND = re.compile(r"(?<![\d.,])[1-9]([.,])\d{3}(?!\d)")
_NM_RANGE = (150, 30_000)
_MOST_STRAYS = 3
_SURELY_AN_AXIS = 20


class Bands(NamedTuple):
    """The positions of the bands among some names, their numbers, and any unit that they state."""

    positions: NDArray[np.intp]
    wavelengths: NDArray[np.float64]
    has_wavelengths: bool
    prefix: str = ""
    unit: AxisUnit | None = None

    @classmethod
    def numbered(cls, n_bands: int) -> Self:
        """Bands that have no names."""
        return cls(np.arange(n_bands), np.arange(1.0, n_bands + 1), False)

    def parsed(self, path: Path, kind: str, values: NDArray, meta: Any, notes: list[str]) -> Parsed:
        """Spectra on these bands, with any quantity that their prefix or the metadata name."""
        return Parsed(
            path,
            kind,
            values,
            self.wavelengths,
            meta,
            self.has_wavelengths,
            self.unit,
            quantity=quantity_named([self.prefix], short_forms=True),
            declared=() if meta is None else declared_in(meta),
            notes=notes,
        )


def unit_named(text: str) -> AxisUnit | None:
    """Return the unit that a title states. Micrometres need none, since their size tells."""
    return "cm-1" if _WAVENUMBER.search(text) else "nm" if _NANOMETRES.search(text) else None


def is_even(numbers: NDArray[np.float64]) -> bool:
    """Say whether many numbers rise or fall as steadily as an axis does, and no spectrum."""
    steps = np.diff(numbers)
    if len(numbers) < _SURELY_AN_AXIS or not np.isfinite(steps).all() or not np.median(steps):
        return False
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.6) > 0.9)


def is_same_axis(numbers: NDArray[np.float64], axis: NDArray[np.float64]) -> bool:
    """Say whether some numbers repeat an axis, in any unit and to three digits."""
    with np.errstate(all="ignore"):
        forms = (1e7 / axis, 1e4 / axis, axis, axis * 1000, axis / 1000)
    return any(np.allclose(numbers, form, rtol=0.006, atol=0) for form in forms)


@lru_cache(2**13)  # a folder's files repeat their band names
def split_name(name: str, notation: Notation) -> tuple[str, float, str] | None:
    """Split a name such as "Wave_350 nm" into its prefix, number and suffix."""
    name = unicodedata.normalize("NFKC", name).strip().lower()
    parts = _NAME.fullmatch(name) or _NAME.fullmatch(_WRAPPING.sub("", name))
    number = notation.number(parts[2]) if parts else None
    return (parts[1].strip(), number, parts[3]) if parts and number is not None else None


def find_bands(
    names: Sequence[str], notation: Notation, place: str, prefix: str | None = None, axis: str = ""
) -> Bands | None:
    """Find the largest family of names that differ only in a number and form a spectral axis.

    A trait such as NDVI680800 or Chl1 belongs to no such family. `axis` is the title of the
    names, where they run down a column.
    """
    found = _families(names, notation, prefix, axis)
    # "1.000" after "999" is a thousand, however the values are written.
    if any(re.search(r"(?<![\d.,])[3-9]\d\d", name) for name in (*names[:50], *names[-50:])):
        marks = {grouped[1] for name in names if (grouped := _THOUSAND.search(name))}
        for mark in sorted(marks - {notation.thousands}):
            found = max(found, _families(names, Notation(mark), prefix, axis), key=_n_bands)
    found.sort(key=lambda bands: -len(bands.positions))
    if len(found) > 1 and len(found[1].positions) >= len(found[0].positions) / 2:
        first, second = (names[bands.positions[0]].strip() for bands in found[:2])
        raise TwoSetsError(
            f"{place}: has two sets of bands, from {first!r} and from {second!r}; "
            "choose one with --band-prefix"
        )
    return found[0] if found else None


def _families(
    names: Sequence[str], notation: Notation, prefix: str | None, axis: str
) -> list[Bands]:
    families: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    for position, name in enumerate(names):
        if parts := split_name(name, notation):
            families[parts[0], parts[2]].append((position, parts[1]))
    return [
        bands
        for (before, after), members in families.items()
        if prefix is None or before.strip("_. ") == prefix.lower().strip("_. ")
        if (bands := _as_axis(members, before, after + axis))
    ]


def _n_bands(families: list[Bands]) -> int:
    return sum(len(bands.positions) for bands in families)


def _as_axis(members: list[tuple[int, float]], prefix: str, unit: str) -> Bands | None:
    positions = np.array([position for position, _ in members])
    numbers = np.array([number for _, number in members])
    # A header of numbers alone has zeros above the columns that are no bands.
    if (numbers == 0).sum() > 1:
        positions, numbers = positions[numbers != 0], numbers[numbers != 0]
    if _is_in_text_order(numbers):
        order = np.argsort(numbers, kind="stable")
        positions, numbers = positions[order], numbers[order]
    inner = _without_strays(numbers)
    positions, numbers = positions[inner], numbers[inner]
    steps = np.diff(numbers)
    if len(numbers) < MIN_BANDS or max((steps > 0).mean(), (steps < 0).mean()) < 0.9:
        return None
    stated = unit_named(f"{prefix} {unit}")
    # Wavenumbers get called wavelengths too, but those of an FTIR start at 400.
    if "wavelength" in unit.lower() and numbers.min() < 380 and numbers.max() > LONGEST_BARE_NM:
        stated = stated or "nm"
    is_whole = (numbers % 1 == 0).all()
    is_count = is_whole and (steps > 0).all() and np.median(steps) == 1
    # Some detectors' first pixels lie below any usable light.
    starts_low = is_even(numbers) and (numbers.max() > 350 or not is_whole)
    if is_whole and numbers.min() < _NM_RANGE[0]:
        if is_count and (numbers.min() < 100 or not starts_low):
            numbered = Bands(positions, numbers + (numbers[0] == 0), False, prefix)
            return numbered if _NUMBERED.fullmatch(prefix) else None
        if numbers.max() < 100:
            return None
    if numbers.min() <= 0:
        return None
    nm = 1e7 / numbers if stated == "cm-1" else to_nanometres(numbers)
    if nm.min() < _NM_RANGE[0] and not (starts_low and numbers.max() > 100):
        return None
    if nm.max() > _NM_RANGE[1] and not (stated == "cm-1" and is_even(numbers)):
        return None
    # Rising reflectances could pass for micrometres, but no instrument stops short of the red.
    if numbers.max() < 0.69 and not (prefix or unit or is_even(numbers)):
        return None
    return Bands(positions, numbers, True, prefix, stated)


def _is_in_text_order(numbers: NDArray[np.float64]) -> bool:
    """Say whether the names were sorted as text, which puts 1000 before 350 and 10 before 2."""
    texts = [f"{number:g}" for number in numbers]
    return len(texts) >= 10 and texts == sorted(texts)


def _without_strays(numbers: NDArray[np.float64]) -> slice:
    """Drop the few names at either end that lie far off the axis, such as a trait called 2019."""
    start, stop = 0, len(numbers)
    if stop >= 10:
        steps = np.diff(numbers)
        # Even wavenumbers make ever wider steps of wavelength, so each end has its own measure.
        typical = np.where(
            np.arange(stop - 1) < stop / 2, np.median(steps[:15]), np.median(steps[-15:])
        )
        is_far = (np.abs(steps) > 50 * abs(typical)) | (steps * typical < -2 * typical**2)
        for position in np.flatnonzero(is_far) + 1:
            if position <= _MOST_STRAYS:
                start = int(position)
            elif position >= len(numbers) - _MOST_STRAYS:
                stop = min(stop, int(position))
    return slice(start, stop)
