"""Which files of a folder hold spectra, and which only repeat others."""

import os
import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.envi_header import find_header
from phytospec.io.formats.detect import parse_file
from phytospec.io.limits import FILE_COUNT, VALUES
from phytospec.io.metadata import stem
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.wording import counted, named, natural_order
from phytospec.output import is_made_from

_SPECTRA_SUFFIX = re.compile(
    r"\.(?:asd|\d{1,3}|ref|rad|irr|sig|sed|hdr|txt|csv[2y]?|tsv|tab|prn|dat|dpt|t[tra]t|xls[xm]?|ods|parquet"
    r"|transmission|reflection|absorbance|scope|irradiance|sample|jaz\w*|sli|spc|j?dx|jcamp|jcm)",
    re.IGNORECASE,
)
# Beside files of spectra, these are more often someone's analysis of them.
_WORKSPACE_SUFFIX = re.compile(r"\.(?:mat|rds|rda|rdata)", re.IGNORECASE)
_PROJECT_SUFFIXES = (".yaml", ".yml", ".dvc", ".md")
# By these a folder of results is known, whose coefficients would pass for a spectrum.
_RESULTS = {"leaderboard.csv", "report.html"}
_RESULT_NAMES = r"(?:leaderboard|out_of_fold|coefficients)\.csv|report\.html|methods\.txt|model"


def list_files(
    folder: Path, options: ReadOptions, lab_files: list[Path], notes: list[str]
) -> tuple[list[Path], list[str]]:
    """List the files in and under a folder, but for hidden ones, results and `lab_files`.

    A file that is excluded by its full name is left out too, so it may be damaged. Returns also
    the excluded names that were no file's.
    """
    unwanted = {path.name: path.resolve() for path in lab_files}
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        if _RESULTS.issubset(names):
            folders[:] = [name for name in folders if name not in ("model", "figures")]
            names = [name for name in names if not re.fullmatch(_RESULT_NAMES, name)]
        for name in names:
            path = Path(parent, name)
            if name.startswith((".", "~$")) or path.suffix.lower() in _PROJECT_SUFFIXES:
                continue
            if options.include and not any(
                fnmatchcase(known_as.lower(), options.include.lower())
                for known_as in (name, path.relative_to(folder).as_posix())
            ):
                continue
            if not (name in unwanted and path.resolve() == unwanted[name]):
                paths.append(find_header(path) or path)
        FILE_COUNT.check(folder, len(paths))
    paths = sorted(set(paths), key=lambda path: natural_order(path.as_posix()))
    asked = set(options.exclude_samples)
    called = {path: {path.name, path.relative_to(folder).as_posix()} & asked for path in paths}
    if excluded := [path.name for path in paths if called[path]]:
        notes.append(f"{counted(len(excluded), 'file')} excluded as asked: {named(excluded)}.")
    return [path for path in paths if not called[path]], sorted(asked.difference(*called.values()))


def parse_folder(
    folder: Path, paths: list[Path], options: ReadOptions, notes: list[str]
) -> list[Parsed]:
    """Parse a folder's files, and note those that are passed over."""
    if not paths:
        matching = f" that match {options.include!r}" if options.include else ""
        raise InputError(f"{folder}: the folder has no files{matching}")
    tables = (path for path in paths if path.suffix.lower() in (".csv", ".parquet"))
    made = {path for path in tables if is_made_from(path, folder)}
    made = made if len(made) < len(paths) else set()
    paths = [path for path in paths if path not in made]
    likely = [path for path in paths if options.include or _SPECTRA_SUFFIX.fullmatch(path.suffix)]
    workspaces = [path for path in paths if _WORKSPACE_SUFFIX.fullmatch(path.suffix)]
    read = _parse_all(folder, likely, options) or _parse_all(folder, workspaces, options)
    if not read:
        suffix = Counter(path.suffix for path in paths).most_common(1)[0][0]
        commonest = [path for path in paths if path.suffix == suffix]
        try:
            parse_file(commonest[0], options)
        except InputError as cause:
            names = named(path.relative_to(folder).as_posix() for path in paths)
            raise NoSpectraError(f"{folder}: found no point spectra in {names}. {cause}") from None
        read = _parse_all(folder, commonest, options)
    # Any lab sheet passes for spectra once they need no band names.
    read = {path: its for path, its in read.items() if not its.lacks_band_names} or read

    if passed_over := [path.relative_to(folder).as_posix() for path in paths if path not in read]:
        notes.append(f"{counted(len(passed_over), 'file')} without spectra: {named(passed_over)}.")
    copies = _copies(list(read.values()))
    if exports := sorted(made | {parsed.path for parsed in copies}):
        names = named(path.name for path in exports)
        notes.append(f"{counted(len(exports), 'export')} of files read here left out: {names}.")
    return [parsed for parsed in read.values() if parsed not in copies]


def _parse_all(folder: Path, paths: list[Path], options: ReadOptions) -> dict[Path, Parsed]:
    read, n_values = {}, 0
    for path in paths:
        try:
            read[path] = parse_file(path, options)
        except NoSpectraError:
            continue
        n_values += read[path].values.size
        VALUES.check(folder, n_values)
    return read


def _copies(files: list[Parsed]) -> set[Parsed]:
    """Find the tables that were exported from other files here, whose spectra would count twice."""
    alone = [parsed for parsed in files if parsed.meta is None]
    tables = {parsed: parsed.meta for parsed in files if parsed.meta is not None}
    bare = {parsed: parsed.path.with_name(stem(parsed.path.name)) for parsed in alone}
    exports = {parsed for parsed in alone if parsed.format.startswith("table")}
    scans = {bare[parsed] for parsed in alone if parsed not in exports}
    copies = {parsed for parsed in exports if bare[parsed] in scans}
    names, stems = Counter(p.path.name for p in files), {path.name for path in bare.values()}
    for parsed, meta in tables.items():
        sources = meta.get("file", meta["id"]).astype("str").fillna("").unique()
        listed = {name.rpartition("/")[2] for cell in sources for name in cell.split(" | ")}
        here = {n for n in listed if stem(n) in stems or names[n] > (n == parsed.path.name)}
        if here == listed:
            copies.add(parsed)
        elif here and "file" in meta:
            raise InputError(
                f"{parsed.path}: repeats the spectra of {named(sorted(here))} among others; "
                f"move it out of the folder, or say --exclude-sample {parsed.path.name}"
            )
    if len(tables := {parsed: meta for parsed, meta in tables.items() if parsed not in copies}) > 1:
        shared = reduce(np.intersect1d, (parsed.wavelengths for parsed in tables))
        chosen = shared[len(shared) // 10 :: 1 + len(shared) // 5]
        rows = {
            parsed: _fingerprints(parsed, meta["id"], chosen) for parsed, meta in tables.items()
        }
        counts = Counter(row for its in rows.values() for row in its)
        for parsed in sorted(tables, key=lambda parsed: len(parsed.values))[::-1]:
            if rows[parsed] and all(counts[row] > 1 for row in rows[parsed]):
                copies.add(parsed)
                counts.subtract(rows[parsed])
    return copies


def _fingerprints(table: Parsed, ids: pd.Series, chosen: np.ndarray) -> set[tuple[str, ...]]:
    """Tell rows by their id and by the digits at a few wavelengths, whatever their scale."""
    bands = [int(np.argmax(table.wavelengths == band)) for band in chosen]
    ids = ids.str.replace(r".*row\d+$", "", regex=True)
    rows = zip(ids, table.values[:, bands].tolist(), strict=True)
    return {(name, *(f"{v:.9e}".partition("e")[0] for v in row)) for name, row in rows if row}
