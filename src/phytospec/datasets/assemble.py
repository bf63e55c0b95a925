"""Apply the keys that all sources share: exclusions, ranges, targets and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Dataset, Target, Task
from phytospec.datasets.description import Description
from phytospec.datasets.groups.partitions import as_text
from phytospec.datasets.groups.replicates import OWN_NAMES, column_called, with_own_group_kept
from phytospec.datasets.groups.views import with_groups
from phytospec.datasets.source import Measurements
from phytospec.errors import InputError
from phytospec.io.metadata import GENOTYPE, spelt_alike
from phytospec.io.numerals import Notation
from phytospec.io.samples import excluded_rows, select_bands
from phytospec.io.wording import band_runs, counted, named
from phytospec.scans import non_samples
from phytospec.spectra import Spectra


def assemble(name: str, description: Description, measurements: Measurements) -> Dataset:
    """Make a Dataset that keeps its promises, with a note for everything left out."""
    views = without_excluded(measurements.views, description.exclude_samples)
    targets: dict[str, Target] = {}
    left_out: dict[str, str] = {}
    for view_name, view in views.items():
        view = replace(view, meta=with_own_group_kept(view.meta.reset_index(drop=True)))
        # A sample can be flat in a narrow range, so it is judged by all of its bands.
        view, reasons = _without_non_samples(view)
        ids = view.meta.id
        view = _complete(select_bands(view, description.range, description.exclude_ranges))
        left_out |= reasons | dict.fromkeys(ids[~ids.isin(view.meta.id)], "most bands missing")
        view, targets = _with_targets(view, description)
        if (quantity := view.quantity) != "reflectance":
            view = view.noting(f"The values are not reflectance: their quantity is {quantity}.")
        views[view_name] = view
    views, targets, grouping = with_groups(views, description, targets)
    notes = [
        note if all(note in other.notes for other in views.values()) else f"{view_name}: {note}"
        for view_name, view in views.items()
        for note in view.notes
    ]
    pixels = measurements.pixels
    return Dataset(
        name=name,
        origin="simulated" if description.twin else description.origin,
        targets=targets,
        views=views,
        pixels=None if pixels is None else _pixels_of(next(iter(views.values())), pixels),
        description=description.description.strip(),
        credit=description.credit.strip(),
        notes=tuple(dict.fromkeys([*notes, grouping])),
        grouping=grouping,
        left_out=left_out,
    )


def without_excluded(views: dict[str, Spectra], names: list[str]) -> dict[str, Spectra]:
    """Leave out the rows whose id, object, cube or file is one of `names`."""
    if not names:
        return dict(views)
    every = pd.concat([view.meta for view in views.values()], keys=views)
    excluded = pd.Series(excluded_rows(every, names, "object", "region", "cube"), every.index)
    kept = {}
    for name, view in views.items():
        if excluded[name].all():
            raise InputError(f"exclude_samples: no sample is left in {name}")
        note = f"Excluded by name ({counted(excluded[name].sum(), 'row')}): {named(names)}."
        kept[name] = view.take(~excluded[name]).noting(note)
    return kept


def _complete(view: Spectra) -> Spectra:
    """Leave out the rows that lack most bands, then the bands that any other row lacks."""
    missing = ~np.isfinite(view.values)
    measured = ~missing.all(axis=0)
    if not measured.any():
        raise InputError("every value in the chosen range is missing")
    hollow = missing[:, measured].mean(axis=1) > 0.5
    if hollow.any():
        view = view.take(~hollow).noting(
            f"Left out for lacking most bands ({counted(hollow.sum(), 'row')}): "
            f"{named(view.meta.id[hollow])}."
        )
    gaps = missing[~hollow].any(axis=0)
    if gaps.all() or hollow.all():
        raise InputError("no band has a value in every row")
    if gaps.any():
        bands = band_runs(view.wavelengths, gaps)
        rows = named(view.meta.id[missing[~hollow].any(axis=1)])
        view = view.take_bands(~gaps).noting(
            f"{counted(gaps.sum(), 'band')} left out ({bands}): missing in {rows}."
        )
    return view


def _without_non_samples(view: Spectra) -> tuple[Spectra, dict[str, str]]:
    """Leave out the scans of no sample, and those that their reader marked as bad."""
    wavelengths = view.wavelengths if view.has_wavelengths else None
    reasons = pd.Series(non_samples(view.values, wavelengths, view.quantity))
    if "bad_scan" in view.meta:
        marks = as_text(view.meta["bad_scan"])
        reasons = reasons.mask(marks.notna() & ~marks.isin(["0", "False"]), marks)
    bad = reasons != ""
    if bad.all():
        raise InputError(f"no scan is of a sample: {named(reasons)}")
    left_out = dict(zip(view.meta.id[bad], reasons[bad], strict=True))
    if left_out:
        view = view.take(~bad).noting(
            f"Not used ({counted(bad.sum(), 'scan')}; {named(reasons[bad])}): {named(left_out)}."
        )
    return view, left_out


def _with_targets(view: Spectra, description: Description) -> tuple[Spectra, dict[str, Target]]:
    targets, columns = {}, {}
    for name, keys in description.all_targets.items():
        column, name = keys.column or name, OWN_NAMES.get(name, name)
        columns[name], task = target_column(view.meta, column, keys.task)
        if task == "classification":
            columns[name], notes = _one_spelling_a_class(columns[name], keys.task is not None)
            view = view.noting(*notes)
        targets[name] = Target(task, keys.unit)
    meta = view.meta.copy()
    meta[list(columns)] = pd.DataFrame(columns)
    view = replace(view, meta=meta)
    for name, values in columns.items():
        if values.hasnans:
            absent = meta.id[values.isna()]
            view = view.noting(f"{counted(len(absent), 'row')} without {name}: {named(absent)}.")
    return view, targets


def _one_spelling_a_class(classes: pd.Series, is_declared: bool) -> tuple[pd.Series, list[str]]:
    """Merge words that differ in letter case. Whether short codes do so by intent is not known."""
    notes: list[str] = []
    classes = spelt_alike(classes, notes)
    names = classes.dropna().drop_duplicates()
    alike = names[names.str.casefold().duplicated(keep=False)]
    if len(alike):
        fact = f"{classes.name!r} has classes that differ only in letter case ({named(alike)})"
        if not is_declared and not all(map(GENOTYPE.fullmatch, alike)):
            raise InputError(
                f"target: {fact}; spell them alike or, to keep them apart, set the task to "
                "classification (--task classification)"
            )
        notes.append(f"The column {fact}, which are kept apart.")
    return classes, notes


def target_column(meta: pd.DataFrame, name: str, task: Task | None) -> tuple[pd.Series, Task]:
    """A column as numbers or as classes, and which of the two it holds."""
    cells, ids = column_called(meta, name, "target"), meta["id"]
    text = as_text(cells)
    if text.isna().all():
        raise InputError(f"target: column {cells.name!r} is empty")
    numbers = cells if cells.dtype.kind in "iuf" else pd.to_numeric(text, errors="coerce")
    numbers = numbers.astype(float)
    unread = text.notna() & ~np.isfinite(numbers)
    # One "<0,5" leaves its whole column as text, which must not turn a trait into classes.
    words = unread & text.fillna("").map(lambda cell: Notation().number(cell) is None)
    # "-" and "none" are missing among numbers but classes among words, so they have no say.
    n_numerals = (~words & text.str.contains(r"\d", na=False)).sum()
    are_classes = words.sum() > n_numerals or (not unread.any() and set(numbers.dropna()) == {0, 1})
    if task == "classification" or (task is None and are_classes):
        return text, "classification"
    if unread.any():
        words = words if words.any() else unread
        raise InputError(
            f"target: {cells.name!r} of sample {ids[words].iloc[0]!r} is "
            f"{text[words].iloc[0]!r}, not a number; empty the cell, or set the task to "
            "classification"
        )
    return numbers, "regression"


def _pixels_of(view: Spectra, pixels: Spectra) -> Spectra | None:
    pixels = pixels.take_bands(np.isin(pixels.wavelengths, view.wavelengths))
    usable = pixels.meta.id.isin(view.meta.id) & np.isfinite(pixels.values).all(axis=1)
    return pixels.take(usable) if usable.any() else None
