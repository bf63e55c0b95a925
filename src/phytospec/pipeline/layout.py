"""Where a project keeps things, relative to its root. `dvc.yaml` names the same paths."""

from pathlib import Path

from phytospec.schema import read_yaml

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
PRESETS = Path("presets.yaml")
VERSION = Path("phytospec-version.txt")
SETS = Path("data/sets")
WORK = Path("data/work")
STEPS = WORK / "steps"
MODELS = Path("models")
REPORTS = Path("reports")
METRICS = REPORTS / "metrics"
METHOD_METRICS = REPORTS / "methods"
PLOTS = REPORTS / "plots"
PROVENANCE = "provenance.json"


def work_folder(name: str, dataset: str) -> Path:
    return WORK / name / dataset


def result_folder(name: str, dataset: str) -> Path:
    """The results of a study, or of `compare`, on a data set."""
    return REPORTS / ("compare" if name == "compare" else f"studies/{name}") / dataset


def tracked_folders(name: str, dataset: str) -> tuple[Path, Path, Path]:
    """What DVC shows of a result: its headlines, every method and verdict, and the plots' data."""
    return METRICS / name / dataset, METHOD_METRICS / name / dataset, PLOTS / name / dataset


def result_folders(name: str, dataset: str) -> tuple[Path, ...]:
    return result_folder(name, dataset), *tracked_folders(name, dataset)


def listed_results(root: Path) -> list[tuple[str, str]]:
    """The (study or `compare`, data set) of every result that `params.yaml` asks for."""
    return [
        (name, str(dataset))
        for name, section in read_yaml(root / PARAMS).items()
        if isinstance(section, dict)
        for dataset in section.get("datasets") or []
    ]


def stored_results(root: Path) -> list[tuple[str, str]]:
    """The (study or `compare`, data set) of every result in a project."""
    folders = [*(root / REPORTS).glob("studies/*/*/"), *(root / REPORTS).glob("compare/*/")]
    return sorted((path.parent.name, path.name) for path in folders if path.name[0] != ".")
