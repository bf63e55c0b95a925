import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.pipeline.layout import listed_results
from phytospec.project.overrides import override_params, read_preset
from phytospec.project.scratch import copy_project


@pytest.fixture(scope="session")
def run():
    """Run a command in a folder as a user with the environment active would."""

    def run(folder, *command, succeeds=True, **variables):
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PHYTOSPEC_WORKERS": "1",
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
            **variables,
        }
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, run):
    """A copy of this repository with a small ramie study as its one result, committed."""
    root = tmp_path_factory.mktemp("project")
    copy_project(BLUEPRINT, root, read_preset(BLUEPRINT, "quick"))
    shutil.rmtree(root / "data/sets")  # links into the real repository
    shutil.copytree(BLUEPRINT / "data/sets", root / "data/sets")
    others = {f"{name}.datasets": [] for name, _ in listed_results(root) if name != "ramie"}
    override_params(root, others | {"ramie.datasets": ["ramie-twin"]})
    run(root, "dvc", "repro")
    run(root, "git", "add", "--all")
    run(root, "git", "commit", "--message", "Results")
    return root


@pytest.fixture
def project(finished_project, tmp_path):
    return Path(shutil.copytree(finished_project, tmp_path / "project", symlinks=True))


@pytest.fixture(scope="session")
def edit():
    def edit(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    return edit
