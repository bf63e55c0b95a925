"""What every source of spectra shares: its kind of settings and what it hands back."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from phytospec.spectra import Spectra

ONLY_VIEW = "spectra"


class Section(BaseModel):
    """A block of dataset.yaml, which refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Measurements(NamedTuple):
    """Spectra as a source gives them, before targets, groups and exclusions are applied."""

    views: dict[str, Spectra]
    pixels: Spectra | None = None
