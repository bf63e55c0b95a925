"""From a file or a folder to spectra on one grid and one scale."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec.errors import InputError, suggestion
from phytospec.io.axis import given_wavelengths
from phytospec.io.combine import combine
from phytospec.io.folders import list_files, parse_folder
from phytospec.io.formats.archives import unzipped
from phytospec.io.formats.detect import parse_file
from phytospec.io.lab_sheets import join_labels
from phytospec.io.metadata import stem
from phytospec.io.oddities import irregularities
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.samples import apply_pattern, average_replicates, excluded_rows, select_bands
from phytospec.io.wording import named, spectra_count
from phytospec.spectra import Spectra


def read_spectra(path: str | Path | pd.DataFrame, **options: Any) -> Spectra:
    """Read a file, or every file of spectra in and under a folder.

    Parameters
    ----------
    path : path or DataFrame
        A table (delimited text, a workbook, Parquet, MATLAB or R), an instrument's file (ASD,
        ViewSpec, Ocean Optics, SVC, Spectral Evolution, JCAMP-DX, SPC, OPUS) or an ENVI library;
        or a folder or zip file of those. A data frame is read as that table in a file would be.
    **options
        The attributes of `ReadOptions`, such as `labels`, `pattern`, `range` and `scale`.

    Returns
    -------
    Spectra
        Wavelengths increase and are in nm. Reflectance is a fraction. Spectra that share an `id`
        are replicates. The notes say what was assumed or left out.

    Raises
    ------
    InputError
        With one line that names the file, the place and the cause.
    """
    frame, settings = None, ReadOptions(**options)
    if isinstance(path, pd.DataFrame):
        frame, path = path, "the data frame"
    if not (path := Path(path)).exists() and frame is None:
        beside = (other.name for other in path.parent.glob("*"))
        raise InputError(f"{path}: no such file or folder{suggestion(path.name, beside)}")
    if path.suffix.lower() == ".zip" and path.is_file():
        with unzipped(path) as folder:
            return read_spectra(folder, **options)
    lab_files = [
        Path(f) for f in (settings.labels, settings.wavelengths) if isinstance(f, str | Path)
    ]
    if settings.wavelengths is not None:
        listed, unit = given_wavelengths(settings.wavelengths, **options)
        settings = replace(settings, wavelengths=listed, axis_unit=settings.axis_unit or unit)
    notes: list[str] = []
    excluded = list(settings.exclude_samples)
    if frame is None and path.is_dir():
        paths, excluded = list_files(path, settings, lab_files, notes)
        files = parse_folder(path, paths, settings, notes)
    else:
        files = [parse_file(path, settings, frame)]
    meta = _metadata(files, path, settings)
    if excluded:
        files, meta = _without_excluded(files, meta, excluded, notes)
    spectra = combine(files, meta, settings, notes)
    spectra = select_bands(spectra, settings.range, settings.exclude_ranges)
    if settings.labels:
        spectra = join_labels(spectra, Path(settings.labels), settings)
    if settings.replicates == "average":
        spectra = average_replicates(spectra)
    return spectra.noting(*irregularities(spectra))


def _metadata(files: list[Parsed], root: Path, options: ReadOptions) -> pd.DataFrame:
    """Stack the files' metadata, naming single spectra after their files."""
    folder = root if root.is_dir() else root.parent
    stems = Counter(stem(parsed.path.name) for parsed in files)
    rows: list[dict[str, Any]] = []
    sources: list[str] = []
    for parsed in files:
        name = parsed.path.relative_to(folder).as_posix()
        # Files of one name in two folders are two samples, and so are two tables' first rows.
        short = stem(parsed.path.name)
        short = short if stems[short] == 1 else stem(name)
        if parsed.meta is None:
            flag = {"bad_scan": parsed.bad_scan} if parsed.bad_scan else {}
            rows += [{"id": short, "file": name, **flag}] * len(parsed.values)
            sources += [name] * len(parsed.values)
        elif root.is_dir():
            ids = parsed.meta["id"]
            ids = ids.mask(ids.str.fullmatch(r"row\d+"), f"{short}_" + ids)
            table = parsed.meta.assign(id=ids, file=parsed.meta.get("file", name))
            rows += table.to_dict("records")
            sources += [name] if len(ids) == 1 else ids.tolist()
    meta = pd.DataFrame(rows) if rows else files[0].meta
    assert meta is not None
    if options.pattern:
        meta = apply_pattern(meta, options.pattern, sources or meta["id"].tolist())
    return meta


def _without_excluded(
    files: list[Parsed], meta: pd.DataFrame, names: list[str], notes: list[str]
) -> tuple[list[Parsed], pd.DataFrame]:
    is_out = excluded_rows(meta, names)
    notes.append(f"{spectra_count(is_out.sum())} excluded as asked: {named(meta['id'][is_out])}.")
    masks = np.split(~is_out, np.cumsum([len(parsed.values) for parsed in files])[:-1])
    kept = [replace(p, values=p.values[m]) for p, m in zip(files, masks, strict=True) if m.any()]
    return kept, meta[~is_out].reset_index(drop=True)
