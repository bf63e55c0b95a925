"""A copy of a project to run in, so that the workspace stays as it is."""

import shutil
from pathlib import Path

from phytospec.blueprint import BLUEPRINT
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import files_under
from phytospec.project.tools import git

_CODE = ("src", "stages")


def copy_project(root: Path, scratch: Path) -> None:
    """Give `scratch` the project's code, pipeline and data as they are now, and no results.

    What an earlier run left in `scratch` stays, so DVC reruns only what has changed since.
    """
    for folder in (*_CODE, layout.SETS):
        wanted = {file.relative_to(root) for file in files_under(root / folder)}
        for file in files_under(scratch / folder):
            if file.relative_to(scratch) not in wanted:
                file.unlink()
        for path in wanted:
            _place(root / path, scratch / path, link=folder == layout.SETS)
    single_files = (layout.PIPELINE, layout.PARAMS, layout.VERSION, ".dvcignore", ".gitignore")
    for name in (*single_files, ".dvc/.gitignore"):
        if (root / name).exists():
            _place(root / name, scratch / name)
    # The project's own settings could name a shared cache, which holds earlier fits.
    _place(BLUEPRINT / ".dvc/config", scratch / ".dvc/config")
    git(scratch, "init", "--quiet")


def _place(source: Path, target: Path, link: bool = False) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    if link:
        target.symlink_to(source.resolve())  # cubes are too large to copy
    else:
        shutil.copy2(source, target)
