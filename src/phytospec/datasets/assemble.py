"""Apply the keys that all sources share: exclusions, ranges, targets and groups."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Dataset, Target, Task
from phytospec.datasets.description import Description
from phytospec.datasets.source import Measurements
from phytospec.errors import InputError, suggestion
from phytospec.spectra import Spectra


def assemble(name: str, description: Description, measurements: Measurements) -> Dataset:
    """Make a Dataset that keeps its promises, with a note for everything left out."""
    views = _without_excluded(measurements.views, description.exclude_samples)
    targets: dict[str, Target] = {}
    for view_name, view in views.items():
        view = _complete(_in_ranges(view, description))
        view, targets = _with_targets(_with_groups(view, description.group), description)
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


def _some(names: Iterable[object], most: int = 8) -> str:
    listed = [str(name) for name in names]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if listed[most:] else "")


def _column(meta: pd.DataFrame, name: str, key: str) -> pd.Series:
    """Find a column by its name, in any letter case if that leaves no doubt."""
    alike = [found for found in meta if str(found).strip().casefold() == name.strip().casefold()]
    if name in meta or len(alike) == 1:
        return meta[name if name in meta else alike[0]]
    hint = suggestion(name, meta.columns) or f"; the columns are {_some(meta.columns, 20)}"
    raise InputError(f"{key}: there is no column {name!r}{hint}")


def _as_text(column: pd.Series) -> pd.Series:
    """Spell cells as names: 3.0 as '3', and blanks as missing."""

    def spell(cell: object) -> str | None:
        whole = isinstance(cell, float) and cell.is_integer()
        return (f"{cell:.0f}" if whole else str(cell).strip()) or None

    return column.astype(object).map(spell, na_action="ignore")


def _without_excluded(views: dict[str, Spectra], names: list[str]) -> dict[str, Spectra]:
    if not names:
        return dict(views)
    kept = {}
    known: set[str] = set()
    for view_name, view in views.items():
        labels = view.meta.filter(["id", "object", "cube"]).astype(str)
        known.update(labels.to_numpy().ravel())
        excluded = labels.isin(names).any(axis=1)
        if excluded.all():
            raise InputError("exclude_samples: no sample is left")
        note = f"{excluded.sum()} rows are excluded by name: {_some(names)}."
        kept[view_name] = view.take(~excluded).noting(note)
    for name in names:
        if name not in known:
            hint = suggestion(name, sorted(known))
            raise InputError(f"exclude_samples: there is no sample {name!r}{hint}")
    return kept


def _in_ranges(view: Spectra, description: Description) -> Spectra:
    grid = view.wavelengths
    low, high = description.range or (grid[0], grid[-1])
    keep = (grid >= low) & (grid <= high)
    for low, high in description.exclude_ranges:
        keep &= (grid < low) | (grid > high)
    if not keep.any():
        unit = "nm" if view.has_wavelengths else "(band numbers)"
        raise InputError(
            f"no band is left in the range; the data cover {grid[0]:g}-{grid[-1]:g} {unit}"
        )
    return view.take_bands(keep)


def _complete(view: Spectra) -> Spectra:
    """Leave out the rows that lack most bands, then the bands that any other row lacks."""
    missing = ~np.isfinite(view.values)
    measured = ~missing.all(axis=0)
    if not measured.any():
        raise InputError("every value in the chosen range is missing")
    hollow = missing[:, measured].mean(axis=1) > 0.5
    if hollow.any():
        view = view.take(~hollow).noting(
            f"{hollow.sum()} rows lack most bands and are left out: {_some(view.meta.id[hollow])}."
        )
    gaps = missing[~hollow].any(axis=0)
    if gaps.all() or hollow.all():
        raise InputError("no band has a value in every row")
    if gaps.any():
        bands = _some(f"{band:g}" for band in view.wavelengths[gaps])
        rows = _some(view.meta.id[missing[~hollow].any(axis=1)], 3)
        view = view.take_bands(~gaps).noting(
            f"{gaps.sum()} bands are left out ({bands}), because they are missing in {rows}."
        )
    return view


def _with_groups(view: Spectra, column: str | None) -> Spectra:
    meta = view.meta
    if meta.id.duplicated().any():
        raise InputError(f"sample ids repeat: {_some(meta.id[meta.id.duplicated()].unique())}")
    if column is None:
        column = "group" if "group" in meta else "id"
    groups = _as_text(_column(meta, column, "group"))
    if groups.isna().any():
        raise InputError(f"group: {column!r} is empty for {_some(meta.id[groups.isna()])}")
    if "group" in meta and column != "group":
        # Rows that their source ties together, such as tiles of one object, must stay together.
        meta = meta.rename(columns={"group": "source_group"})
    return replace(view, meta=meta.assign(group=groups.astype(str)))


def _with_targets(view: Spectra, description: Description) -> tuple[Spectra, dict[str, Target]]:
    targets, columns = {}, {}
    for name, keys in description.all_targets.items():
        if name in ("id", "group"):
            raise InputError(
                f"a target cannot be called {name!r}; write targets: {{label: {{column: {name}}}}}"
            )
        cells = _column(view.meta, keys.column or name, "target")
        columns[name], task = _target_values(cells, keys.task, view.meta.id)
        targets[name] = Target(task, keys.unit)
    meta = view.meta.copy()
    meta[list(columns)] = pd.DataFrame(columns)
    view = replace(view, meta=meta)
    for name, values in columns.items():
        if values.hasnans:
            absent = meta.id[values.isna()]
            view = view.noting(f"{len(absent)} rows have no {name}: {_some(absent)}.")
    return view, targets


def _target_values(cells: pd.Series, task: Task | None, ids: pd.Series) -> tuple[pd.Series, Task]:
    text = _as_text(cells)
    if text.isna().all():
        raise InputError(f"target: column {cells.name!r} is empty")
    numbers = cells if cells.dtype.kind in "iuf" else pd.to_numeric(text, errors="coerce")
    numbers = numbers.astype(float)
    words = text.notna() & ~np.isfinite(numbers)
    # One "n.d." among numbers must not turn a trait into a set of classes.
    if task == "classification" or (task is None and words.sum() > text.count() / 2):
        return text, "classification"
    if words.any():
        raise InputError(
            f"target: {cells.name!r} of sample {ids[words].iloc[0]!r} is "
            f"{text[words].iloc[0]!r}, not a number; empty the cell, or set task: classification"
        )
    return numbers, "regression"


def _pixels_of(view: Spectra, pixels: Spectra) -> Spectra | None:
    pixels = pixels.take_bands(np.isin(pixels.wavelengths, view.wavelengths))
    usable = pixels.meta.id.isin(view.meta.id) & np.isfinite(pixels.values).all(axis=1)
    return pixels.take(usable) if usable.any() else None
