"""The studies by name, and their settings from `params.yaml`."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError, suggestion

if TYPE_CHECKING:
    from phytospec.studies.core.case import Case, Outcome
    from phytospec.studies.core.study import Study
    from phytospec.validation.protocol import Fold

STUDIES = ("pothos", "imisomap", "ramie", "eggplant", "pueraria")

Model = TypeVar("Model", bound=BaseModel)
Methods = Callable[["Case", "Fold"], dict[str, "Outcome"]]


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a mapping as DVC does, by YAML 1.2."""
    try:
        content = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys with values")
    return content


def read_section(model: type[Model], name: str, params: Mapping[str, Any]) -> Model:
    """Check one section of `params.yaml`. The InputError names the key that is wrong."""
    sections = (*STUDIES, "compare")
    for key in params:
        if key not in sections and (near := suggestion(str(key), set(sections) - set(params))):
            raise InputError(f"params.yaml: unknown section {key!r}{near}")
    if name not in params:
        raise InputError(f"params.yaml: the section {name!r} is missing")
    try:
        return model.model_validate(params[name])
    except ValidationError as error:
        raise InputError(f"params.yaml: {_explain(error, model, name)}") from None


def _explain(error: ValidationError, model: Any, name: str) -> str:
    # A misspelt key is also a missing one, and the misspelling is the one to point at.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [name]
    for part in map(str, fault["loc"]):
        fields = getattr(model, "model_fields", None)
        if fields is None:
            break
        path.append(part)
        if part not in fields:
            return f"unknown key {'.'.join(path)}{suggestion(part, fields)}"
        model = fields[part].annotation
    key = ".".join(path)
    if fault["type"] == "missing":
        return f"the key {key} is missing"
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(fault["input"], dict):
        return f"{key}: {cause}"
    return f"{key} cannot be {fault['input']!r}: {cause}"


def load_study(name: str, params: Mapping[str, Any] | None = None) -> "Study":
    """A study with its settings from `params`, by default the project's own `params.yaml`."""
    if name not in STUDIES:
        raise InputError(f"there is no study {name!r}{suggestion(name, STUDIES)}")
    if params is None:
        params = read_yaml(BLUEPRINT / "params.yaml")
    kind = getattr(import_module(f"phytospec.studies.{name}"), name.capitalize())
    return read_section(kind, name, params)


def paper_methods(
    task: str, params: Mapping[str, Any] | None = None, autoencoder: bool = False
) -> dict[str, Methods]:
    """For each paper that suits the task, a function from a case and a fold to its outcomes.

    The sweep over PCA shares is left out, and so is the autoencoder unless it is asked for. A
    function raises InputError where the case cannot serve its methods.
    """
    studies = [load_study(name, params) for name in STUDIES if params is None or name in params]
    return {
        study.name: partial(_fit, study.for_comparison(autoencoder))
        for study in studies
        if study.task == task
    }


def _fit(study: "Study", case: "Case", fold: "Fold") -> dict[str, "Outcome"]:
    study.check(case)
    return study.fit_all(case, fold)
