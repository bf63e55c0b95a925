"""Which parser a file needs."""

import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd

from phytospec.errors import InputError
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.formats.archives import unpacked
from phytospec.io.formats.envi_library import parse_library
from phytospec.io.formats.foreign import refuse_binary
from phytospec.io.formats.instrument_text import parse_ocean, parse_sed, parse_svc, parse_viewspec
from phytospec.io.formats.jcamp import parse_jcamp
from phytospec.io.limits import read_bytes
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed, TwoSetsError
from phytospec.io.quantities import with_one_quantity
from phytospec.io.tables.cells import (
    WORKBOOK_SUFFIXES,
    flattened,
    read_lines,
    read_parquet,
    read_sheets,
    split_lines,
)
from phytospec.io.tables.parse import parse_frame, parse_table
from phytospec.io.wording import named

# A binary format's module, its first bytes, and the ending that it needs if they say too little.
_BINARIES = (
    ("asd", rb"(?:ASD|as\d)[^\0]{0,480}\0", None),
    ("opus", rb"\n\n\xfe\xfe", None),
    ("spc", rb".K", ".spc"),
    ("matlab", rb"MATLAB (?:5|7\.3)", None),
    ("matlab", rb".{0,3}\0", ".mat"),
    ("r_data", rb"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0", None),
    ("r_data", rb"A\r?\n[23]\r?\n\d{6}\r?\n", None),
)
# A text format's parser is chosen by its ending, or by this pattern in the first lines.
_TEXT_PARSERS = (
    (parse_svc, ".sig", r"^\s*/+\*\*\*.*SIG.*\*\*\*/"),
    (parse_sed, ".sed", r"^\s*Columns \[\d+\]:"),
    (parse_jcamp, ".jdx", r"^\s*##JCAMP.?DX\s*="),
    (parse_ocean, None, r"^\s*>>>>>.*<<<<<|SpectraSuite|OOIBase32|^Data from .* Node"),
    (parse_viewspec, None, r"Text conversion of header file|ASD spectrum file"),
)
_TABLE_PRECEDENTS = ("band_prefix", "layout", "no_header", "meta_columns")


def parse_file(path: Path, options: ReadOptions, frame: pd.DataFrame | None = None) -> Parsed:
    """Parse a file, or `frame` in its place. Bands in doubt are read as the precedent's were."""
    try:
        parsed = _parse(path, options, frame)
    except NoSpectraError, TwoSetsError:
        unsaid = (name for name in _TABLE_PRECEDENTS if not getattr(options, name))
        earlier = {name: options.precedent[name] for name in unsaid if name in options.precedent}
        if not earlier:
            raise
        parsed = _parse(path, replace(options, **earlier), frame)
    if not parsed.values.size:
        raise InputError(f"{path}: holds no values; it is damaged or cut short")
    return with_one_quantity(parsed, options)


def _parse(path: Path, options: ReadOptions, frame: pd.DataFrame | None) -> Parsed:
    """The content tells the format where the name does not."""
    if frame is not None:
        return parse_frame(path, "data frame", flattened(frame), options)
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return _parse_workbook(path, options)
    if suffix == ".parquet":
        return parse_frame(path, "Parquet table", read_parquet(path), options)
    if suffix == ".sli" or find_header(path):
        return parse_library(read_header(path, options.encoding))
    content = unpacked(path, read_bytes(path))
    for module, start, ending in _BINARIES:
        if ending in (None, suffix) and re.match(start, content, re.DOTALL):
            return import_module(f"phytospec.io.formats.{module}").parse(path, content, options)
    if suffix == ".asd" and not content.lstrip().startswith((b"Wavelength", b"Text")):
        raise InputError(f"{path}: does not start as an ASD file does; it is damaged or cut short")
    refuse_binary(path, content)
    lines = read_lines(path, content, options.encoding)
    head = "\n".join(line[:80] for line in lines[:200] if suffix != ".csv" or len(line) < 500)
    for parser, own_suffix, signature in _TEXT_PARSERS:
        if suffix == own_suffix or re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            return parser(path, lines)
    return parse_table(split_lines(path, lines, options))


def _parse_workbook(path: Path, options: ReadOptions) -> Parsed:
    found: dict[str, Parsed] = {}
    refusal = NoSpectraError(f"{path}: the workbook has no sheets")
    for sheet in read_sheets(path, options, options.sheet):
        try:
            found[sheet.name] = parse_table(sheet)
        except NoSpectraError as error:
            refusal = error
    # Any sheet of numbers passes for spectra once they need no band names.
    found = {name: its for name, its in found.items() if not its.lacks_band_names} or found
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {named(found)} all hold spectra; choose with --sheet")
    if not found:
        raise refusal
    return found.popitem()[1]
