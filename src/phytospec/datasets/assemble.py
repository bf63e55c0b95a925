"""Apply the keys that all sources share: exclusions, ranges, targets and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Dataset, Target, Task
from phytospec.datasets.description import Description
from phytospec.datasets.groups import Grouping
from phytospec.datasets.partitions import (
    Partition,
    as_text,
    first_rows,
    joined,
    labels_of,
    partition_of,
)
from phytospec.datasets.source import Measurements
from phytospec.errors import InputError, suggestion
from phytospec.io.metadata import GENOTYPE, find_name, spelt_alike
from phytospec.io.numerals import Notation
from phytospec.io.samples import select_bands
from phytospec.io.wording import band_runs, counted, named
from phytospec.scans import non_samples
from phytospec.spectra import Spectra

# The columns `id` and `group` are the data set's own, so the user's go by these names.
_LABELS = {"id": "id label", "group": "group label"}


def assemble(name: str, description: Description, measurements: Measurements) -> Dataset:
    """Make a Dataset that keeps its promises, with a note for everything left out."""
    views = without_excluded(measurements.views, description.exclude_samples)
    targets: dict[str, Target] = {}
    left_out: dict[str, str] = {}
    for view_name, view in views.items():
        # A sample can be flat in a narrow range, so it is judged by all of its bands.
        view, reasons = _without_non_samples(_with_own_group_kept(view))
        ids = view.meta.id
        view = _complete(select_bands(view, description.range, description.exclude_ranges))
        left_out |= reasons | dict.fromkeys(ids[~ids.isin(view.meta.id)], "most bands missing")
        view, targets = _with_targets(view, description)
        if view.quantity != "reflectance":
            view = view.noting(
                f"The values are not reflectance: their quantity is {view.quantity}."
            )
        views[view_name] = view
    views, targets, grouping = _with_groups(views, description, targets)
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


def _with_own_group_kept(view: Spectra) -> Spectra:
    meta = view.meta.reset_index(drop=True)
    is_own = "group" in meta and not meta["group"].equals(_objects(meta))
    if is_own and _LABELS["group"] not in meta:
        meta = meta.rename(columns={"group": _LABELS["group"]})
    return replace(view, meta=meta)


def _column(meta: pd.DataFrame, name: str, key: str) -> pd.Series:
    spellings = (name, _LABELS.get(name.casefold()), *(k for k, v in _LABELS.items() if v == name))
    for spelling in filter(None, spellings):
        if found := find_name(spelling, meta):
            return meta[found]
    hint = suggestion(name, meta.columns) or f"; the columns are {named(meta.columns)}"
    raise InputError(f"{key}: there is no column {name!r}{hint}")


def without_excluded(views: dict[str, Spectra], names: list[str]) -> dict[str, Spectra]:
    """Leave out the rows whose id, object, cube or file is one of `names`."""
    if not names:
        return dict(views)
    kept = {}
    known: set[str] = set()
    for view_name, view in views.items():
        labels = view.meta.filter(["id", "object", "region", "cube", "file"]).astype(str)
        known.update(labels.to_numpy().ravel())
        excluded = labels.isin(names).any(axis=1)
        if excluded.all():
            raise InputError("exclude_samples: no sample is left")
        note = f"Excluded by name ({counted(excluded.sum(), 'row')}): {named(names)}."
        kept[view_name] = view.take(~excluded).noting(note)
    for name in names:
        if name not in known:
            hint = suggestion(name, sorted(known))
            raise InputError(f"exclude_samples: there is no sample {name!r}{hint}")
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


def _objects(meta: pd.DataFrame) -> pd.Series:
    """The ids as they were before replicates and tiles were numbered."""
    # Cubes and numbered replicates get a column `object`; in other data it is the user's own.
    if "object" not in meta:
        return meta.id
    objects = meta["object"].astype("str").fillna(meta.id)
    is_numbered = (meta.id.str.replace(r"#\d+$", "", regex=True) == objects).all()
    return objects if is_numbered or "region" in meta else meta.id


def _grouping(view: Spectra, description: Description, targets: list[str]) -> Grouping:
    meta, objects = view.meta, _objects(view.meta)
    sources = (keys.column or name for name, keys in description.all_targets.items())
    unused = ["id", "bad_scan", *targets, *(_column(meta, one, "target").name for one in sources)]
    columns = meta.drop(columns=[name for name in meta if name in unused])
    columns = columns.loc[:, [not cells.equals(objects) for _, cells in columns.items()]]
    grouping = Grouping(view.values, columns, meta[targets], objects)
    is_named = False
    if description.group:
        cells = _column(meta, description.group, "group")
        given = partition_of(objects if cells.name == "id" else cells, str(cells.name))
        names = given.names
        # A spectrum that the lab sheet lacks has no group either, and no study will use it.
        if (blank := names.isna() & meta[targets].notna().any(axis=1)).any():
            raise InputError(f"group: {given.name!r} is empty for {named(meta.id[blank])}")
        if (torn := names.groupby(objects).nunique() > 1).any():
            raise InputError(
                f"group: {given.name!r} puts rows of one object in different groups, which would "
                f"leak between folds: {named(torn.index[torn])}"
            )
        is_named = cells.name != "id" and not cells.equals(objects)
        grouping.join(given.labels, f"share their {given.name}, as asked", names)
    grouping.join_copies()
    if not is_named:
        grouping.join_related(not description.group, not description.independent)
    return grouping


def _with_groups(
    views: dict[str, Spectra], description: Description, targets: dict[str, Target]
) -> tuple[dict[str, Spectra], dict[str, Target], str]:
    """Give every view its final `group`, and every target its factors."""
    groupings = [_grouping(view, description, list(targets)) for view in views.values()]
    first = groupings[0]
    if len(groupings) > 1:
        _agree(groupings)
    factors: dict[str, pd.Series] = {}
    for name, target in targets.items():
        chosen = {_factor_name(one, first): one.names for one in first.factors(name)}
        factors |= chosen
        targets = targets | {name: replace(target, factors=tuple(chosen))}
    grouped, first_groups = {}, first.group_names()
    for (view_name, view), grouping in zip(views.items(), groupings, strict=True):
        meta = view.meta.assign(group=grouping.group_names())
        for name, levels in factors.items():
            meta[name] = meta["group"].map(levels.groupby(first_groups).first()).fillna("(blank)")
        grouped[view_name] = replace(view, meta=meta)
    return grouped, targets, first.sentence()


def _agree(groupings: list[Grouping]) -> None:
    """Make the groups of several views the same, by way of the ids and names that they share."""
    ids = pd.concat([one.ids for one in groupings], ignore_index=True)
    names = pd.concat([one.group_names() for one in groupings], ignore_index=True)
    labels = joined(labels_of(ids), labels_of(names))
    ends = np.cumsum([len(one.ids) for one in groupings])[:-1]
    for one, part in zip(groupings, np.split(labels, ends), strict=True):
        shared = names.iloc[first_rows(labels)[part]].reset_index(drop=True)
        one.join(labels_of(part), "belong together in another view", shared)


def _factor_name(factor: Partition, grouping: Grouping) -> str:
    """The column's own name if it can serve as it is, so that no cell of the user's changes."""
    if not factor.is_column:
        return f"{factor.name} like {factor.names.dropna().iloc[0]}"
    cells = as_text(grouping.columns[factor.name])
    is_tidy = factor.name != "group" and cells.tolist() == factor.names.tolist()
    return factor.name if is_tidy and not cells.hasnans else f"{factor.name} (tidied)"


def _with_targets(view: Spectra, description: Description) -> tuple[Spectra, dict[str, Target]]:
    targets, columns = {}, {}
    for name, keys in description.all_targets.items():
        column, name = keys.column or name, _LABELS.get(name, name)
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
    cells, ids = _column(meta, name, "target"), meta["id"]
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
