"""Edit YAML files, keeping their comments."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedSeq

from phytospec.errors import InputError, suggestion
from phytospec.output import write_text
from phytospec.pipeline import layout
from phytospec.schema import read_yaml


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Yield a YAML file's content, and write it back afterwards."""
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    content = yaml.load(path)
    yield content
    text = StringIO()
    yaml.dump(content, text)
    write_text(text.getvalue(), path)


def read_preset(root: Path, name: str) -> dict[str, Any]:
    presets = read_yaml(root / layout.PRESETS)
    if name not in presets:
        raise InputError(f"{layout.PRESETS} has no preset {name!r}{suggestion(name, presets)}")
    return presets[name]


def override_params(root: Path, overrides: Mapping[str, Any]) -> None:
    """Set dotted keys in `params.yaml`, passing over the studies that the project lacks.

    A key that the file lacks is added, as it may be optional. The stages refuse an unknown one.
    """
    with editing(root / layout.PARAMS) as params:
        for key, value in overrides.items():
            *sections, last = key.split(".")
            if key.partition(".")[0] not in params:
                continue
            parent = params
            for part in sections:
                if parent.get(part) is None:
                    parent[part] = {}
                if not isinstance(parent := parent[part], dict):
                    raise InputError(f"{layout.PRESETS}: {key} cannot be set, as {part} is a value")
            if isinstance(value, list):
                value = CommentedSeq(value)
                value.fa.set_flow_style()  # on one line, ahead of its comment
            parent[last] = value
