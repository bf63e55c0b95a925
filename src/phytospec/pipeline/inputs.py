"""A stage's study and data, checked before any long work starts."""

from pathlib import Path

from phytospec.case import Case
from phytospec.datasets.cases import cases_of
from phytospec.datasets.dataset import Dataset
from phytospec.datasets.store import read_dataset
from phytospec.errors import InputError
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import files_under
from phytospec.pipeline.queued import queued_from, require_copied
from phytospec.pipeline.workflow import named_files
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import load_paper
from phytospec.studies.study import Paper, Study


def configured_study(name: str) -> Paper:
    study = load_paper(name, read_yaml(layout.PARAMS))
    require_modules(study)
    study.all_methods()
    return study


def require_modules(study: Study) -> None:
    """Raise InputError if a queued run lacks a module or file that the study's steps need."""
    if workspace := queued_from():
        files = named_files(study.model_dump(exclude={"datasets"}), workspace)
        require_copied(files.values(), workspace, "git")


def dataset_folder(dataset: str) -> Path:
    """A data set's folder. Raises InputError if an edit in it could go unseen by DVC."""
    folder = layout.SETS / dataset
    if workspace := queued_from():
        require_copied(files_under(workspace / folder), workspace, "dvc")
    for path in folder.rglob("*"):
        if path.is_symlink() and path.is_dir():
            raise InputError(
                f"{path.as_posix()}: DVC does not see changes behind a link to a folder; "
                "copy the folder, or link its files one by one"
            )
    return folder


def usable_cases(study: Paper, data: Dataset) -> list[Case]:
    """The data set's cases for a study. Raises InputError if there is none, or one is unfit."""
    targets = [name for name, target in data.targets.items() if target.task == study.task]
    cases = cases_of(data, targets, data.views)
    try:
        if not cases:
            needs, has = (
                ("numbers", "classes") if study.task == "regression" else ("classes", "numbers")
            )
            names = ", ".join(map(repr, data.targets))
            raise InputError(
                f"{study.name} is a {study.task} and needs {needs}, but {names} holds {has}"
            )
        for case in cases:
            study.folds(case)
    except InputError as error:
        raise InputError(f"{(layout.SETS / data.name).as_posix()}: {error}") from error
    return cases


def prepared(name: str, dataset: str) -> tuple[Paper, Dataset, list[Case]]:
    """The study, and the data that its prepare stage left."""
    study = configured_study(name)
    data = read_dataset(layout.work_folder(name, dataset) / "data")
    return study, data, usable_cases(study, data)
