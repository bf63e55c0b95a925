"""Leaves of eight crops (Ely et al., 2019, doi:10.1093/jxb/erz061)."""

import numpy as np
import pandas as pd
from pydantic import Field

from phytospec.datasets.download import public_file
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """`bands` spreads that many bands evenly over the whole range."""

    bands: int | None = Field(None, ge=2, le=1901)


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read the reflectance and traits of 178 leaves."""
    table = pd.read_csv(public_file("ely-crops/ely_plsr_data.csv"))
    percent = table.filter(regex=r"^Wave_")
    values = percent.to_numpy() / 100
    grid = percent.columns.str.removeprefix("Wave_").to_numpy(float)
    notes = ["There are no plant ids."]
    if recipe.bands:
        coarse = np.linspace(grid[0], grid[-1], recipe.bands)
        notes.append(f"The {len(grid):,} bands are interpolated to {recipe.bands}.")
        values, grid = np.array([np.interp(coarse, grid, row) for row in values]), coarse
    meta = pd.DataFrame(
        {
            "id": [f"leaf-{row + 1:03}" for row in table.index],
            "species": table.Common_Name,
            "nitrogen": 1000 * table.N_g_m2 / table.LMA_g_m2,
            "water": table.H20_g_m2,
            "lma": table.LMA_g_m2,
        }
    )
    return Measurements({ONLY_VIEW: Spectra(values, grid, meta, notes=tuple(notes))})
