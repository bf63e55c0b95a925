"""The usual vegetation indices, each as a one-variable model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression, LogisticRegression

from phytospec.modeling.record import Floats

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


def predict_from_index(
    index: Index, reflectances: Floats, y: NDArray[Any], train: NDArray[np.intp], classify: bool
) -> NDArray[Any]:
    """Fit a parabola, or a logistic model of one, on `train` and predict every row.

    `reflectances` has a column for each of the index's wavelengths.
    """
    with np.errstate(all="ignore"):
        values = np.nan_to_num(index.formula(*reflectances.T), posinf=0, neginf=0)
    # A ratio can explode, so it is held within the bulk of the training values.
    values = np.clip(values, *np.percentile(values[train], [1, 99]))
    values = (values - values[train].mean()) / (values[train].std() or 1)
    terms = np.column_stack([values, values**2])
    model = LogisticRegression(C=100, max_iter=1000) if classify else LinearRegression()
    return model.fit(terms[train], y[train]).predict(terms)
