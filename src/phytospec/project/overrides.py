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
    """Set dotted keys in `params.yaml`, passing over the studies that the project lacks."""
    with editing(root / layout.PARAMS) as params:
        for key, value in overrides.items():
            *sections, last = key.split(".")
            if key.partition(".")[0] not in params:
                continue
            parent = params
            for part in sections:
                parent = parent.get(part) if isinstance(parent, dict) else None
            if sections[1:] == ["pipelines"] and not parent:
                parent = params[sections[0]]["pipelines"] = {}
            if not isinstance(parent, dict) or not (last in parent or _is_optional(sections, last)):
                raise InputError(f"{layout.PRESETS}: {layout.PARAMS} has no key {key}")
            if isinstance(value, list):
                value = CommentedSeq(value)
                value.fa.set_flow_style()  # on one line, ahead of its comment
            parent[last] = value


def _is_optional(sections: list[str], key: str) -> bool:
    """Whether `params.yaml` may lack a key."""
    from phytospec.studies.compare.study import Compare
    from phytospec.studies.study import Study

    fields = (Compare if sections == ["compare"] else Study).model_fields
    return sections[1:] == ["pipelines"] or (len(sections) == 1 and key in fields)
