"""The usual vegetation indices, each as the terms of a parabola."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from phytospec.arrays import Floats

# An index is left out if the nearest band to one of its wavelengths is further than this.
_REACH_NM = 6.0


def _normalised_difference(a: Floats, b: Floats) -> Floats:
    return (a - b) / (a + b)


@dataclass(frozen=True)
class Index:
    """A formula of the reflectances at some wavelengths, in nm."""

    wavelengths: tuple[float, ...]
    formula: Callable[..., Floats] = _normalised_difference

    def bands(self, grid: Floats) -> NDArray[np.intp] | None:
        """The nearest bands, or None if the grid lacks one."""
        distances = np.abs(grid[:, None] - self.wavelengths)
        return distances.argmin(axis=0) if distances.min(axis=0).max() <= _REACH_NM else None


INDICES = {
    "NDVI": Index((800, 670)),
    "GNDVI": Index((800, 550)),
    "NDRE": Index((790, 720)),
    "CI red edge": Index((780, 710), lambda a, b: a / b - 1),
    "MTCI": Index((754, 709, 681), lambda a, b, c: (a - b) / (b - c)),
    "PRI": Index((531, 570)),
    "WI": Index((900, 970), np.divide),
    "NDWI": Index((860, 1240)),
    "MSI": Index((1600, 820), np.divide),
    "NDMI": Index((1649, 1722)),
    "NDNI": Index((1510, 1680), lambda a, b: _normalised_difference(np.log(a), np.log(b))),
}


class IndexTerms(TransformerMixin, BaseEstimator):
    """One of `INDICES`, standardised, and its square. `wavelengths` must have its bands."""

    def __init__(self, name: str = "NDVI", wavelengths: Any = None) -> None:
        self.name = name
        self.wavelengths = wavelengths

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.bands_ = INDICES[self.name].bands(np.asarray(self.wavelengths))
        # A ratio can explode, so it is held within the bulk of the training values.
        self.limits_ = np.percentile(self._index(X), [1, 99])
        values = np.clip(self._index(X), *self.limits_)
        self.mean_, self.scale_ = float(values.mean()), float(values.std() or 1)
        return self

    def transform(self, X: Floats) -> Floats:
        values = (np.clip(self._index(X), *self.limits_) - self.mean_) / self.scale_
        return np.column_stack([values, values**2])

    def get_support(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.wavelengths)), np.asarray(self.bands_))

    def _index(self, X: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = INDICES[self.name].formula(*X[:, self.bands_].T)
        return np.nan_to_num(values, posinf=0, neginf=0)
