"""The ANGERS leaf optical properties database (Jacquemoud, Bidel, Francois and Pavan, 2003)."""

import numpy as np
import pandas as pd

from phytospec.datasets.download import public_file
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Recipe(Block):
    """There is nothing to choose."""


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read the reflectance and traits of 276 leaves, one file a leaf."""
    traits = pd.read_csv(public_file("angers/metadata.csvy"), comment="#")
    leaves = [
        pd.read_csv(public_file(f"angers/spectra/{leaf}.csvy"), comment="#", usecols=[0, 1])
        for leaf in traits.observation_id
    ]
    water, dry_matter = traits.leaf_water_thickness, traits.leaf_mass_per_area
    meta = pd.DataFrame(
        {
            "id": traits.observation_id,
            "species": traits.scientific_name,
            "chlorophyll": traits.leaf_chltot_per_area,
            "carotenoids": traits.leaf_cartot_per_area,
            "ewt": (1e4 * water).round(6),
            "lma": (1e4 * dry_matter).round(6),
            "water_content": 100 * water / (water + dry_matter),
        }
    )
    spectra = Spectra(
        np.array([leaf.iloc[:, 1] for leaf in leaves]), leaves[0].wavelengths.to_numpy(float), meta
    )
    note = "Without plant ids, each leaf is its own group. One species gave 181 of 276 leaves."
    return Measurements({ONLY_VIEW: spectra.noting(note)})
