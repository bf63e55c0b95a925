"""The papers' studies by name, with their settings from `params.yaml`."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError, suggestion
from phytospec.schema import Block, read_yaml, validated

if TYPE_CHECKING:
    from phytospec.studies.study import Paper


@cache
def packaged_params() -> dict[str, Any]:
    return read_yaml(BLUEPRINT / "params.yaml")


def paper_names() -> list[str]:
    """The folders that have a paper's exhibits, in the order of `params.yaml`."""
    found = sorted(path.parent.name for path in Path(__file__).parent.glob("*/exhibits.py"))
    return list(dict.fromkeys([*(name for name in packaged_params() if name in found), *found]))


def require_paper(name: str) -> None:
    if name not in (names := paper_names()):
        hint = suggestion(name, names) or f"; there are {', '.join(names)}"
        raise InputError(f"there is no study {name!r}{hint}")


def read_section[Checked: Block](
    model: type[Checked], name: str, params: Mapping[str, Any]
) -> Checked:
    """Check one section of `params.yaml`. The InputError names the key that is wrong."""
    sections = {*paper_names(), "compare"}
    for key in params:
        if key not in sections and (near := suggestion(str(key), sections - set(params))):
            raise InputError(f"params.yaml: unknown section {key!r}{near}")
    if name not in params:
        raise InputError(f"params.yaml: the section {name!r} is missing")
    return validated(model, params[name], "params.yaml", within=name)


def load_paper(name: str, params: Mapping[str, Any] | None = None) -> Paper:
    """A paper's study with its settings from `params`, by default the packaged ones."""
    require_paper(name)
    kind = getattr(import_module(f"phytospec.studies.{name}.study"), name.capitalize())
    return read_section(kind, name, packaged_params() if params is None else params)
