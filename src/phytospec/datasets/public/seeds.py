"""Close-range SWIR cubes of 56 single seeds from four lots, with their oil content."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from phytospec.datasets.cubes import load_cubes
from phytospec.datasets.description import CubeKeys
from phytospec.datasets.download import public_file
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import Measurements
from phytospec.schema import Block


class Recipe(Block):
    """A row is a seed's mean, which comes with some of its pixels, or a tile."""

    rows: Literal["means", "tiles"] = "means"
    tile_size: PositiveInt = 5


def load(recipe: Recipe, sampling: Sampling, pictures: Path | None = None) -> Measurements:
    """Read the cubes as a user's own are read. A cube is called `<lot>_<seed>`."""
    sheet = public_file("seeds/oil.xlsx")
    source = CubeKeys(labels=sheet.name, pattern="{lot}_*", **recipe.model_dump())
    measured = load_cubes(source, sheet.parent, sampling, pictures)
    views = {
        name: replace(view, meta=view.meta.rename(columns={"Oil_Content": "oil"}))
        for name, view in measured.views.items()
    }
    return measured._replace(views=views)
