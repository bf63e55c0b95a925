"""Leaf reflectance from PROSPECT-D (Feret et al., 2017)."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.random import Generator
from progeosail import run_prospect, spectral_lib
from pydantic import NonNegativeFloat

from phytospec.arrays import Floats
from phytospec.datasets.twins.draws import Varying, factors
from phytospec.schema import Block


@dataclass(frozen=True)
class Tissue:
    """PROSPECT's inputs, one value a spot: pigments in µg/cm², water and dry matter in g/cm²."""

    structure: Floats
    chlorophyll: Floats
    carotenoids: Floats
    brown: Floats
    water: Floats
    dry_matter: Floats

    def at_spots(self, rng: Generator, spots: int, cv: float) -> Self:
        """Give each leaf `spots` consecutive spots, at which every input varies by `cv`."""
        repeated = (np.repeat(getattr(self, field.name), spots) for field in fields(self))
        return type(self)(*(values * factors(rng, cv, len(values)) for values in repeated))

    def reflectance(self, wavelengths: Floats) -> Floats:
        """Return shape (n_spots, n_bands). Below the model's 400 nm the value there is held."""
        inputs = zip(
            np.maximum(self.structure, 1),
            self.chlorophyll,
            self.carotenoids,
            self.brown,
            self.water,
            self.dry_matter,
            strict=True,
        )
        return np.array([np.interp(wavelengths, *run_prospect(*spot)[:2]) for spot in inputs])


class Species(Block):
    """How the leaves of a species differ from each other, and within one leaf."""

    structure: Varying
    carotenoid_ratio: Varying
    brown: Varying
    water: Varying
    dry_matter: Varying
    within_leaf: NonNegativeFloat

    def draw(self, rng: Generator, chlorophyll: Floats) -> Tissue:
        """Draw the rest of each leaf, given its chlorophyll."""
        count = len(chlorophyll)
        return Tissue(
            structure=self.structure.draw(rng, count),
            chlorophyll=chlorophyll,
            carotenoids=chlorophyll * self.carotenoid_ratio.draw(rng, count),
            brown=self.brown.draw(rng, count),
            water=self.water.draw(rng, count),
            dry_matter=self.dry_matter.draw(rng, count),
        )


def chlorophyll_absorption(wavelengths: Floats) -> Floats:
    """PROSPECT-D's specific absorption of chlorophyll a + b in cm²/µg; zero outside its range."""
    absorption = spectral_lib.prospectd.kab
    return np.interp(wavelengths, 400 + np.arange(len(absorption)), absorption, 0, 0)
