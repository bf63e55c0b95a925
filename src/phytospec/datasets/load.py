"""From a folder with a dataset.yaml to a Dataset."""

from importlib import import_module
from pathlib import Path

from phytospec.datasets.assemble import assemble, without_excluded
from phytospec.datasets.cubes import load_cubes
from phytospec.datasets.dataset import Dataset
from phytospec.datasets.description import Description, read_description
from phytospec.datasets.files import load_files
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.errors import InputError
from phytospec.schema import validated
from phytospec.spectra import Spectra

_EVERYTHING = Sampling()


def load_dataset(
    folder_or_yaml: Path, sampling: Sampling = _EVERYTHING, pictures: Path | None = None
) -> Dataset:
    """Simulate, download or read the data set that a dataset.yaml describes.

    Parameters
    ----------
    folder_or_yaml : Path
        The description or its folder. The data set takes the folder's name.
    sampling : Sampling
    pictures : Path or None
        A folder in which to draw the mask of each of a user's cubes.
    """
    path = Path(folder_or_yaml)
    if path.is_dir():
        path = path / "dataset.yaml"
    description = read_description(path)
    measurements = _measure(description, path, sampling, pictures)
    try:
        return assemble(path.absolute().parent.name, description, measurements)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def load_views(path: Path) -> dict[str, Spectra]:
    """Read the spectra that a dataset.yaml describes, which need no targets or groups."""
    description = read_description(path)
    views = _measure(description, path, _EVERYTHING, None).views
    try:
        return without_excluded(views, description.exclude_samples)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _measure(
    description: Description, path: Path, sampling: Sampling, pictures: Path | None
) -> Measurements:
    if description.files:
        return Measurements({ONLY_VIEW: load_files(description.files, path.parent)})
    if description.cubes:
        return load_cubes(description.cubes, path.parent, sampling, pictures)
    # Imported by name, so that only a twin pays for loading the leaf model.
    name = f"twins.{description.twin}" if description.twin else f"public.{description.public}"
    source = import_module(f"phytospec.datasets.{name.replace('-', '_')}")
    return source.load(validated(source.Recipe, description.recipe, f"{path}: recipe"), sampling)
