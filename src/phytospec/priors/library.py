"""The samples that a prior knows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.prediction.carried import Link


class Grain(NamedTuple):
    """How closely a library is followed: the windows' spacing, and the process's settings."""

    step_nm: float
    squared_length: float
    noise: float


# Campaigns disagree in fine detail, which one lab and one instrument can still be trusted with.
ONE_CAMPAIGN, SEVERAL_CAMPAIGNS = Grain(10, 4.0, 0.05), Grain(20, 10.0, 0.2)


@dataclass(frozen=True, eq=False)
class Library:
    """Spectra with the values of one trait, from one campaign or several.

    Attributes
    ----------
    spectra : (n_samples, n_bands)
    wavelengths : (n_bands,)
    values : (n_samples,)
    campaigns : (n_samples,)
    """

    spectra: Floats
    wavelengths: Floats
    values: Floats
    campaigns: Indices

    @cached_property
    def link(self) -> Link:
        """Amounts go by their cube root, which evens out errors like a logarithm but takes 0."""
        root = 3 if self.values.min() >= 0 and self.values.any() else 1
        rooted = self.values ** (1 / root)
        return Link(root=root, mean=rooted.mean(), spread=rooted.std() or 1)

    @property
    def grain(self) -> Grain:
        return SEVERAL_CAMPAIGNS if np.ptp(self.campaigns) else ONE_CAMPAIGN

    @property
    def scores(self) -> Floats:
        return self.link.scores(self.values)

    def covering(self, wavelengths: Floats) -> Self:
        """Keep the bands that reach `wavelengths`, and the samples measured on them all."""
        first, last = np.searchsorted(self.wavelengths, wavelengths[[0, -1]])
        bands = slice(max(first - 1, 0), last + 1)
        rows = np.isfinite(self.spectra[:, bands]).all(axis=1)
        kept = self.values[rows], self.campaigns[rows]
        return type(self)(self.spectra[rows, bands], self.wavelengths[bands], *kept)
