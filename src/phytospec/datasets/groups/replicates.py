"""Rows that share an id, and the user's own columns that are called `id` or `group`."""

import pandas as pd

from phytospec.io.metadata import choose_name, find_name

# The columns `id` and `group` are the data set's own, so the user's go by these names.
OWN_NAMES = {"id": "id label", "group": "group label"}


def number_replicates(meta: pd.DataFrame) -> pd.DataFrame:
    """Call rows that share an id `leaf#1`, `leaf#2`, ..., and keep that id as `object`."""
    if (ids := meta["id"]).is_unique:
        return meta
    return meta.assign(id=ids + "#" + (ids.groupby(ids).cumcount() + 1).astype("str"), object=ids)


def objects_of(meta: pd.DataFrame) -> pd.Series:
    """The ids as they were before replicates and tiles were numbered."""
    # Cubes and numbered replicates get a column `object`; in other data it is the user's own.
    if "object" not in meta:
        return meta.id
    objects = meta["object"].astype("str").fillna(meta.id)
    is_numbered = (meta.id.str.replace(r"#\d+$", "", regex=True) == objects).all()
    return objects if is_numbered or "region" in meta else meta.id


def with_own_group_kept(meta: pd.DataFrame) -> pd.DataFrame:
    """Rename a column `group` that says more than which rows are replicates."""
    is_own = "group" in meta and not meta["group"].equals(objects_of(meta))
    is_free = OWN_NAMES["group"] not in meta
    return meta.rename(columns={"group": OWN_NAMES["group"]}) if is_own and is_free else meta


def column_called(meta: pd.DataFrame, name: str, key: str) -> pd.Series:
    """The column that the value of `key` means, before or after it was renamed."""
    earlier = [ours for ours, theirs in OWN_NAMES.items() if theirs == name]
    spellings = (name, OWN_NAMES.get(name.casefold(), name), *earlier)
    spelling = next((one for one in spellings if find_name(one, meta)), name)
    return meta[choose_name("column", spelling, meta, key)]
