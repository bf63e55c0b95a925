"""Whether spectra are the reflectance of fresh leaves, which is all that the leaf prior knows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.grid import resample
from phytospec.prediction.predictor import in_blocks
from phytospec.priors.library import Library
from phytospec.priors.metric import filters_on, shapes_for, shared_bands
from phytospec.priors.prior import scale_of
from phytospec.quantity import Quantity

LEAF_PRIOR = "the leaf prior"

_NARROWEST_NM = 200
# A spectrum's relative distance from the nearest leaf. In no public campaign is the median over 5%.
_FARTHEST = 0.1
_GAINS = (0.5, 2.0)
_MOST_JUDGED = 200


class _Dip(NamedTuple):
    """A fresh leaf reflects at `inside` less than `share` of what it does at `beside`."""

    name: str
    inside: float
    beside: float
    share: float


_DIPS = (_Dip("red edge", 675, 760, 0.55), _Dip("water band", 1450, 1630, 0.82))


def require_fresh_leaves(
    spectra: Floats, wavelengths: Floats | None, quantity: Quantity, leaves: Library
) -> Floats:
    """Return the wavelengths, or raise InputError unless most spectra are like these `leaves`."""
    purpose = f"{LEAF_PRIOR} is for the reflectance of fresh leaves"
    if quantity not in ("reflectance", "unknown"):
        raise InputError(
            f"{purpose}, but these values were read as {quantity}; if that is wrong, say what "
            "they are with --quantity and --scale"
        )
    if wavelengths is None:
        raise InputError(f"{LEAF_PRIOR} needs the bands' wavelengths, in nm")
    shared = wavelengths[shared_bands(leaves.wavelengths, wavelengths)]
    if not len(shared) or np.ptp(shared) < _NARROWEST_NM or not _dips_within(wavelengths):
        spans = " or ".join(f"{dip.inside:g}-{dip.beside:g}" for dip in _DIPS)
        raise InputError(
            f"{LEAF_PRIOR} needs {_NARROWEST_NM} nm or more between {leaves.wavelengths[0]:g} and "
            f"{leaves.wavelengths[-1]:g} nm, with {spans} nm, by which it knows fresh leaves; the "
            f"spectra run from {wavelengths[0]:g} to {wavelengths[-1]:g} nm"
        )
    some = spectra[:: -(-len(spectra) // _MOST_JUDGED)]
    for fault, marked in _faults(some, wavelengths, leaves).items():
        if marked.mean() > 0.5:
            raise InputError(
                f"{purpose}, and most of these spectra {fault}; dried or ground leaves, other "
                "tissue and canopies need lab values of their own"
            )
    return wavelengths


def are_fresh_leaves(spectra: Floats, wavelengths: Floats, leaves: Library) -> NDArray[np.bool_]:
    """Which of (n_samples, n_bands) spectra are like these `leaves`."""
    return ~np.any(list(_faults(spectra, wavelengths, leaves).values()), axis=0)


def _faults(spectra: Floats, wavelengths: Floats, leaves: Library) -> dict[str, NDArray[np.bool_]]:
    far = _distances(spectra, wavelengths, leaves) > _FARTHEST
    faults = {f"differ from every such leaf by over {_FARTHEST:.0%}": far}
    for dip in _dips_within(wavelengths):
        inside, beside = resample(spectra, wavelengths, np.array([dip.inside, dip.beside])).T
        faults[f"lack the {dip.name} at {dip.inside:g} nm"] = inside >= dip.share * beside
    return faults


def _dips_within(wavelengths: Floats) -> list[_Dip]:
    ends = (np.array([dip.inside, dip.beside]) for dip in _DIPS)
    return [dip for dip, nm in zip(_DIPS, ends, strict=True) if shared_bands(wavelengths, nm).all()]


def _distances(spectra: Floats, wavelengths: Floats, leaves: Library) -> Floats:
    """Each spectrum's relative distance from the nearest leaf, under any usual gain."""
    spectra = spectra / scale_of(spectra, wavelengths, leaves, LEAF_PRIOR)
    leaves = leaves.covering(wavelengths)
    shapes = shapes_for(leaves.spectra, leaves.wavelengths, wavelengths, leaves.grain)
    levels = slice(len(shapes.centres))
    known = leaves.spectra @ filters_on(shapes, leaves.wavelengths)[:, levels]
    sizes = (known**2).sum(axis=1)

    def nearest(own: Floats) -> Floats:
        products, own_sizes = own @ known.T, (own**2).sum(axis=1) + 1e-30
        gains = (products / sizes).clip(*_GAINS)
        squares = (own_sizes[:, None] - gains * (2 * products - gains * sizes)).min(axis=1)
        return np.sqrt(squares.clip(0) / own_sizes)

    return in_blocks(nearest, spectra @ shapes.filters[:, levels])
