"""Fingerprints of the code, parameters and data that made a result.

DVC only watches the data sets that are on a study's list. Fingerprints show when the results of
the others, such as the public ones, are stale.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phytospec.output import write_text
from phytospec.parallel import checkpoints
from phytospec.pipeline import layout
from phytospec.pipeline.workflow import Workflow


def files_under(path: Path) -> list[Path]:
    """A file, or a folder's files in a fixed order, without caches and DVC's own pointers."""
    if not path.is_dir():
        return [path] if path.exists() else []
    return sorted(
        (
            file
            for file in path.rglob("*")
            if file.is_file()
            and file.suffix != ".dvc"
            and not any(
                part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts
            )
        ),
        key=Path.as_posix,
    )


def digest_files(path: Path) -> str:
    """A hash of the names and contents of the files under a path."""
    digest = hashlib.sha256()
    for file in files_under(path):
        with file.open("rb") as stream:
            digest.update(file.relative_to(path).as_posix().encode())
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


class Fingerprints:
    """Fingerprints of a project's stages as they stand, from the deps in its `dvc.yaml`."""

    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        self.workflow = Workflow(root)
        self.workflow.require_watched()
        self.chain = self.workflow.chain
        self._digests: dict[Path, str] = {}

    def of_stage(self, stage: str, dataset: str = "") -> str:
        definition = self.workflow.stages[stage]
        paths = [Path(path.replace("${item}", dataset)) for path in definition["deps"]]
        inputs = {
            "command": definition["cmd"],
            "params": {key: self._param(key) for key in definition.get("params", [])},
            "files": {
                path.as_posix(): self._digest(path)
                for path in paths
                if path.parent == layout.STEPS
                or not (path.is_relative_to(layout.WORK) or path.is_relative_to(layout.REPORTS))
            },
        }
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]

    def changed_stages(self, name: str, dataset: str = "") -> list[str]:
        """The stages that have changed since a result, or the summary, was made."""
        folder = layout.REPORTS if name == "summary" else layout.result_folder(name, dataset)
        path = self.root / folder / layout.PROVENANCE
        stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        current = {stage: self.of_stage(stage, dataset) for stage in self.chain(name)}
        return [stage for stage in current | stored if current.get(stage) != stored.get(stage)]

    def write(self, name: str, dataset: str, folder: Path) -> None:
        """Record in a result what its last stage and, by their stamps, the earlier ones ran on."""
        record = {
            stage: self.of_stage(stage, dataset)
            if stage == name
            else (self.root / _stamp(stage, dataset)).read_text(encoding="utf-8")
            for stage in self.chain(name)
        }
        write_text(json.dumps(record, indent=2) + "\n", folder / layout.PROVENANCE)

    def _param(self, key: str) -> Any:
        value: Any = self.workflow.params
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def _digest(self, path: Path) -> str:
        if path not in self._digests:
            # A record is made afresh, since the stored one is only as new as the last run.
            is_record = path.parent == layout.STEPS
            self._digests[path] = (
                self.workflow.record(path.stem) if is_record else digest_files(self.root / path)
            )
        return self._digests[path]


def _stamp(stage: str, dataset: str) -> Path:
    verb, _, name = stage.rpartition("-")
    return layout.work_folder(name, dataset) / f"{verb or name}.stamp"


@contextmanager
def resumable(stage: str, dataset: str) -> Iterator[None]:
    """Keep a stage's finished fits until it succeeds, then stamp it with its fingerprint.

    The stamp is an output of its own, so a change that leaves the stage's other outputs as they
    were reruns only the report.
    """
    fingerprint = Fingerprints().of_stage(stage, dataset)
    stamp = _stamp(stage, dataset)
    with checkpoints(stamp.with_suffix(".checkpoints"), fingerprint):
        yield
    write_text(fingerprint, stamp)
