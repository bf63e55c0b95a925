"""Spectra among named variables, as MATLAB and R keep them: a matrix, its axis, its traits."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.limits import VALUES, check_shape
from phytospec.io.metadata import ROWS_NUMBERED, choose_name, unused_name, with_ids
from phytospec.io.numerals import Notation
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.quantities import declared_in, quantity_named
from phytospec.io.tables.bands import Bands, find_bands, is_even
from phytospec.io.tables.layout import roughness
from phytospec.io.tables.parse import parse_frame
from phytospec.io.wavelengths import AXIS_VARIABLE
from phytospec.io.wording import named

type Variable = NDArray[Any] | pd.DataFrame
type Tables = dict[str, pd.DataFrame]

_FEWEST_BANDS = 10
_MOST_TRAITS = 50
_AXIS_VARIABLE = re.compile(f"axis|{AXIS_VARIABLE.pattern}", re.IGNORECASE)


def parse_variables(
    path: Path, kind: str, variables: dict[str, Variable], options: ReadOptions
) -> Parsed:
    """Read the largest matrix or table, with the variables that have a value for each sample."""
    for value in variables.values():
        VALUES.check(path, value.size)
    tables = {name: _as_table(value) for name, value in variables.items() if value.ndim <= 2}
    name = _choose(path, tables, options.sheet)
    table = tables.pop(name)
    # What lies in the same struct or list comes first.
    top = name.partition(".")[0]
    tables = dict(sorted(tables.items(), key=lambda other: other[0].partition(".")[0] != top))
    if parsed := _by_names(path, kind, table, tables, options):
        meta = pd.DataFrame(index=range(len(parsed.values))) if parsed.meta is None else parsed.meta
    else:
        parsed, meta = _as_matrix(path, kind, table, tables, options)
    notes = [f"The spectra are the variable {name!r}.", *parsed.notes]
    if ROWS_NUMBERED in notes and len(meta) > 1:
        # Another variable may name the samples.
        notes.remove(ROWS_NUMBERED)
        parsed, meta = replace(parsed, meta=None), meta.drop(columns="id")
    n_spectra, n_bands = parsed.values.shape
    check_shape(path, n_spectra, n_bands)
    for title, other in tables.items():
        other = other.T if len(other) != n_spectra else other
        is_axis = len(other) == n_bands and _axis(path, other.iloc[:, 0], title)
        if len(other) == n_spectra > 1 and other.shape[1] <= _MOST_TRAITS and not is_axis:
            meta = _beside(meta, title, other, notes)
    if parsed.meta is None:
        texts_first = sorted(meta, key=lambda column: meta[column].dtype.kind in "fiub")
        meta = with_ids(meta[texts_first], options.id_column, path, notes if n_spectra > 1 else [])
    return replace(
        parsed,
        format=kind,
        meta=None if n_spectra == 1 and parsed.meta is None else meta,
        declared=parsed.declared or declared_in(meta),
        usual_quantity=parsed.usual_quantity or quantity_named([name], short_forms=True),
        notes=notes,
    )


def _as_table(value: Variable) -> pd.DataFrame:
    is_vector = isinstance(value, np.ndarray) and 1 in value.shape
    return pd.DataFrame(value.reshape(-1) if is_vector else value)


def _choose(path: Path, tables: Tables, asked: str | None) -> str:
    sizes = {
        name: numbers.size
        for name, table in tables.items()
        if max((numbers := table.select_dtypes("number")).shape) >= _FEWEST_BANDS
        and numbers.size
        and not (table.shape[1] == 1 and _AXIS_VARIABLE.search(name))
    }
    if asked:
        within = [name for name in sizes if f".{asked}." in f".{name}."]
        within = within or [choose_name("matrix or table", asked, sizes, path)]
        sizes = {name: sizes[name] for name in within}
    if not sizes:
        raise NoSpectraError(
            f"{path}: has no matrix or table of spectra; cubes are read through a dataset.yaml"
        )
    largest = max(sizes, key=sizes.__getitem__)
    fewest, length = sorted(tables[largest].shape)

    def is_rival(name: str) -> bool:
        """As large, or a smaller set of the same spectra, such as those kept for a test."""
        shape = tables[name].shape
        is_part = length in shape and min(shape) > min(max(fewest / 4, 1), _FEWEST_BANDS)
        return is_part or sizes[name] > sizes[largest] / 2

    rivals = list(filter(is_rival, sizes))
    if len(rivals) > 1 and min(tables[largest].shape) == 1:
        uneven = [name for name in rivals if not is_even(tables[name].to_numpy(float).ravel())]
        rivals = uneven or rivals
    if len(rivals) > 1:
        raise InputError(
            f"{path}: the variables {named(rivals)} could all be spectra; choose with --sheet"
        )
    return rivals[0]


def _by_names(
    path: Path, kind: str, table: pd.DataFrame, others: Tables, options: ReadOptions
) -> Parsed | None:
    """Read a table by the names of its rows or columns; None if they do not show its bands."""
    has_rows, has_columns = (labels.dtype.kind not in "iu" for labels in table.axes)
    if not (has_rows or has_columns or options.meta_columns):
        return None
    frame = table.rename(columns=str)
    if has_rows:
        frame = frame.reset_index(names=unused_name("column 1", frame))
    options = replace(options, wavelengths=None, layout=options.layout if has_columns else None)
    try:
        parsed = parse_frame(path, kind, frame, options)
    except NoSpectraError:
        if table.select_dtypes("number").shape != table.shape:
            raise
        return None
    if parsed.has_wavelengths or not (bands := _find_axis(path, others, parsed.values.shape[1])):
        return parsed
    return replace(parsed, wavelengths=bands.wavelengths, has_wavelengths=True, unit=bands.unit)


def _as_matrix(
    path: Path, kind: str, table: pd.DataFrame, others: Tables, options: ReadOptions
) -> tuple[Parsed, pd.DataFrame]:
    """Read a table as plain numbers. Returns too the samples' names, if its rows have any."""
    if _runs_down(path, table, others, options):
        table = table.T
    values = table.to_numpy(np.float64, copy=True)
    bands = _find_axis(path, others, values.shape[1])
    # A matrix may carry its axis as its first row.
    is_headed = not bands and len(values) > 1 and not is_even(values[1])
    if is_headed and (bands := _axis(path, table.iloc[0], "")):
        table, values = table[1:], values[1:]
    meta = pd.DataFrame(index=range(len(values)))
    if table.index.dtype.kind not in "iu":
        meta["column 1"] = table.index.astype(str)
    bands = (bands or Bands.numbered(values.shape[1]))._replace(prefix="")
    return bands.parsed(path, kind, values, None, []), meta


def _runs_down(path: Path, table: pd.DataFrame, others: Tables, options: ReadOptions) -> bool:
    """Say whether a matrix has a sample a column."""
    if options.layout or table.shape[1] == 1:
        return options.layout != "rows"
    titled = {name: other for name, other in others.items() if _AXIS_VARIABLE.search(name)}
    down, across = (bool(_find_axis(path, titled, length)) for length in table.shape)
    if down != across:
        return down
    if min(table.shape) < _FEWEST_BANDS:
        return len(table) > table.shape[1]
    # What sets one spectrum apart is smoother from band to band than from sample to sample.
    block = table.iloc[1:300, 1:300].astype(np.float64)
    block = (block - block.mean()).sub((block - block.mean()).mean(axis=1), axis=0)
    along_columns, along_rows = (roughness(block.to_numpy(), axis) for axis in (0, 1))
    if along_rows < along_columns / 2 or along_columns < along_rows / 2:
        return along_columns < along_rows
    lengths = {
        len(other)
        for name, other in others.items()
        if other.shape[1] == 1 and not _axis(path, other.iloc[:, 0], name)
    }
    if (len(table) in lengths) != (table.shape[1] in lengths):
        return table.shape[1] in lengths
    raise InputError(
        f"{path}: either side of the {len(table):,} x {table.shape[1]:,} matrix could be its "
        "bands; say --layout rows if each row is a sample, or --layout columns"
    )


def _find_axis(path: Path, others: Tables, n_bands: int) -> Bands | None:
    found = (
        _axis(path, other.iloc[:, 0], name)
        for name, other in sorted(
            others.items(), key=lambda pair: not _AXIS_VARIABLE.search(pair[0])
        )
        if other.shape == (n_bands, 1)
    )
    return next(filter(None, found), None)


def _axis(path: Path, vector: pd.Series, name: str) -> Bands | None:
    """Return a vector's wavelengths, if it has the name of an axis or is as steady as one."""
    is_named = bool(_AXIS_VARIABLE.search(name))
    if not (is_named or is_even(pd.to_numeric(vector, errors="coerce").to_numpy(np.float64))):
        return None
    texts = [f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in vector.tolist()]
    title = re.sub(r"(?i)(?<![a-z])wn(?![a-z])", "cm-1", name) if is_named else ""
    bands = find_bands(texts, Notation(), str(path), axis=title)
    is_whole = bands and np.array_equal(bands.positions, np.arange(len(texts)))
    return bands if bands and is_whole and bands.has_wavelengths else None


def _beside(meta: pd.DataFrame, title: str, other: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Add a variable's columns by position, unless it names the samples in another order."""
    texts = [other.index, *(column for _, column in other.items() if column.dtype.kind not in "fb")]
    listed = [list(map(str, text)) for text in texts]
    for own in meta.iloc[:, :1].astype(str).to_numpy().T.tolist():
        if any(set(names) == set(own) and names != own for names in listed):
            notes.append(
                f"The variable {title!r} has the samples in another order, and is not read."
            )
            return meta
    short = title.rpartition(".")[2]
    short = title if short.isdigit() or short == "data" else short
    for n, (label, column) in enumerate(other.items(), start=1):
        if not (label and isinstance(label, str)):
            label = f"{short}_{n}" if other.shape[1] > 1 else short
        cells = column.to_numpy()
        if "id" in meta and list(map(str, cells)) == meta["id"].tolist():
            continue
        is_number = cells.dtype.kind in "fiu"
        cells = cells.astype(cells.dtype.newbyteorder("=")) if is_number else pd.array(cells, "str")
        meta = meta.assign(**{unused_name(str(label), meta): cells})
    return meta
