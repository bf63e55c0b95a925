"""The files behind `dvc metrics`: one a case, with the same few flat keys."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from phytospec.output import replacing, write_text


def file_names(labels: Sequence[str]) -> list[str]:
    """Distinct names that are safe in paths and links."""
    names = [re.sub(r"\W+", "-", label.lower()).strip("-")[:40] for label in labels]
    if len(set(names)) == len(names):
        return names
    return [f"{name}-{number}".lstrip("-") for number, name in enumerate(names, start=1)]


def write_metrics(metrics: Mapping[str, Mapping[str, str | float]], folder: Path) -> None:
    """Replace `folder` by one with a JSON file for each name."""
    with replacing(folder) as made:
        for name, figures in metrics.items():
            rounded = {
                key: value if isinstance(value, str) else float(f"{value:.5g}")
                for key, value in figures.items()
            }
            text = json.dumps(rounded, indent=2, ensure_ascii=False, allow_nan=False)
            write_text(text + "\n", made / f"{name}.json")
