"""Calls to git and DVC."""

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from phytospec.errors import InputError
from phytospec.pipeline import layout


def git(folder: Path, *arguments: str) -> str:
    """Run git in a folder and return what it printed."""
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise InputError(f"git {arguments[0]} failed in {folder}: {' '.join(done.stderr.split())}")
    return done.stdout


def dvc(folder: Path, *arguments: str, **variables: str) -> None:
    """Run DVC in a folder, with this environment's Python for the stages."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path, **variables}
    if mirror := environment.get("PHYTOSPEC_MIRROR"):
        environment["PHYTOSPEC_MIRROR"] = str(Path(mirror).absolute())
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", *arguments]
    if subprocess.run(command, cwd=folder, env=environment).returncode:
        raise InputError(f"dvc {arguments[0]} failed; the cause is above")


def require_project(root: Path, files: Iterable[Path] = (layout.PIPELINE, layout.PARAMS)) -> None:
    for file in files:
        if not (root / file).exists():
            raise InputError(
                f"there is no {file} in {root.absolute()}; run this in a project's root"
            )
