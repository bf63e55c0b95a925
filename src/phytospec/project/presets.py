"""Run the pipeline with a named set of overrides."""

import shutil
from pathlib import Path

from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.project.overrides import read_preset
from phytospec.project.running import reproduce
from phytospec.project.scratch import copy_project
from phytospec.project.tools import dvc, require_project

_SCRATCH = Path(".presets")
_EXPORTS = Path("exports")


def run_preset(root: Path, name: str) -> Path:
    """Run a preset in a copy of the project, and return the folder that has its report.

    A preset that only lists other data sets gives results under the project's own parameters, so
    they go to `reports/`. Any other preset's go to `exports/<name>/`.
    """
    require_project(root, (layout.PIPELINE, layout.PARAMS, layout.PRESETS))
    overrides = read_preset(root, name)
    scratch = root / _SCRATCH / name
    copy_project(root, scratch, overrides)
    listed = layout.listed_results(scratch)
    for result in set(layout.stored_results(scratch)) - set(listed):
        for folder in layout.result_folders(*result):
            shutil.rmtree(scratch / folder, ignore_errors=True)
    reproduce(scratch)
    if not all(key.endswith(".datasets") for key in overrides):
        _replace(scratch / layout.REPORTS, root / _EXPORTS / name)
        return root / _EXPORTS / name
    for result in listed:
        for folder in layout.result_folders(*result):
            _replace(scratch / folder, root / folder)
        if result[0] == "compare":
            _replace(scratch / layout.MODELS / result[1], root / layout.MODELS / result[1])
    if (root / layout.VERSION).exists():
        shutil.copy(scratch / layout.VERSION, root / layout.VERSION)
    dvc(root, "repro", "--single-item", "summary")
    return root / layout.REPORTS


def _replace(source: Path, target: Path) -> None:
    with replacing(target) as made:
        shutil.copytree(source, made)
