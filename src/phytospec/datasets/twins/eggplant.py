"""Images of three eggplant leaves a sample, at four nitrogen doses (Wang et al., 2024)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from phytospec.arrays import Floats
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements, stacked
from phytospec.datasets.twins.draws import Varying, count_objects, factors
from phytospec.datasets.twins.instruments import Camera, Light, smooth_field
from phytospec.datasets.twins.leaves import Species, Tissue
from phytospec.imaging import automatic_mask, object_means, sample_pixels
from phytospec.schema import Block


class Scene(Light):
    """How the leaves lie under the camera. Lengths are in pixels."""

    leaf_length: int = Field(ge=10, le=100)


class Recipe(Block):
    """The twin's dataset.yaml explains each value."""

    samples: PositiveInt
    leaves: PositiveInt
    nitrogen_by_dose: dict[float, PositiveFloat] = Field(min_length=1)
    within_dose: NonNegativeFloat
    assay_error: NonNegativeFloat
    chlorophyll_per_nitrogen: Varying
    species: Species
    within_sample: NonNegativeFloat
    scene: Scene
    camera: Camera


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Simulate a raw cube for each sample; return the ROI means and some pixels of each."""
    rng = np.random.default_rng(sampling.seed)
    n_samples, notes = count_objects(recipe.samples, "samples", sampling)
    doses = np.resize(list(recipe.nitrogen_by_dose), n_samples)
    nitrogen = np.resize(list(recipe.nitrogen_by_dose.values()), n_samples)
    nitrogen *= factors(rng, recipe.within_dose, n_samples)
    # mg/g of nitrogen times g/cm² of dry matter, in µg/cm²; no visible band shows nitrogen itself.
    per_dry_matter = 1000 * nitrogen * recipe.chlorophyll_per_nitrogen.draw(rng, n_samples)
    unit = recipe.species.draw(rng, per_dry_matter)
    samples = replace(
        unit,
        chlorophyll=unit.chlorophyll * unit.dry_matter,
        carotenoids=unit.carotenoids * unit.dry_matter,
    )
    leaves = samples.at_spots(rng, recipe.leaves, recipe.within_sample)
    spots = _spot_spectra(rng, leaves, recipe).reshape(n_samples, recipe.leaves, 3, -1)
    assays = (nitrogen + rng.normal(0, recipe.assay_error, n_samples)).round(2)

    means, pixels = [], []
    for number, own_rng in enumerate(rng.spawn(n_samples)):
        name = f"sample-{number + 1:03}"
        scene = np.hstack([_leaf_image(own_rng, leaf, recipe.scene) for leaf in spots[number]])
        cube = recipe.camera.record(own_rng, scene, name)
        mask = automatic_mask(cube)
        row = {"id": name, "sample": name, "dose": doses[number], "nitrogen": assays[number]}
        means.append(replace(object_means(cube, mask), meta=pd.DataFrame([row])))
        drawn = sample_pixels(cube, mask, sampling.pixels_per_object, own_rng)
        pixels.append(replace(drawn, meta=drawn.meta[["id"]].assign(id=name)))
    return Measurements({ONLY_VIEW: stacked(means).noting(*notes)}, stacked(pixels))


def _spot_spectra(rng: Generator, leaves: Tissue, recipe: Recipe) -> Floats:
    """Return three spots' spectra for each leaf; its pixels are mixtures of them."""
    spots = leaves.at_spots(rng, 3, recipe.species.within_leaf)
    return spots.reflectance(recipe.camera.wavelengths)


def _leaf_image(rng: Generator, spots: Floats, scene: Scene) -> Floats:
    length = scene.leaf_length
    shape = (length + 4, round(0.65 * length) + 4)
    down, across = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
    half = 0.5 * length * rng.uniform(0.8, 1)
    cover = np.clip(0.5 + 0.65 * half * (1 - np.hypot(down / half, across / (0.65 * half))), 0, 1)
    shares = np.exp(np.stack([smooth_field(rng, shape, length / 4) for _ in spots], axis=-1))
    tissue = shares / shares.sum(axis=-1, keepdims=True) @ spots
    return scene.on(rng, tissue, cover, patch=5)
