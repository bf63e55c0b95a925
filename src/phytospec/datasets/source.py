"""What every source of spectra shares: its kind of settings and what it hands back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from phytospec.datasets.sampling import Sampling
from phytospec.spectra import Spectra

ONLY_VIEW = "spectra"


class Section(BaseModel):
    """A block of dataset.yaml, which refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Measurements(NamedTuple):
    """Spectra as a source gives them, before targets, groups and exclusions are applied.

    With `has_objects`, rows that share a value in the column `object` must share a group.
    """

    views: dict[str, Spectra]
    pixels: Spectra | None = None
    has_objects: bool = False


def stacked(parts: Sequence[Spectra]) -> Spectra:
    """Join the rows of spectra that share a grid, keeping each note once."""
    return replace(
        parts[0],
        values=np.concatenate([part.values for part in parts]),
        meta=pd.concat([part.meta for part in parts], ignore_index=True),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def tile_note(sampling: Sampling) -> tuple[str, ...]:
    """Say so if tiles are capped."""
    most = sampling.tiles_per_object
    return (f"Scaled down to at most {most} tiles an object, drawn at random.",) if most else ()
