"""Positions on a few pothos leaves (Li, Lü and Zhang, 2016)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, PositiveInt

from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.datasets.twins.draws import Trait, count_objects
from phytospec.datasets.twins.instruments import Spectrometer
from phytospec.datasets.twins.leaves import Species
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """The twin's dataset.yaml explains each value."""

    leaves: PositiveInt
    positions: PositiveInt
    chlorophyll: Trait
    chlorophyll_per_area: PositiveFloat
    species: Species
    spectrometer: Spectrometer


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Simulate one spectrum and one assay at each position."""
    rng = np.random.default_rng(sampling.seed)
    n_leaves, notes = count_objects(recipe.leaves, "leaves", sampling)
    species, grid = recipe.species, recipe.spectrometer.wavelengths
    leaves = species.draw(
        rng, recipe.chlorophyll.true_values(rng, n_leaves) * recipe.chlorophyll_per_area
    )
    # The assay is per fresh mass and light meets pigment per area, so a heavier leaf looks greener.
    mass = (leaves.water + leaves.dry_matter) / (species.water.mean + species.dry_matter.mean)
    leaves = replace(
        leaves, chlorophyll=leaves.chlorophyll * mass, carotenoids=leaves.carotenoids * mass
    )
    spots = leaves.at_spots(rng, recipe.positions, species.within_leaf)
    per_mass = spots.chlorophyll / np.repeat(mass, recipe.positions) / recipe.chlorophyll_per_area
    leaf, position = np.divmod(np.arange(len(per_mass)), recipe.positions)
    meta = pd.DataFrame(
        {
            "id": [f"leaf-{a + 1}-{b + 1}" for a, b in zip(leaf, position, strict=True)],
            "leaf": [f"leaf-{number + 1}" for number in leaf],
            "chlorophyll": recipe.chlorophyll.measured(rng, per_mass),
        }
    )
    values = recipe.spectrometer.measure(rng, spots.reflectance(grid))
    return Measurements({ONLY_VIEW: Spectra(values, grid, meta, notes=notes)})
