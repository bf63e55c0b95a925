"""Which parser a file needs."""

from dataclasses import replace
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.formats import jcamp, ocean, opus, r_data, sed, svc, viewspec
from phytospec.io.formats.archives import unpacked
from phytospec.io.formats.asd import is_asd, parse_asd
from phytospec.io.formats.envi_library import parse_library
from phytospec.io.formats.foreign import refuse_binary
from phytospec.io.formats.matlab import is_matlab, parse_matlab
from phytospec.io.formats.parquet import read_parquet
from phytospec.io.formats.spc import is_spc, parse_spc
from phytospec.io.limits import read_bytes
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed, TwoSetsError
from phytospec.io.quantities import with_one_quantity
from phytospec.io.tables.cells import WORKBOOK_SUFFIXES, read_lines, read_sheets, split_lines
from phytospec.io.tables.frames import parse_frame
from phytospec.io.tables.parse import parse_table
from phytospec.io.wording import named

_TEXT_PARSERS = (
    (svc.SIGNATURE, svc.parse_svc, ".sig"),
    (sed.SIGNATURE, sed.parse_sed, ".sed"),
    (jcamp.SIGNATURE, jcamp.parse_jcamp, ".jdx"),
    (ocean.SIGNATURE, ocean.parse_ocean, None),
    (viewspec.SIGNATURE, viewspec.parse_viewspec, None),
)
_TABLE_PRECEDENTS = ("band_prefix", "layout", "no_header", "meta_columns")


def parse_file(path: Path, options: ReadOptions) -> Parsed:
    """Parse one file. A table that leaves its bands in doubt is read as the precedent was."""
    try:
        parsed = _parse(path, options)
    except (NoSpectraError, TwoSetsError):
        earlier = {
            name: options.precedent[name]
            for name in _TABLE_PRECEDENTS
            if name in options.precedent and not getattr(options, name)
        }
        if not earlier:
            raise
        parsed = _parse(path, replace(options, **earlier))
    if not parsed.values.size:
        raise InputError(f"{path}: holds no values; it is damaged or cut short")
    return with_one_quantity(parsed, options)


def _parse(path: Path, options: ReadOptions) -> Parsed:
    """The content tells the format where the name does not."""
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return _parse_workbook(path, options)
    if suffix == ".parquet":
        return parse_frame(path, "Parquet table", read_parquet(path), options)
    if suffix == ".sli" or find_header(path):
        return parse_library(read_header(path, options.encoding))
    content = unpacked(path, read_bytes(path))
    if is_asd(content):
        return parse_asd(path, content)
    if suffix == ".asd" and not content.lstrip().startswith((b"Wavelength", b"Text")):
        raise InputError(f"{path}: does not start as an ASD file does; it is damaged or cut short")
    if content.startswith(opus.SIGNATURE):
        return opus.parse_opus(path, content, options)
    if is_spc(path, content):
        return parse_spc(path, content)
    if is_matlab(path, content):
        return parse_matlab(path, content, options)
    if r_data.SIGNATURE.match(content):
        return r_data.parse_r_data(path, content, options)
    refuse_binary(path, content)
    lines = read_lines(path, content, options.encoding)
    head = "\n".join(line[:80] for line in lines[:200] if suffix != ".csv" or len(line) < 500)
    for signature, parser, own_suffix in _TEXT_PARSERS:
        if suffix == own_suffix or signature.search(head):
            return parser(path, lines)
    return parse_table(split_lines(path, lines), options)


def _parse_workbook(path: Path, options: ReadOptions) -> Parsed:
    found: dict[str, Parsed] = {}
    refusal = NoSpectraError(f"{path}: the workbook has no sheets")
    for sheet in read_sheets(path, options, options.sheet):
        try:
            found[sheet.name] = parse_table(sheet, options)
        except NoSpectraError as error:
            refusal = error
    # Any sheet of numbers passes for spectra once they need no band names.
    found = {name: its for name, its in found.items() if not its.lacks_band_names} or found
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {named(found)} all hold spectra; choose with --sheet")
    if not found:
        raise refusal
    return found.popitem()[1]
