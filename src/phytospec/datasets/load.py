"""From a dataset.yaml, or from spectra in memory, to a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import cycle
from pathlib import Path

from phytospec.datasets.assemble import assemble, without_excluded
from phytospec.datasets.dataset import Dataset, Task
from phytospec.datasets.description import Description, FileKeys, TargetKeys, read_description
from phytospec.datasets.groups.replicates import number_replicates
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.errors import InputError, about
from phytospec.io import ReadOptions, read_spectra
from phytospec.io.metadata import find_name
from phytospec.io.wording import counted
from phytospec.schema import validated
from phytospec.spectra import Spectra

_EVERYTHING = Sampling()


def load_dataset(
    folder_or_yaml: Path | str,
    sampling: Sampling = _EVERYTHING,
    pictures: Path | None = None,
    *,
    targets: Sequence[str] = (),
    group: str | None = None,
    task: Task | None = None,
    unit: str | Sequence[str] = "",
    independent: bool = False,
) -> Dataset:
    """Simulate, download or read the data set that a dataset.yaml describes.

    Parameters
    ----------
    folder_or_yaml : Path
        The description or its folder. The data set takes the folder's name.
    sampling : Sampling
    pictures : Path or None
        A folder in which to draw the mask of each cube.
    targets : sequence of str
        The targets to keep, or other columns to predict; by default all that are described.
    group, task, unit, independent
        In place of the description's, as in `dataset_of`.
    """
    path = Path(folder_or_yaml)
    if path.is_dir():
        path = path / "dataset.yaml"
    description = read_description(path)
    measurements = _measure(description, path, sampling, pictures)
    described = description.all_targets
    with about(path):
        chosen = _target_keys(targets or list(described), task, unit, described)
        # The described targets have their say in the groups, whichever of them are kept.
        every = described | chosen
        keys = {
            "target": None,
            "targets": every,
            "group": group or description.group,
            "independent": independent or description.independent,
        }
        name = path.absolute().parent.name
        dataset = assemble(name, description.model_copy(update=keys), measurements)
    kept = dict(zip(every, dataset.targets.items(), strict=True))
    return replace(dataset, targets=dict(kept[name] for name in chosen))


def dataset_of(
    spectra: Spectra,
    target: str | Sequence[str],
    group: str | None = None,
    task: Task | None = None,
    unit: str | Sequence[str] = "",
    name: str = "spectra",
    independent: bool = False,
) -> Dataset:
    """Make a data set from spectra whose metadata hold the targets, as a dataset.yaml would.

    Parameters
    ----------
    target : str or sequence of str
        The columns to predict.
    group : str, optional
        The column whose rows stay together. By default the groups are found from the data.
    task : {"regression", "classification"}, optional
        By default numbers are quantities; words, and a column of only 0 and 1, are classes.
    unit : str or sequence of str
        One for all targets, or one for each.
    independent : bool
        Look for groups in the columns only; with `group="id"`, nowhere. Rows with one id or the
        very same spectrum still stay together.
    """
    meta = number_replicates(spectra.meta.reset_index(drop=True))
    keys = _target_keys(target, task, unit, {})
    description = Description.model_construct(targets=keys, group=group, independent=independent)
    return assemble(name, description, Measurements({ONLY_VIEW: replace(spectra, meta=meta)}))


def _target_keys(
    names: str | Sequence[str],
    task: Task | None,
    unit: str | Sequence[str],
    described: dict[str, TargetKeys],
) -> dict[str, TargetKeys]:
    """The keys of the named targets: those described, unless a task or unit is given."""
    names = [names] if isinstance(names, str) else list(names)
    units = [unit] if isinstance(unit, str) else list(unit) or [""]
    if not names:
        raise InputError("name the column to predict")
    if len(units) not in (1, len(names)):
        raise InputError(
            f"there are {len(units)} units for {counted(len(names), 'target')}; give one for "
            "all, or one for each"
        )
    chosen = {}
    for name, own_unit in zip(names, cycle(units)):
        name = find_name(name, described) or name
        keys = described.get(name, TargetKeys())
        given = {"task": task or keys.task, "unit": own_unit or keys.unit}
        chosen[name] = keys.model_copy(update=given)
    return chosen


def load_views(path: Path) -> dict[str, Spectra]:
    """Read the spectra that a dataset.yaml describes, which need no targets or groups."""
    description = read_description(path)
    views = _measure(description, path, _EVERYTHING, None).views
    with about(path):
        return without_excluded(views, description.exclude_samples)


def _measure(
    description: Description, path: Path, sampling: Sampling, pictures: Path | None
) -> Measurements:
    if description.files:
        return Measurements({ONLY_VIEW: _read_files(description.files, path.parent)})
    if description.cubes:
        from phytospec.datasets.cubes import load_cubes

        return load_cubes(description.cubes, path.parent, sampling, pictures)
    # Imported only now, since masks and the leaf model are slow to load.
    name = f"twins.{description.twin}" if description.twin else f"public.{description.public}"
    source = import_module(f"phytospec.datasets.{name.replace('-', '_')}")
    recipe = validated(source.Recipe, description.recipe, f"{path}: recipe")
    if description.public == "seeds":  # the one download whose cubes are masked
        return source.load(recipe, sampling, pictures)
    return source.load(recipe, sampling)


def _read_files(keys: FileKeys, folder: Path) -> Spectra:
    """Read the spectra. Replicates get unique ids, and the one that they shared as `group`."""
    options = keys.options(ReadOptions, folder.joinpath)
    spectra = read_spectra(folder / keys.path, **options | {"exclude_samples": keys.exclude_files})
    meta, ids = spectra.meta, spectra.meta["id"]
    if ids.is_unique:
        return spectra
    return replace(spectra, meta=number_replicates(meta).assign(group=meta.get("group", ids)))
