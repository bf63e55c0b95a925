"""Slices of pueraria root of three ages, each imaged through two lenses and cut into tiles."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from phytospec.arrays import Floats
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import Measurements, stacked, tile_note
from phytospec.datasets.twins.draws import count_objects, factors
from phytospec.datasets.twins.instruments import Camera, Light, smooth_field
from phytospec.datasets.twins.roots import CONSTITUENTS, root_reflectance
from phytospec.imaging import automatic_mask, tile_means
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Composition(Block):
    """A number for each constituent, and for the strength of scattering."""

    water: NonNegativeFloat
    starch: NonNegativeFloat
    fibre: NonNegativeFloat
    protein: NonNegativeFloat
    isoflavones: NonNegativeFloat
    browning: NonNegativeFloat
    scattering: PositiveFloat

    @property
    def values(self) -> Floats:
        return np.array([getattr(self, name) for name in (*CONSTITUENTS, "scattering")])


class Age(Block):
    """The slices of one age. `tiles` gives their published total for each lens."""

    slices: PositiveInt
    tiles: dict[str, PositiveInt]
    composition: Composition


class Scene(Light):
    """How a slice lies under the camera."""

    tile_size: int = Field(ge=1, le=10)
    radius: float = Field(ge=0, le=0.3)


class Recipe(Block):
    """The twin's dataset.yaml explains each value."""

    ages: dict[str, Age] = Field(min_length=1)
    between_slices: Composition
    within_slice: Composition
    scattering_slope: float
    slope_sd: NonNegativeFloat
    scene: Scene
    lenses: dict[str, Camera] = Field(min_length=1)

    @model_validator(mode="after")
    def _counts_tiles_by_lens(self) -> Self:
        if any(age.tiles.keys() != self.lenses.keys() for age in self.ages.values()):
            raise ValueError("each age needs a number of tiles for each lens")
        return self


@dataclass(frozen=True)
class _Slice:
    composition: Floats
    slope: float
    size: float
    rings: float


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Simulate a raw cube for each slice and lens, and return the means of its tiles."""
    published = sum(age.slices for age in recipe.ages.values())
    n_slices, notes = count_objects(published, "slices", sampling)
    views: dict[str, list[Spectra]] = {lens: [] for lens in recipe.lenses}
    for age_number, (age_name, age) in enumerate(recipe.ages.items()):
        earlier = sum(other.slices for other in list(recipe.ages.values())[:age_number])
        count = round((earlier + age.slices) * n_slices / published)
        for number in range(count - round(earlier * n_slices / published)):
            # Each slice has its own seed, so a smaller twin is a part of the larger one.
            rng = np.random.default_rng([sampling.seed, age_number, number])
            name = f"{age_name}-{number + 1:03}".replace(" ", "-")
            root = _draw_slice(rng, age, recipe)
            own_rngs = rng.spawn(len(views))
            for (lens, camera), own_rng in zip(recipe.lenses.items(), own_rngs, strict=True):
                scene = _image(own_rng, root, age.tiles[lens] / age.slices, camera, recipe)
                cube = camera.record(own_rng, scene, name)
                size, most = recipe.scene.tile_size, sampling.tiles_per_object
                tiles = tile_means(cube, automatic_mask(cube), size, most, own_rng)
                meta = {"id": f"{name}:" + tiles.meta.id, "slice": name, "age": age_name}
                views[lens].append(replace(tiles, meta=pd.DataFrame(meta)))
    notes += tile_note(sampling)
    return Measurements({lens: stacked(parts).noting(*notes) for lens, parts in views.items()})


def _draw_slice(rng: Generator, age: Age, recipe: Recipe) -> _Slice:
    variation = np.concatenate([factors(rng, cv, 1) for cv in recipe.between_slices.values])
    return _Slice(
        composition=age.composition.values * variation,
        slope=rng.normal(recipe.scattering_slope, recipe.slope_sd),
        size=float(np.clip(rng.normal(1, recipe.scene.radius), 0.7, 1.3)),
        rings=rng.uniform(1.5, 3),
    )


def _image(rng: Generator, root: _Slice, tiles: float, camera: Camera, recipe: Recipe) -> Floats:
    scene = recipe.scene
    # A disc holds whole tiles only out to about 0.6 tiles from its rim.
    radius = root.size * scene.tile_size * (np.sqrt(tiles / np.pi) + 0.6)
    shape = (2 * int(radius) + 7,) * 2
    centre = (shape[0] - 1) / 2 + rng.uniform(-0.5, 0.5, (2, 1, 1))
    from_centre = np.hypot(*(np.indices(shape) - centre))
    patterns = np.stack([smooth_field(rng, shape, 4) for _ in root.composition], axis=-1)
    # Fibre lies in rings, with starch between them.
    rings = np.cos(2 * np.pi * root.rings * from_centre / radius)
    for constituent, sign in (("fibre", 1), ("starch", -1)):
        at = CONSTITUENTS.index(constituent)
        patterns[..., at] = patterns[..., at] / np.sqrt(2) + sign * rings
    local = root.composition * np.exp(recipe.within_slice.values * patterns)
    tissue = root_reflectance(local[..., :-1], local[..., -1], root.slope, camera.wavelengths)
    cover = np.clip(0.5 + radius - from_centre, 0, 1)
    return scene.on(rng, tissue, cover, patch=4)
