"""A queued experiment runs in a copy of the project, which lacks all that is untracked."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from phytospec.errors import InputError


def queued_from() -> Path | None:
    """The project that this one is DVC's copy of, if it is one."""
    workspace = Path(os.environ.get("DVC_ROOT", "")).resolve()
    return workspace if Path.cwd().is_relative_to(workspace / ".dvc") else None


def untracked(path: Path, tool: str) -> str:
    command = f"{tool} add {shlex.quote(path.as_posix())}"
    if tool == "dvc":
        command += f" && git add {shlex.quote(f'{path.as_posix()}.dvc')}"
    return (
        f"a queued run sees only tracked files, and {path.as_posix()} was not one; run "
        f"`{command}` and queue it again"
    )


def require_copied(files: Iterable[Path], workspace: Path, tool: str) -> None:
    """Raise InputError if the copy lacks one of the workspace's files, which `tool` can track."""
    for file in files:
        if file.is_relative_to(workspace) and not file.is_relative_to(Path.cwd()):
            path = file.relative_to(workspace)
            # Its whole folder, where that is missing too.
            missing = [one for one in (path, *path.parents) if not one.exists()]
            if missing:
                raise InputError(untracked(missing[-1], tool))
