"""Which parser a file needs, and which files of a folder hold spectra."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from phytospec.errors import InputError
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.formats import ocean, sed, svc, viewspec
from phytospec.io.formats.asd import is_asd, parse_asd
from phytospec.io.formats.envi_library import parse_library
from phytospec.io.formats.parquet import parse_parquet
from phytospec.io.limits import MAX_FILES, check_shape, read_bytes
from phytospec.io.metadata import stem
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.tables.cells import WORKBOOK_SUFFIXES, read_lines, read_sheets, split_lines
from phytospec.io.tables.parse import parse_table
from phytospec.io.wording import counted, named, natural_order

_TEXT_PARSERS = (
    (svc.SIGNATURE, svc.parse_svc, ".sig"),
    (sed.SIGNATURE, sed.parse_sed, ".sed"),
    (ocean.SIGNATURE, ocean.parse_ocean, None),
    (viewspec.SIGNATURE, viewspec.parse_viewspec, None),
)
_SPECTRA_SUFFIX = re.compile(
    r"\.(?:asd|\d{3}|ref|rad|irr|sig|sed|hdr|txt|csv[2y]?|tsv|tab|prn|dat|xls[xm]?|ods|parquet"
    r"|transmission|reflection|absorbance|scope|irradiance|sample|sli)",
    re.IGNORECASE,
)
_PROJECT_SUFFIXES = (".yaml", ".yml", ".dvc", ".md")


def parse_file(path: Path, options: ReadOptions) -> Parsed:
    """Parse one file, whose content tells its format where its name does not."""
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return _parse_workbook(path, options)
    if suffix == ".parquet":
        return parse_parquet(path, options)
    if suffix == ".sli" or find_header(path):
        return parse_library(read_header(path, options.encoding))
    content = read_bytes(path)
    if is_asd(content):
        return parse_asd(path, content)
    if suffix == ".asd" and not content.lstrip().startswith((b"Wavelength", b"Text")):
        raise InputError(f"{path}: does not start as an ASD file does; it is damaged or cut short")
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
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {named(found)} all hold spectra; choose with --sheet")
    if not found:
        raise refusal
    return found.popitem()[1]


def parse_folder(
    folder: Path, paths: list[Path], options: ReadOptions, notes: list[str]
) -> list[Parsed]:
    """Parse a folder's files, and note those that are passed over."""
    files: list[Parsed] = []
    passed_over, n_values = [], 0
    for path in paths:
        try:
            if not options.include and not _SPECTRA_SUFFIX.fullmatch(path.suffix):
                raise NoSpectraError
            files.append(parse_file(path, options))
        except NoSpectraError:
            passed_over.append(path.relative_to(folder).as_posix())
            continue
        n_values += files[-1].values.size
        check_shape(folder, len(files), n_values // len(files))
    if not files:
        if passed_over:
            raise NoSpectraError(f"{folder}: found no point spectra in {named(passed_over)}")
        matching = f" that match {options.include!r}" if options.include else ""
        raise InputError(f"{folder}: the folder has no files{matching}")

    if passed_over:
        notes.append(f"{counted(len(passed_over), 'file')} without spectra: {named(passed_over)}.")
    if copies := _copies(files):
        names = named(parsed.path.name for parsed in copies)
        notes.append(f"{counted(len(copies), 'export')} of files read here left out: {names}.")
    return [parsed for parsed in files if parsed not in copies]


def list_files(folder: Path, options: ReadOptions) -> list[Path]:
    """List the files in and under a folder, but for hidden ones and the lab sheet."""
    labels = Path(options.labels).resolve() if options.labels else None
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for name in names:
            path = Path(parent, name)
            if name.startswith((".", "~$")) or path.suffix.lower() in _PROJECT_SUFFIXES:
                continue
            if options.include and not any(
                fnmatchcase(known_as.lower(), options.include.lower())
                for known_as in (name, path.relative_to(folder).as_posix())
            ):
                continue
            if not (labels and name == labels.name and path.resolve() == labels):
                paths.append(find_header(path) or path)
        if len(paths) > MAX_FILES:
            raise InputError(f"{folder}: holds more than the limit of {MAX_FILES:,} files")
    return sorted(set(paths), key=lambda path: natural_order(path.as_posix()))


def _copies(files: list[Parsed]) -> set[Parsed]:
    """Find the tables that were exported from other files here, whose spectra would count twice."""
    originals = {stem(parsed.path.name) for parsed in files if parsed.meta is None}
    copies = set()
    for parsed in files:
        if parsed.meta is not None and originals:
            sources = parsed.meta.get("file", parsed.meta["id"]).astype("str").fillna("")
            names = (name for source in sources for name in source.split(" | "))
            if all(stem(name.rpartition("/")[2]) in originals for name in names):
                copies.add(parsed)
    return copies
