"""The leaf prior that ships with phytospec: synthetic leaves of public campaigns."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats, Indices
from phytospec.errors import InputError, suggestion
from phytospec.filters import gaussian_means
from phytospec.io.wording import named
from phytospec.prediction.fingerprints import fingerprints_of
from phytospec.priors.freshness import LEAF_PRIOR, require_fresh_leaves
from phytospec.priors.library import Library
from phytospec.priors.metric import shared_bands
from phytospec.priors.prior import Prior
from phytospec.priors.traits import UNITS
from phytospec.quantity import Quantity

FILE = Path(__file__).with_name("leaves.npz")
SIMULATED = "PROSPECT-D"
# Reflectance is stored in whole steps of this, from 1; 0 is a band that was not measured.
STEP = 2e-5

_MOST_A_CAMPAIGN = 250
# Chlorophyll absorbs nothing beyond this.
_RED_EDGE_NM = 720
_MOST_JUDGED = 200
_PRINT_CENTRES, _PRINT_WIDTH_NM = np.arange(540.0, 761, 20), 12
# Leaves of different campaigns lie at least twice this far apart.
_SAME_PRINT = 2.5e-3


@dataclass(frozen=True, eq=False)
class Leaves:
    """The content of the prior's file.

    Attributes
    ----------
    spectra : (n_leaves, n_bands)
    traits : (n_leaves, 4)
        In the order of `UNITS`; NaN where a campaign did not measure one.
    campaigns : (n_leaves,)
        Positions in `names` and `credits`.
    prints, printed : (n_real, 8), (n_real,)
        Fingerprints by which the campaigns' real leaves are known again, and their campaigns.
    """

    wavelengths: Floats
    spectra: Floats
    traits: Floats
    campaigns: Indices
    names: NDArray[np.str_]
    credits: NDArray[np.str_]
    prints: Floats
    printed: Indices

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        steps = arrays.pop("spectra")
        return cls(spectra=np.where(steps > 0, steps * STEP, np.nan), **arrays)

    def write(self, path: Path) -> None:
        steps = np.nan_to_num(np.rint(self.spectra / STEP).clip(1, 2**16 - 1)).astype("<u2")
        with path.open("wb") as file:
            np.savez_compressed(file, **vars(self) | {"spectra": steps})

    def by_basis(self, trait: str) -> dict[str, Floats]:
        """A trait's values as in `UNITS`, then on any other basis on which labs report it."""
        lma, nitrogen, chlorophyll, water = self.traits.T
        return {
            "lma": {"per area": lma},
            "nitrogen": {"per dry mass": nitrogen, "per area": nitrogen * lma},
            "chlorophyll": {"per area": chlorophyll, "per dry mass": chlorophyll / lma},
            "water": {"per area": water, "per fresh mass": water / (water + lma)},
        }[trait]

    def library(self, values: Floats, without: tuple[str, ...] = ()) -> Library:
        """The leaves that have a value, of no campaign so many that it outweighs the others."""
        rows = np.concatenate(
            [
                np.flatnonzero(np.isfinite(values) & (self.campaigns == number))[:_MOST_A_CAMPAIGN]
                for number, name in enumerate(self.names)
                if name not in without
            ]
        )
        return Library(self.spectra[rows], self.wavelengths, values[rows], self.campaigns[rows])

    @property
    def whole(self) -> Library:
        """Every leaf, for its spectrum alone."""
        return Library(self.spectra, self.wavelengths, self.traits[:, 0], self.campaigns)

    def campaigns_among(self, spectra: Floats, wavelengths: Floats) -> tuple[str, ...]:
        """The campaigns to which some of these spectra belong."""
        if not shared_bands(wavelengths, _PRINT_CENTRES).all():
            return ()
        prints = prints_of(spectra[:: -(-len(spectra) // _MOST_JUDGED)], wavelengths)
        gaps = np.linalg.norm(prints[:, None] - self.prints, axis=2)
        matched = self.printed[gaps.argmin(axis=1)[gaps.min(axis=1) < _SAME_PRINT]]
        enough = np.bincount(matched, minlength=len(self.names)) >= max(2, len(prints) / 10)
        return tuple(self.names[enough].tolist())


def prints_of(spectra: Floats, wavelengths: Floats) -> Floats:
    """Fingerprints of the visible shape, which hardly change with the grid or the scale."""
    levels = spectra @ gaussian_means(wavelengths, _PRINT_CENTRES, _PRINT_WIDTH_NM)
    return fingerprints_of(levels / (np.linalg.norm(levels, axis=1, keepdims=True) + 1e-300))


@cache
def shipped() -> Leaves:
    return Leaves.read(FILE)


def shows(trait: str, wavelengths: Floats) -> bool:
    """Whether the bands can tell anything of a trait."""
    return trait != "chlorophyll" or wavelengths[0] < _RED_EDGE_NM


def leaf_prior(
    trait: str, spectra: Floats, wavelengths: Floats | None, quantity: Quantity = "unknown"
) -> Prior:
    """The prior for some leaves. It leaves out any campaign of its own that they come from."""
    if trait not in UNITS:
        hint = suggestion(trait, UNITS) or f"; it has {named(UNITS)}"
        raise InputError(f"{LEAF_PRIOR} has no trait {trait!r}{hint}")
    wavelengths = require_fresh_leaves(spectra, wavelengths, quantity, shipped().whole)
    if not shows(trait, wavelengths):
        raise InputError(f"{LEAF_PRIOR} for {trait} needs bands below {_RED_EDGE_NM} nm")
    return prior_without(trait, shipped().campaigns_among(spectra, wavelengths))


@lru_cache(maxsize=len(UNITS))
def prior_without(trait: str, campaigns: tuple[str, ...]) -> Prior:
    """The prior for a trait, from all campaigns but these."""
    lacking = f", without {named(campaigns)}, whose leaves these are" * bool(campaigns)
    name, leaves = f"{LEAF_PRIOR} for {trait}{lacking}", shipped()
    usual, *others = (
        Prior(name, leaves.library(values, campaigns), trait=trait, basis=basis)
        for basis, values in leaves.by_basis(trait).items()
    )
    if not len(usual.library.values):
        raise InputError(f"these are the very leaves that {LEAF_PRIOR} for {trait} was made from")
    return replace(usual, others=tuple(one for one in others if len(one.library.values)))
