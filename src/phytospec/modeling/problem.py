"""From a user's spectra, or a data set, to the one target that is to be modelled."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phytospec.datasets.assemble import assemble
from phytospec.datasets.dataset import Dataset, Task
from phytospec.datasets.description import Description, TargetKeys
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.errors import InputError, suggestion
from phytospec.io.metadata import find_name
from phytospec.io.samples import number_replicates
from phytospec.io.wording import counted, named
from phytospec.modeling.replicates import group_replicates, neighbours_are_related
from phytospec.spectra import Spectra
from phytospec.studies.core.case import Case, cases_of

FEWEST_SAMPLES = 10
FEWEST_GROUPS = 4
MOST_CLASSES = 100
_FEW_LEVELS = 10


def dataset_of(
    spectra: Spectra,
    target: str,
    group: str | None = None,
    task: Task | None = None,
    unit: str = "",
    name: str = "spectra",
) -> Dataset:
    """Make a data set from spectra whose metadata hold the target, as dataset.yaml would."""
    meta = number_replicates(spectra.meta.reset_index(drop=True))
    label = f"{target} label" if target in ("id", "group") else target
    if target == "group" and target in meta:
        meta, target = meta.rename(columns={target: label}), label
    keys = TargetKeys(column=target, task=task, unit=unit)
    description = Description.model_construct(targets={label: keys}, group=group)
    return assemble(name, description, Measurements({ONLY_VIEW: replace(spectra, meta=meta)}))


def narrowed(dataset: Dataset, target: str | None, view: str | None) -> Dataset:
    """Keep one target and one view: those named, or else the only target and the first view."""
    if target is None and len(dataset.targets) > 1:
        raise InputError(f"there are several targets; choose one of {named(dataset.targets)}")
    target = choice("target", target, dataset.targets)
    first, notes = next(iter(dataset.views)), dataset.notes
    view = choice("view", view, dataset.views)
    if len(dataset.views) > 1:
        notes += (f"Of the views {named(dataset.views)}, this is {view}.",)
    return replace(
        dataset,
        targets={target: dataset.targets[target]},
        views={view: dataset.views[view]},
        pixels=dataset.pixels if view == first else None,
        notes=notes,
    )


def regrouped(dataset: Dataset, group: str | None, task: Task | None, unit: str) -> Dataset:
    """Override the group, task or unit of a narrowed data set."""
    ((name, target),), ((view, spectra),) = dataset.targets.items(), dataset.views.items()
    spectra = replace(spectra, notes=dataset.notes)
    made = dataset_of(spectra, name, group, task or target.task, unit or target.unit)
    return replace(
        dataset, targets=made.targets, views={view: made.views[ONLY_VIEW]}, notes=made.notes
    )


def choice(kind: str, name: str | None, known: dict[str, Any]) -> str:
    """The key that `name` means, by default the first."""
    if name is None:
        return next(iter(known))
    if found := find_name(name, known):
        return found
    hint = suggestion(name, known) or f"; the data set names {named(known)}"
    raise InputError(f"there is no {kind} {name!r}{hint}")


def case_of(dataset: Dataset, guess_replicates: bool) -> tuple[Case, list[str]]:
    """The measured rows of a narrowed data set, with replicates grouped, and notes on both."""
    (target,) = dataset.targets.values()
    (case,) = cases_of(dataset, target.task)
    _check_target(case)
    objects = _objects(case.meta)
    has_groups = not (case.groups == objects).all() and not (case.groups == case.meta["id"]).all()
    groups, notes = group_replicates(
        case.X,
        case.y,
        objects,
        case.groups,
        classify=case.task == "classification",
        guess=guess_replicates and not has_groups,
    )
    case = replace(case, groups=groups)
    if (n_groups := len(np.unique(groups))) < FEWEST_GROUPS:
        raise InputError(
            f"the rows fall into {counted(n_groups, 'group')} ({named(groups)}), and nested "
            f"cross-validation needs {FEWEST_GROUPS}; give a finer --group, or --group id "
            "--independent if every row is an object of its own"
        )
    if has_groups:
        notes.append(f"Errors are for new groups; the {n_groups:,} here are {named(groups)}.")
    elif guess_replicates and neighbours_are_related(case.X, case.y, groups):
        notes.append(
            "Spectra resemble the next row far more often than by chance. If neighbouring rows "
            "come from one plant or plot, the errors here are too low; name it with --group."
        )
    return case, notes + _target_notes(case)


def _objects(meta: pd.DataFrame) -> pd.Series:
    """The ids as they were before replicates were numbered, unless `object` is the user's own."""
    objects = meta.get("object", meta["id"]).astype("str").fillna(meta["id"])
    return objects if all(map(str.startswith, meta["id"], objects)) else meta["id"]


def _check_target(case: Case) -> None:
    values = np.unique(case.y)
    if len(case.y) < FEWEST_SAMPLES:
        raise InputError(
            f"{case.target!r} is known for {counted(len(case.y), 'sample')}, "
            f"and at least {FEWEST_SAMPLES} are needed"
        )
    if len(values) < 2:
        kind = "class" if case.task == "classification" else "value"
        raise InputError(f"{case.target!r} has only one {kind}, {values[0].item()!r}")
    if case.task == "classification" and len(values) > min(MOST_CLASSES, len(case.y) / 2):
        raise InputError(
            f"{case.target!r} has {len(values):,} classes in {len(case.y):,} rows "
            f"({named(values)}); the limit is {MOST_CLASSES}, and one for every two rows"
        )
    if not np.ptp(case.X, axis=0).any():
        raise InputError("all spectra are the same")


def _target_notes(case: Case) -> list[str]:
    values = np.unique(case.y)
    if case.task == "regression":
        if len(values) > _FEW_LEVELS or (values % 1).any():
            return []
        return [
            f"{case.target!r} takes only the values {named(f'{v:g}' for v in values)}. They are "
            "treated as quantities (regression); if they are classes, use --task classification."
        ]
    notes = []
    n_groups = pd.Series(case.groups).groupby(case.y).nunique()
    if (n_groups > 1).sum() < 2:
        raise InputError(
            f"{case.target!r} needs two classes that each occur in two groups or more, "
            "so that a class can be learnt from one group and tested on another"
        )
    if len(lone := n_groups.index[n_groups == 1]):
        notes.append(f"A class with one group is always wrong when held out: {named(lone)}.")
    spellings = pd.Series(values).str.casefold().duplicated(keep=False)
    if spellings.any():
        notes.append(f"Classes that differ only in case stay apart: {named(values[spellings])}.")
    return notes
