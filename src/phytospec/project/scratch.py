"""A copy of a project to run in, so that the workspace stays as it is."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from phytospec.blueprint import BLUEPRINT
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import files_under
from phytospec.pipeline.workflow import Workflow, named_files
from phytospec.project.overrides import override_params
from phytospec.project.tools import git

_SINGLE_FILES = (layout.PIPELINE, layout.VERSION, ".dvcignore", ".gitignore", ".dvc/.gitignore")
_MADE = (layout.WORK, layout.REPORTS)


def copy_project(root: Path, scratch: Path, overrides: Mapping[str, Any]) -> None:
    """Give `scratch` the project's code, pipeline and data as they are now, and no results.

    What an earlier run made in `scratch` stays, so DVC reruns only what has changed since.
    """
    for name in (*_SINGLE_FILES, layout.PARAMS):
        if (root / name).exists():
            _place(root / name, scratch / name)
    override_params(scratch, overrides)
    workflow = Workflow(scratch)
    earlier = _inputs(workflow, scratch)
    wanted = _inputs(workflow, root)
    for path in earlier - wanted:
        (scratch / path).unlink()
    for path in wanted - {layout.PARAMS}:
        _place(root / path, scratch / path, is_data=path.is_relative_to(layout.SETS))
    # The project's own settings could name a shared cache, which holds earlier fits.
    _place(BLUEPRINT / ".dvc/config", scratch / ".dvc/config")
    git(scratch, "init", "--quiet")


def _inputs(workflow: Workflow, root: Path) -> set[Path]:
    """The files under `root` that the project's stages read, the user's own modules among them."""
    root = root.resolve()
    deps = (Path(dep) for stage in workflow.stages.values() for dep in stage.get("deps", []))
    paths = {Path("src"), Path("stages"), layout.SETS, *deps}
    read = (path for path in paths if not any(map(path.is_relative_to, _MADE)))
    files = [file for path in read for file in files_under(root / path)]
    for name in workflow.sections:
        files += named_files(workflow.settings(name), root).values()
    inside = (file.relative_to(root) for file in files if file.is_relative_to(root))
    return {path for path in inside if ".." not in path.parts}


def _place(source: Path, target: Path, is_data: bool = False) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    # Cubes are large, so data are copied only where the system allows neither kind of link.
    for link in (target.hardlink_to, target.symlink_to) if is_data else ():
        with suppress(OSError):
            return link(source.resolve())
    shutil.copy2(source, target)
    return None
