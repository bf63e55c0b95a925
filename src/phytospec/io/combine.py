"""Bring parsed files to one quantity, one scale and one grid."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.grid import resample
from phytospec.io.axis import in_nanometres
from phytospec.io.numerals import without_no_data
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.scale import judge, usual_level
from phytospec.io.splices import correct_splices, splice_starts
from phytospec.io.wavelengths import without_overlaps
from phytospec.io.wording import counted, named
from phytospec.spectra import Spectra


def combine(
    files: list[Parsed], meta: pd.DataFrame, options: ReadOptions, notes: list[str]
) -> Spectra:
    """Stack the files' spectra, one for each row of `meta`. The files' values are used up."""
    files = [_cleaned(parsed, options) for parsed in files]
    files, scaling = _on_one_scale(files, options, notes)
    files, splicing = _spliced(files, options)
    given = {"band_prefix": options.band_prefix, "no_data": options.no_data}
    reading = {key: value for parsed in files for key, value in parsed.reading.items()}
    reading |= {key: value for key, value in given.items() if value is not None}
    formats = Counter(parsed.format for parsed in files)
    read = ", ".join(f"{counted(n, 'file')} ({name})" for name, n in formats.items())
    notes = [f"Read {read}.", *notes, *_file_notes(files)]
    values, wavelengths = _on_one_grid(files, notes)
    quantity, has_wavelengths = files[0].quantity or "unknown", files[0].has_wavelengths
    reading |= scaling | splicing
    return Spectra(values, wavelengths, meta, quantity, has_wavelengths, tuple(notes), reading)


def _cleaned(parsed: Parsed, options: ReadOptions) -> Parsed:
    """Mark no-data values as missing, and put the bands in order without overlaps."""
    no_data = options.precedent.get("no_data") if options.no_data is None else options.no_data
    values = without_no_data(parsed.values, no_data)
    parsed = in_nanometres(replace(parsed, values=values), options)
    wavelengths = parsed.wavelengths
    if (np.diff(wavelengths) > 0).all():
        return parsed
    kept = without_overlaps(wavelengths)
    n_dropped = len(wavelengths) - len(kept)
    if n_dropped > 0.2 * len(wavelengths):
        raise InputError(
            f"{parsed.path}: the wavelengths repeat or are out of order in {n_dropped:,} of "
            f"{len(wavelengths):,} bands; keep one spectrum a row or column, or if a row is one "
            "value, name the column of samples with --id-column"
        )
    if n_dropped:
        parsed.notes.append(
            f"Detectors overlap; each keeps its half, which drops {counted(n_dropped, 'band')}."
        )
    splices = parsed.splices or tuple(wavelengths[kept][:-1][np.abs(np.diff(kept)) > 1])
    return replace(parsed, values=values[:, kept], wavelengths=wavelengths[kept], splices=splices)


def _on_one_scale(
    files: list[Parsed], options: ReadOptions, notes: list[str]
) -> tuple[list[Parsed], dict[str, Any]]:
    """Divide the values as each file needs, and say for `reading` what the files did not."""
    measures = [judge(parsed, options) for parsed in files]
    judged = {parsed: measure for parsed, measure in zip(files, measures, strict=True) if measure}
    if not any(np.isfinite(parsed.values).any() for parsed in judged):
        raise InputError(f"{files[0].path}: every value is missing")
    votes = Counter(measure.quantity for measure in judged.values())
    quantity = max(votes, key=lambda name: (name != "unknown", votes[name]))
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
    for parsed, measure in judged.items():
        if measure.scale != 1:
            np.divide(parsed.values, measure.scale, out=parsed.values)
    scale = options.scale or next((judged[parsed].scale for parsed in guesses), 1)
    reading: dict[str, Any] = {"quantity": quantity} if options.quantity else {}
    if options.scale or scale != 1:
        level = np.nanmedian([usual_level(parsed.values) for parsed in judged])
        reading = {"quantity": quantity, "scale": float(scale), "level": float(f"{level:.3g}")}
    return [replace(parsed, quantity=quantity) for parsed in files], reading


def _spliced(files: list[Parsed], options: ReadOptions) -> tuple[list[Parsed], dict[str, Any]]:
    """Correct the splices if that is asked or is the precedent, and say how for `reading`."""
    asked = {"correct_splices": options.correct_splices, "splices": options.splices}
    is_asked = options.correct_splices or len(options.splices) > 0
    how: Mapping[str, Any] = asked if is_asked else options.precedent
    listed = [float(splice) for splice in how.get("splices", ())]
    is_own = how.get("correct_splices") and not len(options.splices)
    if not (is_own or listed):
        return files, {}
    corrected, places = [], Counter[tuple[float, ...]]()
    for parsed in files:
        splices = (is_own and parsed.splices) or listed or options.precedent.get("splices", ())
        starts = splice_starts(parsed.wavelengths, splices)
        if not splices or len(starts) < len(set(options.splices)):
            cause = "a splice is outside its range" if splices else "states no splice positions"
            raise InputError(f"{parsed.path}: {cause}; give them in nm, as in --splices 1000 1800")
        if starts:
            after = " and ".join(f"{parsed.wavelengths[start - 1]:g}" for start in starts)
            parsed.notes.append(f"Splice steps corrected after {after} nm.")
        places[tuple(float(splice) for splice in splices if np.isfinite(splice))] += 1
        is_additive = parsed.quantity == "absorbance"
        values = correct_splices(parsed.values, parsed.wavelengths, splices, is_additive)
        corrected.append(replace(parsed, values=values))
    # The usual positions are kept for files that state none, such as a table of the same scans.
    own = {"correct_splices": True} if is_own else {}
    return corrected, {**own, "splices": list(places.most_common(1)[0][0])}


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
    if len(grids) == 1:
        parts = [parsed.values for parsed in files]
        return np.ascontiguousarray(np.concatenate(parts) if parts[1:] else parts[0]), grid
    if numbered := next((parsed.path for parsed in files if not parsed.has_wavelengths), None):
        raise InputError(f"{numbered}: has no wavelengths to match it to files with other bands")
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
    parts = [resample(parsed.values, parsed.wavelengths, grid) for parsed in files]
    return np.concatenate(parts), grid
