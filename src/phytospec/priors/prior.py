"""What is known of a trait before a campaign's lab values."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.prediction.carried import Earlier
from phytospec.priors.library import Library
from phytospec.priors.metric import Metric, shared_bands
from phytospec.priors.process import Process

_FEWEST_BANDS = 4
_WITHIN_REACH = 0.995


@dataclass(frozen=True, eq=False)
class Prior:
    """A library of samples, and perhaps the model that was fitted on them.

    Attributes
    ----------
    name : str
        For messages.
    is_users_own : bool
        Whether it comes from a user's model, whose unit is known but whose instrument may read
        very differently. The leaf prior serves any unit, and has seen many instruments.
    earlier : Earlier or None
        That model, if it can read the new spectra.
    trait, basis : str
        The leaf prior's trait, if the library is of that, and what it is measured per.
    others : tuple of Prior
        The same trait on other bases. Lab values show which is theirs.
    """

    name: str
    library: Library = field(repr=False)
    is_users_own: bool = False
    earlier: Earlier | None = field(default=None, repr=False)
    trait: str = ""
    basis: str = ""
    others: tuple[Prior, ...] = field(default=(), repr=False)
    # By an instrument's bands and scale: the library as that would read it, and its metric.
    _readings: dict[tuple[bytes, float], tuple[Library, Metric]] = field(
        default_factory=dict, init=False, repr=False
    )

    def __deepcopy__(self, _: Any) -> Self:
        # scikit-learn copies an estimator's settings for every fold, which would lose the readings.
        return self

    def process(self, spectra: Floats, wavelengths: Floats, adapt: bool = True) -> Process:
        """The process for an instrument; with `adapt`, wary of what is odd in `spectra`."""
        key = wavelengths.tobytes(), scale_of(spectra, wavelengths, self.library, self.name)
        if key not in self._readings:
            library = self.library.covering(wavelengths)
            library = replace(library, spectra=library.spectra * key[1])
            self._readings.clear()
            self._readings[key] = library, Metric.of(library, wavelengths)
        library, metric = self._readings[key]
        embedding, anchors = metric.embed(spectra if adapt else None, self.is_users_own)
        # A new season may well lie beyond an earlier one, but hardly a leaf beyond all campaigns.
        if not self.is_users_own:
            reach = np.quantile(np.linalg.norm(anchors, axis=1), _WITHIN_REACH)
            if adapt:  # an instrument may move all of its leaves
                reach = max(reach, 2 * np.median(np.linalg.norm(embedding.points(spectra), axis=1)))
            embedding = embedding.model_copy(update={"reach": float(reach)})
        return Process.fit(library, embedding, anchors)


def scale_of(spectra: Floats, wavelengths: Floats, library: Library, name: str) -> float:
    """100 where `spectra` are in percent and the library is not, 0.01 the other way, or 1.

    Raises InputError if they have too few bands in common.
    """
    known = library.wavelengths
    shared = shared_bands(known, wavelengths)
    if shared.sum() < _FEWEST_BANDS:
        raise InputError(
            f"{name} knows {known[0]:g} to {known[-1]:g} and the spectra run from "
            f"{wavelengths[0]:g} to {wavelengths[-1]:g}; they must share {_FEWEST_BANDS} bands"
        )
    usual = np.interp(wavelengths[shared], known, np.nanmean(np.abs(library.spectra), axis=0))
    ratio = np.median(np.abs(spectra[:, shared]).mean(axis=1)) / usual.mean()
    return next((factor for factor in (100, 0.01) if factor / 5 < ratio < factor * 5), 1)
