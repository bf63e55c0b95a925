"""Apply the keys that all sources share: exclusions, ranges, targets and groups."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Dataset, Target, Task
from phytospec.datasets.description import Description
from phytospec.datasets.source import Measurements
from phytospec.errors import InputError, suggestion
from phytospec.io.metadata import find_name
from phytospec.io.numerals import Notation
from phytospec.io.samples import select_bands
from phytospec.io.wording import band_runs, counted, named
from phytospec.spectra import Spectra

_NAMES_A_GROUP = re.compile(
    r"(group|plot|pot|plant|tree|leaf)[ _.-]?(id|no|number)?", re.IGNORECASE
)
# A column with fewer values more likely holds a treatment or a leaf's position.
_FEWEST_GROUPS = 5


def assemble(name: str, description: Description, measurements: Measurements) -> Dataset:
    """Make a Dataset that keeps its promises, with a note for everything left out."""
    views = without_excluded(measurements.views, description.exclude_samples)
    targets: dict[str, Target] = {}
    for view_name, view in views.items():
        view = _complete(select_bands(view, description.range, description.exclude_ranges))
        view, targets = _with_targets(view, description)
        view = _with_groups(view, description)
        if view.quantity != "reflectance":
            view = view.noting(
                f"The values are not reflectance: their quantity is {view.quantity}."
            )
        views[view_name] = view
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
        notes=tuple(dict.fromkeys(notes)),
    )


def _column(meta: pd.DataFrame, name: str, key: str) -> pd.Series:
    if found := find_name(name, meta):
        return meta[found]
    hint = suggestion(name, meta.columns) or f"; the columns are {named(meta.columns)}"
    raise InputError(f"{key}: there is no column {name!r}{hint}")


def _as_text(column: pd.Series) -> pd.Series:
    """Spell cells as names: 3.0 as '3', and blanks as missing."""

    def spell(cell: object) -> str | None:
        whole = isinstance(cell, float) and cell.is_integer()
        return (f"{cell:.0f}" if whole else str(cell).strip()) or None

    return column.astype(object).map(spell, na_action="ignore")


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


def _with_groups(view: Spectra, description: Description) -> Spectra:
    meta = view.meta
    # Cubes and numbered replicates get a column `object`; in other data it is the user's own.
    has_objects = "object" in meta and ("region" in meta or meta.id.str.endswith("#2").any())
    smallest = "object" if has_objects else "id"
    column = description.group or _default_group(meta, description, smallest)
    groups = _as_text(_column(meta, column, "group"))
    # A spectrum that the lab sheet lacks has no group either, and no study will use it.
    unmeasured = meta[list(description.all_targets)].isna().all(axis=1)
    groups = groups.mask(groups.isna() & unmeasured, meta[smallest])
    if groups.isna().any():
        raise InputError(f"group: {column!r} is empty for {named(meta.id[groups.isna()])}")
    if has_objects and (torn := groups.groupby(meta["object"]).nunique() > 1).any():
        raise InputError(
            f"group: {column!r} puts rows of one object in different groups, which would leak "
            f"between folds: {named(torn.index[torn])}"
        )
    if not description.group and (description.files or description.cubes or column != "id"):
        n_groups = groups[~unmeasured].nunique()
        view = view.noting(
            f"No group is named, so column {column!r} gives {counted(n_groups, 'group')}."
            " Set group if another column ties samples together."
        )
    return replace(view, meta=meta.assign(group=groups.astype(str)))


def _default_group(meta: pd.DataFrame, description: Description, smallest: str) -> str:
    """Choose the coarsest column that plainly says which rows belong together."""
    targets = description.all_targets
    predicted = {(keys.column or name).casefold() for name, keys in targets.items()}
    candidates = [
        name
        for name in meta
        if str(name).casefold() not in predicted
        and _NAMES_A_GROUP.fullmatch(str(name))
        and (name.casefold() == "group" or meta[name].nunique() >= _FEWEST_GROUPS)
        and (meta[name].groupby(meta[smallest]).nunique() <= 1).all()
    ]
    return min([*candidates, smallest], key=lambda name: meta[name].nunique())


def _with_targets(view: Spectra, description: Description) -> tuple[Spectra, dict[str, Target]]:
    targets, columns = {}, {}
    for name, keys in description.all_targets.items():
        if name in ("id", "group"):
            raise InputError(
                f"a target cannot be called {name!r}; write targets: {{label: {{column: {name}}}}}"
            )
        columns[name], task = target_column(view.meta, keys.column or name, keys.task)
        targets[name] = Target(task, keys.unit)
    meta = view.meta.copy()
    meta[list(columns)] = pd.DataFrame(columns)
    view = replace(view, meta=meta)
    for name, values in columns.items():
        if values.hasnans:
            absent = meta.id[values.isna()]
            view = view.noting(f"{counted(len(absent), 'row')} without {name}: {named(absent)}.")
    return view, targets


def target_column(meta: pd.DataFrame, name: str, task: Task | None) -> tuple[pd.Series, Task]:
    """A column as numbers or as classes, and which of the two it holds."""
    cells, ids = _column(meta, name, "target"), meta["id"]
    text = _as_text(cells)
    if text.isna().all():
        raise InputError(f"target: column {cells.name!r} is empty")
    numbers = cells if cells.dtype.kind in "iuf" else pd.to_numeric(text, errors="coerce")
    numbers = numbers.astype(float)
    unread = text.notna() & ~np.isfinite(numbers)
    # One "<0,5" leaves its whole column as text, which must not turn a trait into classes.
    words = unread & text.fillna("").map(lambda cell: Notation().number(cell) is None)
    if task == "classification" or (task is None and words.sum() > text.count() / 2):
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
