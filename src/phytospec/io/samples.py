"""Names from patterns, the means of replicates, and the choice of samples and ranges."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError, suggestion
from phytospec.io.metadata import stem
from phytospec.io.wording import counted, named, spectra_count
from phytospec.spectra import Spectra


def apply_pattern(meta: pd.DataFrame, pattern: str, names: Sequence[str]) -> pd.DataFrame:
    """Add a column of text for each field of `pattern`, taken from `names`.

    A pattern is a template such as "{plant}_{leaf}_*", which must match a whole name (with or
    without its folders and ending), or a regular expression with named groups.
    """
    expression = _compiled(pattern)
    rows = []
    for name in names:
        tail = name if "/" in pattern else name.rpartition("/")[2]
        if found := expression.search(stem(tail)) or expression.search(tail):
            rows.append(found.groupdict(""))
        else:
            raise InputError(f"the pattern {pattern!r} does not match the name {name!r}")
    fields = pd.DataFrame(rows, index=meta.index, dtype="str")
    if "id" in fields and "file" not in meta:
        meta = meta.assign(name=meta["id"]) if "name" not in meta else meta
    return meta.assign(**dict(fields.items()))


def _compiled(pattern: str) -> re.Pattern[str]:
    source = pattern
    if "(?P<" not in pattern:
        wildcards = {"*": "[^/]*", "?": "[^/]"}
        parts = re.split(r"(\{\w+\}|[*?])", pattern)
        pieces = (
            wildcards.get(part, f"(?P<{part[1:-1]}>[^/]+)") if n % 2 else re.escape(part)
            for n, part in enumerate(parts)
        )
        source = f"(?:^|/){''.join(pieces)}$"
    try:
        expression = re.compile(source)
    except re.error as error:
        raise InputError(f"the pattern {pattern!r} is not valid: {error.msg}") from None
    if not expression.groupindex:
        raise InputError(f"the pattern {pattern!r} has no field, such as {{id}}")
    return expression


def excluded_rows(meta: pd.DataFrame, names: Sequence[str], *columns: str) -> NDArray[np.bool_]:
    """Mark the rows whose id, file or cell in `columns` is among `names`. Each must fit one."""
    keys = [cells.astype("str").fillna("") for _, cells in meta.filter(["id", *columns]).items()]
    if names and "file" in meta:
        files = meta["file"].astype("str").fillna("")
        bare = files.str.replace(r".*/", "", regex=True)
        keys += [files, bare, bare.map(stem)]
    known = {key for column in keys for key in column}
    for name in names:
        if name not in known:
            raise InputError(f"there is no sample {name!r} to exclude{suggestion(name, known)}")
    is_out = np.any([column.isin(names) for column in keys], axis=0)
    if names and is_out.all():
        raise InputError(f"every sample is excluded by {named(names)}")
    return is_out


def select_bands(
    spectra: Spectra, keep: Sequence[float] | None, exclude: Sequence[Sequence[float]]
) -> Spectra:
    """Keep the bands from `keep[0]` to `keep[1]` that lie in no excluded range, ends included."""
    wavelengths = spectra.wavelengths

    def within(span: Sequence[float]) -> NDArray[np.bool_]:
        if len(span) != 2 or not span[0] <= span[1]:
            raise InputError(f"a range is two wavelengths, the lower first, not {list(span)}")
        return (wavelengths >= span[0]) & (wavelengths <= span[1])

    kept = np.ones(len(wavelengths), dtype=bool) if keep is None else within(keep)
    for span in exclude:
        kept &= ~within(span)
    if not kept.any():
        unit = "nm" if spectra.has_wavelengths else "by band number"
        raise InputError(
            "the chosen ranges leave no band; the spectra run from "
            f"{wavelengths[0]:g} to {wavelengths[-1]:g} {unit}"
        )
    return spectra if kept.all() else spectra.take_bands(kept)


def average_replicates(spectra: Spectra) -> Spectra:
    """Average the spectra that share an id, band by band over the values that are present.

    Where replicates differ in a column, numbers are averaged, file names are listed and other
    text becomes missing.
    """
    ids = spectra.meta["id"]
    if ids.is_unique:
        return spectra
    values = pd.DataFrame(spectra.values).groupby(ids.to_numpy(), sort=False).mean()
    groups = spectra.meta.groupby("id", sort=False)
    meta = groups.first()
    notes = [f"{spectra_count(len(ids))} averaged to {len(meta):,}, one an id."]
    for name in meta:
        if not (differs := groups[name].nunique() > 1).any():
            continue
        if name in ("file", "name"):
            meta[name] = groups[name].agg(lambda files: " | ".join(map(str, files)))
            continue
        is_number = meta[name].dtype.kind in "fiu"
        meta[name] = groups[name].mean() if is_number else meta[name].mask(differs)
        notes.append(
            f"The column {name!r} differs among the replicates of {counted(differs.sum(), 'id')} "
            f"and is {'averaged' if is_number else 'left empty'} there: "
            f"{named(meta.index[differs])}."
        )
    spectra = replace(spectra, values=values.to_numpy(copy=True), meta=meta.reset_index())
    return spectra.noting(*notes)
