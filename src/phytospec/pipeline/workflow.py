"""A project's stages, with the inputs that dvc.yaml cannot list: optional keys and their files."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from phytospec.errors import InputError
from phytospec.pipeline import layout
from phytospec.pipeline.sources import source_files
from phytospec.schema import read_yaml

_PREPROCESSING = ".preprocessing"


class Workflow:
    """The content of `dvc.yaml` and `params.yaml`."""

    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        stages = read_yaml(root / layout.PIPELINE)["stages"]
        self.stages = {name: stage.get("do", stage) for name, stage in stages.items()}
        self.params = read_yaml(root / layout.PARAMS)
        self.sections = {
            name: section
            for name, section in self.params.items()
            if name in self.stages and isinstance(section, dict)
        }

    def chain(self, name: str) -> list[str]:
        """The stages of a study: the one named after it, and those named `<verb>-<study>`."""
        return [stage for stage in self.stages if stage.rpartition("-")[2] == name]

    def settings(self, name: str) -> dict[str, Any]:
        """The keys of a section that are set, and that none of its stages has under `params`."""
        listed = self._listed(name, "params")
        return {
            key: value
            for key, value in self.sections.get(name, {}).items()
            if key != "datasets" and value not in (None, {}) and f"{name}.{key}" not in listed
        }

    def record_names(self) -> list[str]:
        """A record for each section, and one of its preprocessing alone for the slow steps."""
        return [f"{name}{part}" for name in self.sections for part in ("", _PREPROCESSING)]

    def record(self, record_name: str) -> str:
        """Text that changes with the settings, and with every file that they lead to."""
        name = record_name.removesuffix(_PREPROCESSING)
        settings = self.settings(name)
        if name != record_name:
            settings = {key: settings[key] for key in settings.keys() & {"preprocessing"}}
        elif name == "compare":
            # It runs the methods of every study, also of one that was added later.
            listed = self._listed(name, "params")
            for other, section in self.sections.items():
                if "methods" in section and f"{other}.methods" not in listed:
                    settings[f"{other}.methods"] = section["methods"]
        digests = {
            label: hashlib.sha256(file.read_bytes()).hexdigest()
            for label, file in named_files(settings, self.root).items()
        }
        return json.dumps({"settings": settings, "files": digests}, indent=2, default=str) + "\n"

    def require_watched(self) -> None:
        """Raise InputError for a key that could change without DVC's rerunning anything."""
        for name in self.sections:
            record = (layout.STEPS / f"{name}.json").as_posix()
            if record not in self._listed(name, "deps") and (keys := self.settings(name)):
                raise InputError(
                    f"{layout.PARAMS}: no stage of {layout.PIPELINE} watches {name}."
                    f"{next(iter(keys))}; unless it is misspelt, make a project elsewhere with "
                    f"phytospec init and the same --studies, and copy its {layout.PIPELINE} and "
                    "stages/ here"
                )

    def _listed(self, name: str, field: str) -> list[Any]:
        return [entry for stage in self.chain(name) for entry in self.stages[stage].get(field, [])]


def named_files(settings: Mapping[str, Any], root: Path) -> dict[str, Path]:
    """The source of the steps among some settings, and any file whose path is a value."""
    words = sorted(set(_words(list(settings.values()))))
    steps = set(_words([settings.get("preprocessing"), settings.get("pipelines")]))
    modules = [word for word in steps if "." in word]
    if steps and (root / "src/phytospec").is_dir():
        from phytospec.evaluation.names import own_estimators

        modules += [kind.__module__ for name, kind in own_estimators().items() if name in steps]
    # Unlike Path.is_file, this takes any text.
    words += [f"{word}/model" for word in _words(settings.get("prior"))]  # a folder of compare
    files = {word: root / word for word in words if os.path.isfile(root / word)}  # noqa: PTH113
    return source_files(modules, root) | files


def _words(written: Any) -> Iterator[str]:
    if isinstance(written, str):
        yield written
    elif isinstance(written, dict):
        yield from _words([*written, *written.values()])
    elif isinstance(written, list):
        for item in written:
            yield from _words(item)
