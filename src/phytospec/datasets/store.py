"""A data set on disk: JSON and NumPy arrays, no pickle, the same bytes every time."""

import json
from dataclasses import asdict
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
        pixels = dataset.pixels
        index = {
            "name": dataset.name,
            "origin": dataset.origin,
            "description": dataset.description,
            "credit": dataset.credit,
            "notes": dataset.notes,
            "grouping": dataset.grouping,
            "left_out": dataset.left_out,
            "targets": {name: asdict(target) for name, target in dataset.targets.items()},
            "views": {
                name: _save_spectra(view, made / f"view-{number}.npy")
                for number, (name, view) in enumerate(dataset.views.items())
            },
            "pixels": None if pixels is None else _save_spectra(pixels, made / "pixels.npy"),
        }
        write_text(json.dumps(index, ensure_ascii=False) + "\n", made / _INDEX)


def read_dataset(folder: Path) -> Dataset:
    """Read what `save_dataset` wrote."""
    if not (folder / _INDEX).is_file():
        raise InputError(f"{folder}: holds no prepared data set")
    index = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
    return Dataset(
        name=index["name"],
        origin=index["origin"],
        targets={
            name: Target(target["task"], target["unit"], tuple(target.get("factors", ())))
            for name, target in index["targets"].items()
        },
        views={name: _read_spectra(view, folder) for name, view in index["views"].items()},
        pixels=None if index["pixels"] is None else _read_spectra(index["pixels"], folder),
        description=index["description"],
        credit=index["credit"],
        notes=tuple(index["notes"]),
        grouping=index.get("grouping", ""),
        left_out=index.get("left_out", {}),
    )


def _save_spectra(spectra: Spectra, path: Path) -> dict[str, Any]:
    np.save(path, np.ascontiguousarray(spectra.values), allow_pickle=False)
    return {
        "file": path.name,
        "quantity": spectra.quantity,
        "has_wavelengths": spectra.has_wavelengths,
        "notes": spectra.notes,
        "reading": spectra.reading,
        "wavelengths": spectra.wavelengths.tolist(),
        "meta": {str(name): _cells(column) for name, column in spectra.meta.items()},
    }


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_numeric_dtype(column):
        return (column.astype(float) if column.hasnans else column).tolist()
    return [None if pd.isna(cell) else str(cell) for cell in column]


def _read_spectra(entry: dict[str, Any], folder: Path) -> Spectra:
    return Spectra(
        np.load(folder / entry["file"], allow_pickle=False),
        np.array(entry["wavelengths"], dtype=float),
        pd.DataFrame(entry["meta"]),
        entry["quantity"],
        entry["has_wavelengths"],
        tuple(entry["notes"]),
        entry.get("reading", {}),
    )
