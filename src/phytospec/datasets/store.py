"""A data set on disk: JSON and NumPy arrays, no pickle, the same bytes every time."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec.datasets.dataset import Dataset, Target
from phytospec.errors import InputError
from phytospec.output import replacing, write_text
from phytospec.spectra import Spectra

_INDEX = "dataset.json"


def save_dataset(dataset: Dataset, folder: Path) -> None:
    """Write `dataset` as the whole content of `folder`, which may hold only an earlier one."""
    if folder.exists() and not (folder / _INDEX).is_file() and any(folder.iterdir()):
        raise InputError(f"{folder}: holds other files, so a data set cannot be stored there")
    with replacing(folder) as made:
        made.mkdir()
        views = enumerate(dataset.views.items())
        index = vars(dataset) | {
            "targets": {name: vars(target) for name, target in dataset.targets.items()},
            "views": {
                name: _save_spectra(view, made / f"view-{n}.npy") for n, (name, view) in views
            },
        }
        if dataset.pixels is not None:
            index["pixels"] = _save_spectra(dataset.pixels, made / "pixels.npy")
        write_text(json.dumps(index, ensure_ascii=False) + "\n", made / _INDEX)


def read_dataset(folder: Path) -> Dataset:
    """Read what `save_dataset` wrote."""
    if not (folder / _INDEX).is_file():
        raise InputError(f"{folder}: holds no prepared data set")
    index = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
    index["notes"] = tuple(index["notes"])
    for name, keys in index["targets"].items():
        index["targets"][name] = Target(**keys | {"factors": tuple(keys["factors"])})
    index["views"] = {name: _read_spectra(view, folder) for name, view in index["views"].items()}
    index["pixels"] = index["pixels"] and _read_spectra(index["pixels"], folder)
    return Dataset(**index)


def _save_spectra(spectra: Spectra, path: Path) -> dict[str, Any]:
    np.save(path, np.ascontiguousarray(spectra.values), allow_pickle=False)
    meta = {str(name): _cells(column) for name, column in spectra.meta.items()}
    grid = spectra.wavelengths.tolist()
    return vars(spectra) | {"values": path.name, "wavelengths": grid, "meta": meta}


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_numeric_dtype(column):
        return (column.astype(float) if column.hasnans else column).tolist()
    return [None if pd.isna(cell) else str(cell) for cell in column]


def _read_spectra(entry: dict[str, Any], folder: Path) -> Spectra:
    values = np.load(folder / entry["values"], allow_pickle=False)
    grid, meta = np.array(entry["wavelengths"], dtype=float), pd.DataFrame(entry["meta"])
    restored = {"values": values, "wavelengths": grid, "meta": meta, "notes": tuple(entry["notes"])}
    return Spectra(**entry | restored)
