"""Simulated leaves, as the files that a user would bring: a table, and a camera's cube."""

from pathlib import Path

import pandas as pd
from numpy.random import Generator

from benchmarks.loops import Array
from phytospec.datasets.twins.leaves import Tissue

TARGET = "chlorophyll"
FULL_SCALE = 10_000  # the count of a reflectance of 1


def _leaves(random: Generator, count: int, wavelengths: Array) -> tuple[Array, Array]:
    """PROSPECT-D reflectance, and the chlorophyll of each leaf."""
    chlorophyll = random.uniform(10, 70, count)
    tissue = Tissue(
        structure=random.uniform(1.2, 2.2, count),
        chlorophyll=chlorophyll,
        carotenoids=chlorophyll * random.uniform(0.15, 0.3, count),
        brown=random.exponential(0.05, count),
        water=random.uniform(0.006, 0.025, count),
        dry_matter=random.uniform(0.002, 0.012, count),
    )
    return tissue.reflectance(wavelengths), chlorophyll


def _measured(random: Generator, reflectance: Array) -> Array:
    gain, offset = random.normal((1, 0.02), (0.05, 0.005), (len(reflectance), 2)).T[..., None]
    return gain * reflectance + offset + random.normal(0, 0.001, reflectance.shape)


def write_table(path: Path, random: Generator, count: int, wavelengths: Array) -> None:
    """One row a leaf, with a lab value that is off by about 3%."""
    reflectance, chlorophyll = _leaves(random, count, wavelengths)
    table = pd.DataFrame(_measured(random, reflectance), columns=wavelengths)
    table.insert(0, TARGET, chlorophyll * random.normal(1, 0.03, count))
    table.rename(index="leaf{}".format).to_csv(path, index_label="id", float_format="%.5f")


def write_cube(
    header: Path, random: Generator, lines: int, samples: int, wavelengths: Array
) -> Array:
    """An ENVI cube in which every pixel is leaf. Returns the true chlorophyll of each."""
    reflectance, chlorophyll = _leaves(random, 2000, wavelengths)
    leaf_at = random.integers(len(chlorophyll), size=(lines, samples))
    with header.with_suffix(".raw").open("wb") as file:
        for line in leaf_at:
            counts = FULL_SCALE * _measured(random, reflectance[line])
            file.write(counts.clip(1).round().astype("<u2").T.tobytes())
    header.write_text(
        f"ENVI\nlines = {lines}\nsamples = {samples}\nbands = {len(wavelengths)}\n"
        f"data type = 12\ninterleave = bil\nreflectance scale factor = {FULL_SCALE}\n"
        f"wavelength = {{{', '.join(map(str, wavelengths))}}}\n"
    )
    return chlorophyll[leaf_at]
