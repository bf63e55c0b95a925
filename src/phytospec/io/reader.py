"""From a file or a folder to spectra on one grid and one scale."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError, suggestion
from phytospec.grid import resample
from phytospec.io.formats import list_files, parse_file, parse_folder
from phytospec.io.labels import join_labels
from phytospec.io.metadata import stem
from phytospec.io.numerals import without_no_data
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.quantities import RATIOS, Measure, judge, levels
from phytospec.io.samples import apply_pattern, average_replicates, excluded_rows, select_bands
from phytospec.io.splices import correct_splices, splice_starts
from phytospec.io.wavelengths import without_overlaps
from phytospec.io.wording import band_runs, counted, named, spectra_count
from phytospec.spectra import Spectra


def read_spectra(path: str | Path, **options: Any) -> Spectra:
    """Read a file, or every file of spectra in and under a folder.

    Parameters
    ----------
    path : path
        CSV, TSV, a workbook, Parquet, ASD binary, ViewSpec or Ocean Optics text, SVC `.sig`,
        Spectral Evolution `.sed` or an ENVI library; or a folder of those.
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
    path, settings = Path(path), ReadOptions(**options)
    if not path.exists():
        beside = (other.name for other in path.parent.glob("*"))
        raise InputError(f"{path}: no such file or folder{suggestion(path.name, beside)}")
    notes: list[str] = []
    if path.is_dir():
        paths, settings = _without_excluded_files(path, settings, notes)
        files = parse_folder(path, paths, settings, notes)
    else:
        files = [parse_file(path, settings)]
    meta = _metadata(files, path, settings)
    files, meta = _without_excluded(files, meta, path, settings, notes)
    files = [_cleaned(parsed, settings) for parsed in files]
    files = _on_one_scale(files, settings, notes)
    if settings.correct_splices or settings.splices:
        files = [_spliced(parsed, settings) for parsed in files]
    formats = Counter(parsed.format for parsed in files)
    read = ", ".join(f"{counted(n, 'file')} ({name})" for name, n in formats.items())
    notes = [f"Read {read}.", *notes, *_file_notes(files)]
    values, wavelengths = _on_one_grid(files, notes)
    spectra = Spectra(
        values,
        wavelengths,
        meta,
        files[0].quantity or "unknown",
        files[0].has_wavelengths,
        tuple(notes),
    )
    spectra = select_bands(spectra, settings.range, settings.exclude_ranges)
    if settings.labels:
        spectra = join_labels(
            spectra,
            settings.labels,
            id_column=settings.labels_id,
            sheet=settings.labels_sheet,
            encoding=settings.encoding,
            decimal=settings.decimal,
        )
    if settings.replicates == "average":
        spectra = average_replicates(spectra)
    return spectra.noting(*_irregularities(spectra))


def _without_excluded_files(
    folder: Path, options: ReadOptions, notes: list[str]
) -> tuple[list[Path], ReadOptions]:
    """List the files to open, and the options with the exclusions that remain.

    A file that is excluded by its full name is never opened, so it may be damaged.
    """
    paths, unwanted = list_files(folder, options), set(options.exclude_samples)
    names = {
        path: {path.name, path.relative_to(folder).as_posix()} & unwanted
        for path in paths
        if unwanted
    }
    if not (excluded := [path for path in names if names[path]]):
        return paths, options
    notes.append(
        f"{counted(len(excluded), 'file')} excluded as asked: "
        f"{named(path.name for path in excluded)}."
    )
    remaining = sorted(unwanted.difference(*names.values()))
    return [path for path in paths if not names[path]], replace(options, exclude_samples=remaining)


def _metadata(files: list[Parsed], root: Path, options: ReadOptions) -> pd.DataFrame:
    """Stack the files' metadata, naming single spectra after their files."""
    names = [
        (parsed.path.relative_to(root) if root.is_dir() else Path(parsed.path.name)).as_posix()
        for parsed in files
    ]
    stems = Counter(stem(parsed.path.name) for parsed in files)
    rows: list[dict[str, Any]] = []
    sources: list[str] = []
    for parsed, name in zip(files, names, strict=True):
        # Files of one name in two folders are two samples, and so are two tables' first rows.
        short = stem(parsed.path.name)
        short = short if stems[short] == 1 else stem(name)
        if parsed.meta is None:
            rows.append({"id": short, "file": name})
            sources.append(name)
        elif root.is_dir():
            ids = parsed.meta["id"].str.replace(
                r"^row\d+$", lambda row, of=short: f"{of}_{row[0]}", regex=True
            )
            rows += parsed.meta.assign(id=ids, file=parsed.meta.get("file", name)).to_dict(
                "records"
            )
            sources += [name] if len(ids) == 1 else ids.tolist()
    meta = pd.DataFrame(rows) if rows else files[0].meta
    assert meta is not None
    if options.pattern:
        meta = apply_pattern(meta, options.pattern, sources or meta["id"].tolist())
    return meta


def _without_excluded(
    files: list[Parsed], meta: pd.DataFrame, root: Path, options: ReadOptions, notes: list[str]
) -> tuple[list[Parsed], pd.DataFrame]:
    if not options.exclude_samples:
        return files, meta
    is_out = excluded_rows(meta, options.exclude_samples)
    if is_out.all():
        raise InputError(f"{root}: every sample is excluded")
    notes.append(f"{spectra_count(is_out.sum())} excluded as asked: {named(meta['id'][is_out])}.")
    masks = np.split(~is_out, np.cumsum([len(parsed.values) for parsed in files])[:-1])
    kept = [
        replace(parsed, values=parsed.values[mask])
        for parsed, mask in zip(files, masks, strict=True)
        if mask.any()
    ]
    return kept, meta[~is_out].reset_index(drop=True)


def _cleaned(parsed: Parsed, options: ReadOptions) -> Parsed:
    """Mark no-data values as missing, and put the bands in order without overlaps."""
    values = without_no_data(parsed.values, options.no_data)
    parsed = replace(parsed, values=values)
    wavelengths = parsed.wavelengths
    if not parsed.has_wavelengths:
        parsed.notes.append("The bands have numbers but no wavelengths.")
    if (np.diff(wavelengths) > 0).all():
        return parsed
    kept = without_overlaps(wavelengths)
    n_dropped = len(wavelengths) - len(kept)
    if n_dropped > 0.2 * len(wavelengths):
        raise InputError(
            f"{parsed.path}: the wavelengths repeat or are out of order in {n_dropped:,} of "
            f"{len(wavelengths):,} bands; keep one spectrum a row or column"
        )
    if n_dropped:
        parsed.notes.append(
            f"Detectors overlap; each keeps its half, which drops {counted(n_dropped, 'band')}."
        )
    handovers = wavelengths[kept][:-1][np.abs(np.diff(kept)) > 1]
    return replace(
        parsed,
        values=values[:, kept],
        wavelengths=wavelengths[kept],
        splices=parsed.splices or tuple(handovers),
    )


def _on_one_scale(files: list[Parsed], options: ReadOptions, notes: list[str]) -> list[Parsed]:
    measures = [judge(parsed, options) for parsed in files]
    judged = {parsed: measure for parsed, measure in zip(files, measures, strict=True) if measure}
    if not any(np.isfinite(parsed.values).any() for parsed in judged):
        raise InputError(f"{files[0].path}: every value is missing")
    ((quantity, _),) = Counter(
        measure.quantity for measure in judged.values() if measure.quantity != "unknown"
    ).most_common(1) or [("unknown", 0)]
    for parsed, measure in judged.items():
        # A dark sample's values leave doubt that its neighbours remove.
        if measure.quantity == "unknown" != quantity and not parsed.quantity:
            judged[parsed] = judge(replace(parsed, quantity=quantity), options) or measure
    if odd := [parsed for parsed, measure in judged.items() if measure.quantity != quantity]:
        raise InputError(
            f"{odd[0].path}: holds {judged[odd[0]].quantity} where other files hold {quantity}; "
            f"move out or exclude {named(parsed.path.name for parsed in odd)}, "
            "or if all are alike say what they hold with --quantity"
        )
    kinds: dict[tuple[str, float, bool], list[Parsed]] = defaultdict(list)
    for parsed, measure in judged.items():
        kinds[parsed.format, measure.scale, parsed.scale is None].append(parsed)
    guesses = [alike[0] for (_, _, is_guess), alike in kinds.items() if is_guess]
    for first, second in pairwise(sorted(guesses, key=lambda parsed: parsed.format)):
        if first.format == second.format:
            raise InputError(
                f"{first.path}: looks like {judged[first]}, but {second.path.name} like "
                f"{judged[second]}; say which with --scale, or convert them one by one"
            )
    shown = (judged[alike[0]] for alike in kinds.values())
    notes[:0] = dict.fromkeys(f"Values are {measure} ({measure.grounds})." for measure in shown)
    fallback = Measure(quantity, 1, "")
    return [
        replace(
            parsed, quantity=quantity, values=parsed.values / judged.get(parsed, fallback).scale
        )
        for parsed in files
    ]


def _spliced(parsed: Parsed, options: ReadOptions) -> Parsed:
    splices = options.splices or parsed.splices
    starts = splice_starts(parsed.wavelengths, splices)
    if not splices or len(starts) < len(set(options.splices)):
        cause = "a splice is outside its range" if splices else "states no splice positions"
        raise InputError(f"{parsed.path}: {cause}; give them in nm, as in --splices 1000 1800")
    if starts:
        places = " and ".join(f"{parsed.wavelengths[start - 1]:g}" for start in starts)
        parsed.notes.append(f"Splice steps corrected after {places} nm.")
    is_additive = parsed.quantity == "absorbance"
    return replace(
        parsed, values=correct_splices(parsed.values, parsed.wavelengths, splices, is_additive)
    )


def _file_notes(files: list[Parsed]) -> list[str]:
    """Give each note once, with its files unless it holds for all."""
    names = defaultdict(list)
    for parsed in files:
        for note in parsed.notes:
            names[note].append(parsed.path.name)
    return [
        note if len(its) == len(files) else f"{named(its)}: {note}" for note, its in names.items()
    ]


def _on_one_grid(
    files: list[Parsed], notes: list[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Stack the spectra on the commonest grid, within the range that every file covers."""
    grids = Counter(parsed.wavelengths.tobytes() for parsed in files)
    grid = np.frombuffer(grids.most_common(1)[0][0]).copy()
    numbered = [parsed for parsed in files if not parsed.has_wavelengths]
    if numbered and len(grids) > 1:
        raise InputError(
            f"{numbered[0].path}: has no wavelengths, "
            "so it cannot be matched to files with other bands"
        )
    if len(grids) == 1:
        return np.ascontiguousarray(np.concatenate([parsed.values for parsed in files])), grid
    latest = max(files, key=lambda parsed: parsed.wavelengths[0])
    earliest = min(files, key=lambda parsed: parsed.wavelengths[-1])
    low, high = latest.wavelengths[0], earliest.wavelengths[-1]
    grid = grid[(grid >= low) & (grid <= high)]
    if not len(grid):
        raise InputError(
            f"{earliest.path}: ends at {high:g} nm and {latest.path.name} starts at {low:g} nm, "
            "so the files share no band"
        )
    notes.append(
        f"The files are on {len(grids)} grids and are resampled to the commonest, from {low:g} nm "
        f"(where {latest.path.name} starts) to {high:g} nm (where {earliest.path.name} ends)."
    )
    return np.concatenate(
        [resample(parsed.values, parsed.wavelengths, grid) for parsed in files]
    ), grid


def _irregularities(spectra: Spectra) -> list[str]:
    notes, ids = [], spectra.meta["id"]
    if (is_missing := np.isnan(spectra.values)).any():
        rows, bands = is_missing.any(axis=1), is_missing.any(axis=0)
        notes.append(
            f"{counted(is_missing.sum(), 'value')} missing, in {counted(bands.sum(), 'band')} "
            f"({band_runs(spectra.wavelengths, bands)}) of {spectra_count(rows.sum())}: "
            f"{named(ids[rows])}."
        )
    if spectra.quantity in RATIOS:
        level = levels(spectra.values)
        usual = np.median(level[np.isfinite(level)]) if np.isfinite(level).any() else np.nan
        if (is_odd := (level > max(20 * usual, 1.5)) | (level < usual / 40)).any():
            notes.append(
                f"{spectra_count(is_odd.sum())} far brighter or darker than the rest, "
                f"perhaps on another scale: {named(ids[is_odd])}."
            )
    if len(repeated := ids[ids.duplicated()].unique()):
        notes.append(
            f"{counted(len(repeated), 'id')} shared by several spectra, "
            f"which are taken as replicates: {named(repeated)}."
        )
    return notes
