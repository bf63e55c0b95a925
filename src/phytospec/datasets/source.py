"""What every source of spectra hands back, and the steps that they share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from phytospec.datasets.sampling import Sampling
from phytospec.spectra import Spectra

ONLY_VIEW = "spectra"


class Measurements(NamedTuple):
    """Spectra as a source gives them, before targets, groups and exclusions are applied."""

    views: dict[str, Spectra]
    pixels: Spectra | None = None


def stacked(parts: Sequence[Spectra]) -> Spectra:
    """Join the rows of spectra that share a grid, keeping each note once."""
    return replace(
        parts[0],
        values=np.concatenate([part.values for part in parts]),
        meta=pd.concat([part.meta for part in parts], ignore_index=True),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def split_at(spectra: Spectra, wavelength: float) -> Measurements:
    """Two views, as if through two lenses."""
    visible = spectra.wavelengths < wavelength
    return Measurements({"VNIR": spectra.take_bands(visible), "SWIR": spectra.take_bands(~visible)})


def tile_note(sampling: Sampling) -> tuple[str, ...]:
    """Say so if tiles are capped."""
    most = sampling.tiles_per_object
    return (f"Scaled down to at most {most} tiles an object, drawn at random.",) if most else ()
