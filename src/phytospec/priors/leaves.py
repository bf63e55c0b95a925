"""The leaf prior that ships with phytospec: synthetic leaves of public campaigns."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats
from phytospec.errors import InputError, suggestion
from phytospec.io.wording import named
from phytospec.prediction.fingerprints import fingerprints_of
from phytospec.priors.library import Library
from phytospec.priors.metric import filters_on, shapes_for, shared_bands
from phytospec.priors.prior import Prior, scale_of
from phytospec.priors.traits import UNITS
from phytospec.quantity import Quantity
from phytospec.validation.splits import Rows

FILE = Path(__file__).with_name("leaves.npz")
SIMULATED = "PROSPECT-D"
# Reflectance is stored in whole steps of this, from 1; 0 is a band that was not measured.
STEP = 2e-5

_NAME = "the leaf prior"
_MOST_A_CAMPAIGN = 250
_NARROWEST_NM = 200
# Chlorophyll absorbs nothing beyond this.
_RED_EDGE_NM = 720
# A spectrum's relative distance from the nearest leaf, past which it is taken for no fresh leaf.
_FARTHEST = 0.1
_GAINS = (0.5, 2.0)
_MOST_JUDGED = 200
_PRINT_CENTRES, _PRINT_WIDTH_NM = np.arange(540.0, 761, 20), 12
_SAME_PRINT = 1e-3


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
    campaigns: Rows
    names: NDArray[np.str_]
    credits: NDArray[np.str_]
    prints: Floats
    printed: Rows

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

    def library(self, trait: str, without: tuple[str, ...] = ()) -> Library:
        """The leaves that have a trait, of no campaign so many that it outweighs the others."""
        values = self.traits[:, list(UNITS).index(trait)]
        rows = np.concatenate(
            [
                np.flatnonzero(np.isfinite(values) & (self.campaigns == number))[:_MOST_A_CAMPAIGN]
                for number, name in enumerate(self.names)
                if name not in without
            ]
        )
        return Library(self.spectra[rows], self.wavelengths, values[rows], self.campaigns[rows])

    def strangeness(self, spectra: Floats, wavelengths: Floats) -> Floats:
        """Each spectrum's distance from the nearest leaf, under a usual gain; over 1 is too far."""
        every = Library(self.spectra, self.wavelengths, self.traits[:, 0], self.campaigns)
        spectra = spectra / scale_of(spectra, wavelengths, every, _NAME)
        leaves = every.covering(wavelengths)
        shapes = shapes_for(leaves.spectra, leaves.wavelengths, wavelengths)
        levels = slice(len(shapes.centres))
        own = spectra @ shapes.filters[:, levels]
        known = leaves.spectra @ filters_on(shapes, leaves.wavelengths)[:, levels]
        products, sizes, own_sizes = own @ known.T, (known**2).sum(axis=1), (own**2).sum(axis=1)
        gains = (products / sizes).clip(*_GAINS)
        squares = (own_sizes[:, None] - gains * (2 * products - gains * sizes)).min(axis=1)
        return np.sqrt(squares.clip(0) / (own_sizes + 1e-30)) / _FARTHEST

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
    weights = np.exp(-(((wavelengths[:, None] - _PRINT_CENTRES) / _PRINT_WIDTH_NM) ** 2) / 2)
    levels = spectra @ (weights / (weights.sum(axis=0) + 1e-300))
    return fingerprints_of(levels / (np.linalg.norm(levels, axis=1, keepdims=True) + 1e-300))


@cache
def shipped() -> Leaves:
    return Leaves.read(FILE)


def require_fresh_leaves(spectra: Floats, wavelengths: Floats | None, quantity: Quantity) -> Floats:
    """Return the wavelengths, or raise InputError unless most spectra are those of fresh leaves."""
    if quantity not in ("reflectance", "unknown"):
        raise InputError(
            f"{_NAME} is for the reflectance of fresh leaves, but these values were read as "
            f"{quantity}; if that is wrong, say what they are with --quantity and --scale"
        )
    if wavelengths is None:
        raise InputError(f"{_NAME} needs the bands' wavelengths, in nm")
    leaves = shipped()
    shared = wavelengths[shared_bands(leaves.wavelengths, wavelengths)]
    if not len(shared) or np.ptp(shared) < _NARROWEST_NM:
        raise InputError(
            f"{_NAME} needs {_NARROWEST_NM} nm or more between {leaves.wavelengths[0]:g} and "
            f"{leaves.wavelengths[-1]:g} nm, and the spectra run from {wavelengths[0]:g} to "
            f"{wavelengths[-1]:g} nm"
        )
    typical = np.median(
        leaves.strangeness(spectra[:: -(-len(spectra) // _MOST_JUDGED)], wavelengths)
    )
    if typical > 1:
        raise InputError(
            f"{_NAME} is for the reflectance of fresh leaves, and these spectra differ from the "
            f"nearest such leaf by {typical * _FARTHEST:.0%} (at most {_FARTHEST:.0%} is taken); "
            "dried or ground leaves, other tissue and canopies need lab values of their own"
        )
    return wavelengths


def shows(trait: str, wavelengths: Floats) -> bool:
    """Whether the bands can tell anything of a trait."""
    return trait != "chlorophyll" or wavelengths[0] < _RED_EDGE_NM


def leaf_prior(
    trait: str, spectra: Floats, wavelengths: Floats | None, quantity: Quantity = "unknown"
) -> Prior:
    """The prior for some leaves. It leaves out any campaign of its own that they come from."""
    if trait not in UNITS:
        hint = suggestion(trait, UNITS) or f"; it has {named(UNITS)}"
        raise InputError(f"{_NAME} has no trait {trait!r}{hint}")
    wavelengths = require_fresh_leaves(spectra, wavelengths, quantity)
    if not shows(trait, wavelengths):
        raise InputError(f"{_NAME} for {trait} needs bands below {_RED_EDGE_NM} nm")
    return prior_without(trait, shipped().campaigns_among(spectra, wavelengths))


@lru_cache(maxsize=len(UNITS))
def prior_without(trait: str, campaigns: tuple[str, ...]) -> Prior:
    """The prior for a trait, from all campaigns but these."""
    library = shipped().library(trait, campaigns)
    if not len(library.values):
        raise InputError(f"these are the very leaves that {_NAME} for {trait} was made from")
    lacking = f", without {named(campaigns)}, whose leaves these are" * bool(campaigns)
    return Prior(f"{_NAME} for {trait}{lacking}", library)
