"""Make a git and DVC project from the pipeline files that the package carries."""

import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError
from phytospec.output import write_text
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import files_under
from phytospec.pipeline.version import version_record
from phytospec.project.overrides import editing, override_params, read_preset
from phytospec.project.tools import git
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import paper_names, require_paper

_COPIED: tuple[Path | str, ...] = (
    layout.PIPELINE,
    layout.PARAMS,
    layout.PRESETS,
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
)

_README = """\
# A phytospec project

| Command | Does |
|---|---|
| `dvc repro` | Runs the studies and writes `reports/index.html` |
| `make quick` | Runs a small version into `exports/quick/` |
| `make public` | Adds the results on public data |
| `make check` | Reruns everything in a copy and compares the results |

To use your own spectra, put them with a `dataset.yaml` in `data/sets/NAME/`, and add `NAME` to a
study's `datasets` in `params.yaml`. `phytospec inspect PATH` shows how a file is read.
"""


def create_project(folder: Path, studies: Collection[str] = (), preset: str | None = None) -> None:
    """Make a project with its first commit. Nothing in `folder` is overwritten.

    Parameters
    ----------
    studies : collection of str
        The studies to include; all five if empty.
    preset : str, optional
        A preset to write into the project's `params.yaml`.
    """
    for name in studies:
        require_paper(name)
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary)
        _draft(draft, set(paper_names()) - set(studies or paper_names()), preset)
        files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
        generated = [Path(".git"), Path("dvc.lock"), layout.REPORTS, layout.WORK, layout.MODELS]
        for path in (*files, *generated):
            if (folder / path).exists() or (folder / path).is_symlink():
                raise InputError(f"{folder / path} exists, and init overwrites nothing")
        for path in files:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(draft / path, folder / path)
    git(folder, "init", "--quiet")
    git(folder, "add", "--", *map(str, files))
    # Experiments need a first commit, also where git has not been told who the user is.
    known = git(folder, "config", "--default", "", "user.email").strip()
    author = [] if known else ["-c", "user.name=phytospec", "-c", "user.email=phytospec@localhost"]
    git(folder, *author, "commit", "--quiet", "--message", "Start a phytospec project")


def _draft(draft: Path, left_out: set[str], preset: str | None) -> None:
    scripts = (path.relative_to(BLUEPRINT) for path in files_under(BLUEPRINT / "stages"))
    scripts = (path for path in scripts if path.stem != "prior")  # it writes into the package
    for path in (*map(Path, _COPIED), *scripts):
        _copy(BLUEPRINT / path, draft / path)
    _copy(BLUEPRINT / "pipeline.mk", draft / "Makefile")
    write_text(_README, draft / "README.md")
    write_text(version_record(), draft / layout.VERSION)
    with editing(draft / layout.PIPELINE) as pipeline:
        _adapt(pipeline["stages"], left_out)
    with editing(draft / layout.PARAMS) as params:
        for name in left_out:
            del params[name]
    if preset:
        override_params(draft, read_preset(draft, preset))
    datasets = {dataset for _, dataset in layout.listed_results(draft)}
    for overrides in read_yaml(draft / layout.PRESETS).values():
        for key, value in overrides.items():
            if key.endswith(".datasets") and key.partition(".")[0] not in left_out:
                datasets.update(value)
    for dataset in datasets:
        description = layout.SETS / dataset / "dataset.yaml"
        _copy(BLUEPRINT / description, draft / description)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _adapt(stages: Any, left_out: set[str]) -> None:
    """Drop some studies, and let the rest depend on the installed package in place of `src/`."""
    del stages["leaf-prior"]
    for name in [name for name in stages if name.rpartition("-")[2] in left_out]:
        del stages[name]
    for stage in stages.values():
        definition = stage.get("do", stage)
        kept = [path for path in definition.get("deps", []) if not path.startswith("src/")]
        definition["deps"] = [str(layout.VERSION), *kept]
        if "params" in definition:
            keys = definition["params"]
            definition["params"] = [key for key in keys if key.partition(".")[0] not in left_out]
    version = {
        "cmd": "python -m stages.version",
        "always_changed": True,
        "outs": [{str(layout.VERSION): {"cache": False, "persist": True}}],
    }
    stages.insert(0, "version", version)
