"""The files behind `dvc metrics`: one a case, with the same few flat keys."""

import json
from collections.abc import Mapping
from pathlib import Path

from phytospec.output import replacing, write_text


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
