"""The AVIRIS Indian Pines scene (Baumgardner, Biehl and Landgrebe, 2015, doi:10.4231/R7RX991C)."""

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import ndimage

from phytospec.datasets.download import public_files
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import Measurements, split_at
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """The classes by their number in the map, the band centres, and where VNIR ends (nm)."""

    classes: dict[int, str] = Field(min_length=2)
    split: float = Field(gt=410, lt=2490)
    wavelengths: list[float] = Field(min_length=200, max_length=200)


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read pixels by field, the same ones in both views. A field is a connected part of a class."""
    files = public_files("indian-pines")
    cube, class_map = (np.load(files[f"Indian_pines_{part}.npy"]) for part in ("corrected", "gt"))
    rng = np.random.default_rng(sampling.seed)
    rows = []
    for number, cover in recipe.classes.items():
        fields, n_fields = ndimage.label(class_map == number)
        for field in range(1, n_fields + 1):
            pixels = np.argwhere(fields == field)
            chosen = np.sort(rng.permutation(len(pixels))[: sampling.tiles_per_object])
            rows += [(f"{y}:{x}", cover, f"{cover}-{field}", y, x) for y, x in pixels[chosen]]
    meta = pd.DataFrame(rows, columns=["id", "cover", "field", "line", "sample"])
    notes = [
        "This is airborne crop canopy: fields stand in for slices, single pixels for tiles.",
        "The published file is damaged: every byte 13 has become 10, so counts from 3,328 to "
        "3,583 read 768 too low, and a few others 3 too low.",
    ]
    if len(meta) < (available := np.isin(class_map, list(recipe.classes)).sum()):
        notes.append(
            f"Scaled down to at most {sampling.tiles_per_object} pixels a field: "
            f"{len(meta):,} of {available:,}."
        )
    # The centres step back where the detectors overlap.
    order = np.argsort(recipe.wavelengths)
    grid = np.array(recipe.wavelengths)[order]
    values = cube[meta["line"], meta["sample"]][:, order].astype(float)
    spectra = Spectra(values, grid, meta, quantity="counts", notes=tuple(notes))
    return split_at(spectra, recipe.split)
