"""Lemon myrtle leaves with and without myrtle rust (Heim et al., 2018, doi:10.1111/ppa.12830)."""

import pandas as pd
from pydantic import PositiveInt

from phytospec.datasets.download import public_file
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """`block_rows` consecutive rows of one class make a group."""

    block_rows: PositiveInt


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read the 464 spectra of the plantation, treated with fungicide or not."""
    table = pd.read_csv(public_file("myrtle-rust/data.wo.out.binned.cut.csv"))
    table = table[table.Type != "Healthy"]
    block = table.groupby("Type").cumcount() // recipe.block_rows + 1
    meta = pd.DataFrame(
        {
            "id": [f"row-{row + 1}" for row in table.index],
            "treatment": table.Type,
            "block": table.Type + block.map("-{:02}".format),
        }
    ).reset_index(drop=True)
    percent = table.drop(columns="Type")
    notes = (
        "The Healthy class comes from another site and is left out.",
        "There are no plant ids but neighbouring rows are related, so the groups are blocks of "
        f"{recipe.block_rows} consecutive rows.",
    )
    spectra = Spectra(percent.to_numpy() / 100, percent.columns.to_numpy(float), meta, notes=notes)
    return Measurements({ONLY_VIEW: spectra})
