"""The text header that describes an ENVI cube or spectral library."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import check_whole, read_bytes
from phytospec.io.text import decode
from phytospec.io.wavelengths import check_positive, to_nanometres

_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_ENDINGS = "sli raw dat img bil bip bsq bin cube hyspex float slb"
_BINARY_SUFFIXES = ("", *(f".{ending}" for ending in _ENDINGS.split()))
_FIELD = re.compile(r"^([^=\n]+)=[ \t]*(?:\s*\{([^}]*)(\}?)|(.*))", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class EnviHeader:
    """A parsed header.

    Attributes
    ----------
    path : Path
        The header's own file.
    fields : dict
        Every entry as text, without its braces. Keys are in lower case with single spaces.
    """

    path: Path
    fields: dict[str, str]

    def items(self, key: str) -> list[str]:
        """The items of a list in braces; none if the key is absent."""
        text = self.fields.get(key, "").strip(", \t\n")
        return [item.strip() for item in text.split(",")] if text else []

    def numbers(self, key: str) -> NDArray[np.float64]:
        """The numbers of a list in braces; none if the key is absent."""
        try:
            # R's packages write a list as c(400, 410, ...).
            text = re.sub(r"^c\((.*)\)$", r"\1", self.fields.get(key, ""), flags=re.DOTALL)
            return np.array(text.replace(",", " ").split(), dtype=np.float64)
        except ValueError as error:
            raise InputError(f"{self.path}: in {key!r}, {error}") from None

    def number(self, key: str) -> float | None:
        """A single number, such as `data ignore value`; None if the key is absent."""
        found = self.numbers(key)
        return float(found[0]) if len(found) else None

    def _whole_number(self, key: str, least: int = 1) -> int:
        """A count. One that may be 0 is so by default."""
        if (found := self.number(key)) is None:
            if least:
                raise InputError(f"{self.path}: the header has no {key!r}")
            return 0
        if not found.is_integer() or found < least:
            raise InputError(
                f"{self.path}: {key!r} must be a whole number from {least}, not {found:g}"
            )
        return int(found)

    @property
    def shape(self) -> tuple[int, int, int]:
        """Lines, samples and bands; in a library, spectra, bands and 1."""
        lines, samples, bands = map(self._whole_number, ("lines", "samples", "bands"))
        return lines, samples, bands

    @property
    def offset(self) -> int:
        """Bytes before the data."""
        return self._whole_number("header offset", least=0)

    @property
    def dtype(self) -> np.dtype:
        """The stored number type. Without `byte order` it is little-endian, as cameras write."""
        code = self._whole_number("data type")
        if code not in _TYPES:
            raise InputError(f"{self.path}: 'data type' {code} is not a type of real number")
        order = ">" if self._whole_number("byte order", least=0) else "<"
        return np.dtype(order + _TYPES[code])

    @property
    def interleave(self) -> str:
        """One of "bil", "bip" and "bsq"."""
        found = self.fields.get("interleave", "").lower()
        if found not in ("bil", "bip", "bsq"):
            raise InputError(f"{self.path}: 'interleave' must be bil, bip or bsq, not {found!r}")
        return found

    @property
    def is_library(self) -> bool:
        """Whether this describes a spectral library and not a cube."""
        return "library" in self.fields.get("file type", "").lower()

    @property
    def wavelengths(self) -> NDArray[np.float64] | None:
        """Band centres in nm, in file order; None if the header gives none."""
        found = self.numbers("wavelength")
        unit = self.fields.get("wavelength units", "").lower()
        if not len(found) or unit == "index":
            return None
        n_bands = self._whole_number("samples" if self.is_library else "bands")
        if len(found) != n_bands:
            raise InputError(f"{self.path}: lists {len(found)} wavelengths for {n_bands} bands")
        check_positive(self.path, found)
        return to_nanometres(found, unit)

    @property
    def data_file(self) -> Path | None:
        """The file of values beside the header, if there is one."""
        stem = self.path.stem
        by_suffix = {
            other.name[len(stem) :].lower(): other
            for other in sorted(self.path.parent.iterdir())
            if other.name.startswith(stem) and other.is_file()
        }
        return next((by_suffix[s] for s in _BINARY_SUFFIXES if s in by_suffix), None)

    def binary_path(self) -> Path:
        """Find the data file, and check that it holds what the header says."""
        if (found := self.data_file) is None:
            raise InputError(
                f"{self.path}: no data file named {self.path.stem}.* is beside this header"
            )
        promised = self.offset + math.prod(self.shape) * self.dtype.itemsize
        check_whole(found, found.stat().st_size, promised)
        return found


def find_header(path: Path) -> Path | None:
    """Return the header of a data file (`x.hdr` or `x.raw.hdr`), or the header itself."""
    if path.suffix.lower() == ".hdr":
        return path
    if path.suffix.lower() not in _BINARY_SUFFIXES:
        return None
    names = (stem + suffix for stem in (path.name, path.stem) for suffix in (".hdr", ".HDR"))
    return next((found for name in names if (found := path.with_name(name)).is_file()), None)


def read_header(path: Path, encoding: str | None = None) -> EnviHeader:
    """Parse an ENVI header, given its own path or that of its data file."""
    header = find_header(path)
    if header is None:
        raise InputError(f"{path}: no ENVI header (.hdr) is beside this file")
    lines = decode(read_bytes(header), header, encoding).splitlines()
    text = "\n".join(line for line in lines if not line.lstrip().startswith(";"))
    if text.lstrip()[:4].upper() != "ENVI":
        raise InputError(f"{header}: is not an ENVI header, which starts with the word ENVI")
    fields = {}
    for field in _FIELD.finditer(text):
        name, listed, closing_brace, plain = field.groups()
        key = " ".join(name.lower().split())
        if listed is not None and not closing_brace:
            raise InputError(f"{header}: the header ends inside the braces of {key!r}")
        fields[key] = (plain if listed is None else listed).strip()
    return EnviHeader(header, fields)
