"""Give a data set's views their final groups, and its targets their factors."""

from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Target
from phytospec.datasets.description import Description
from phytospec.datasets.groups.grouping import Grouping
from phytospec.datasets.groups.partitions import (
    Partition,
    as_text,
    first_rows,
    joined,
    labels_of,
    partition_of,
)
from phytospec.datasets.groups.replicates import column_called, objects_of
from phytospec.errors import InputError
from phytospec.io.wording import named
from phytospec.spectra import Spectra


def with_groups(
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


def _grouping(view: Spectra, description: Description, targets: list[str]) -> Grouping:
    meta, objects = view.meta, objects_of(view.meta)
    sources = (keys.column or name for name, keys in description.all_targets.items())
    unused = ["id", "bad_scan", *targets]
    unused += [column_called(meta, one, "target").name for one in sources]
    columns = meta.drop(columns=[name for name in meta if name in unused])
    columns = columns.loc[:, [not cells.equals(objects) for _, cells in columns.items()]]
    grouping = Grouping(view.values, columns, meta[targets], objects)
    is_named = False
    if description.group:
        cells = column_called(meta, description.group, "group")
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
