"""Two sets of pothos leaves, one for chlorophyll and one for water (Li and Jia, 2013)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from phytospec.arrays import Floats
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.datasets.twins.draws import Trait, Varying, count_objects, factors
from phytospec.datasets.twins.instruments import Spectrometer
from phytospec.datasets.twins.leaves import Species
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """The twin's dataset.yaml explains each value."""

    chlorophyll_leaves: PositiveInt
    chlorophyll: Trait
    spad_scatter: NonNegativeFloat
    water_leaves: PositiveInt
    water: Trait
    water_leaves_spad: Varying
    species: Species
    spectrometer: Spectrometer


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Simulate one spectrum a leaf. A leaf has a value for its own experiment's target only."""
    rng = np.random.default_rng(sampling.seed)
    n_green, green_notes = count_objects(recipe.chlorophyll_leaves, "chlorophyll leaves", sampling)
    n_wet, wet_notes = count_objects(recipe.water_leaves, "water leaves", sampling)
    spad = recipe.chlorophyll.true_values(rng, n_green)
    water_percent = recipe.water.true_values(rng, n_wet)

    pigment = _chlorophyll_per_area(np.r_[spad, recipe.water_leaves_spad.draw(rng, n_wet)])
    leaves = recipe.species.draw(rng, pigment * factors(rng, recipe.spad_scatter, len(pigment)))
    # A leaf's water content is weighed whole; the probe then sees one spot of it.
    stressed = leaves.dry_matter[n_green:] * water_percent / (100 - water_percent)
    leaves = replace(leaves, water=np.r_[leaves.water[:n_green], stressed])
    spots = leaves.at_spots(rng, 1, recipe.species.within_leaf)
    spots = replace(spots, chlorophyll=leaves.chlorophyll)  # the meter reads the probe's own spot

    green = pd.DataFrame({"chlorophyll": recipe.chlorophyll.measured(rng, spad)})
    wet = pd.DataFrame({"water": recipe.water.measured(rng, water_percent)})
    thirds = water_percent.argsort().argsort() * 3 // n_wet
    wet["regime"] = np.array(["dry", "medium", "wet"])[thirds]
    meta = pd.concat([green, wet], ignore_index=True)
    meta.insert(0, "id", [f"leaf-{row + 1:03}" for row in meta.index])
    grid = recipe.spectrometer.wavelengths
    values = recipe.spectrometer.measure(rng, spots.reflectance(grid))
    return Measurements({ONLY_VIEW: Spectra(values, grid, meta, notes=green_notes + wet_notes)})


def _chlorophyll_per_area(spad: Floats) -> Floats:
    """Convert to µg/cm² along a convex curve, as SPAD meters saturate."""
    return 99 * spad / (144 - spad)
