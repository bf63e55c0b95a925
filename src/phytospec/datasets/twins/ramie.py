"""A healthy leaf and one with brown spot from each ramie plant (Wang, Cui, Li and Cao)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveInt

from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.datasets.twins.draws import Varying, count_objects, factors
from phytospec.datasets.twins.instruments import Spectrometer
from phytospec.datasets.twins.leaves import Species
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Disease(Block):
    """What brown spot does to tissue at severity 1, and how severity varies."""

    chlorophyll_loss: float = Field(ge=0, lt=1)
    water_loss: float = Field(ge=0, lt=1)
    brown: NonNegativeFloat
    between_leaves: NonNegativeFloat
    between_points: NonNegativeFloat
    mislabelled: float = Field(ge=0, le=1)


class Recipe(Block):
    """The twin's dataset.yaml explains each value."""

    plants: PositiveInt
    points: PositiveInt
    chlorophyll: Varying
    species: Species
    within_plant: NonNegativeFloat
    disease: Disease
    spectrometer: Spectrometer


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Simulate each leaf as the mean of several readings."""
    rng = np.random.default_rng(sampling.seed)
    n_plants, notes = count_objects(recipe.plants, "plants", sampling)
    disease, grid = recipe.disease, recipe.spectrometer.wavelengths
    plants = recipe.species.draw(rng, recipe.chlorophyll.draw(rng, n_plants))
    leaves = plants.at_spots(rng, 2, recipe.within_plant)
    spots = leaves.at_spots(rng, recipe.points, recipe.species.within_leaf)

    labelled = np.tile([False, True], n_plants)
    infected = labelled ^ (rng.random(len(labelled)) < disease.mislabelled)
    severity = np.repeat(
        infected * factors(rng, disease.between_leaves, 2 * n_plants), recipe.points
    )
    severity *= factors(rng, disease.between_points, len(severity))
    spots = replace(
        spots,
        chlorophyll=spots.chlorophyll * (1 - disease.chlorophyll_loss) ** severity,
        water=spots.water * (1 - disease.water_loss) ** severity,
        brown=spots.brown + disease.brown * severity,
    )
    readings = recipe.spectrometer.measure(rng, spots.reflectance(grid))
    values = readings.reshape(2 * n_plants, recipe.points, -1).mean(axis=1)

    meta = pd.DataFrame(
        {
            "plant": np.repeat([f"plant-{number + 1:03}" for number in range(n_plants)], 2),
            "health": np.where(labelled, "diseased", "healthy"),
        }
    )
    meta.insert(0, "id", meta.plant + "-" + meta.health)
    return Measurements({ONLY_VIEW: Spectra(values, grid, meta, notes=notes)})
