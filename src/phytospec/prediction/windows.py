"""A window of bands, on one scale, smoothed or differentiated.

Saved models name their windows, so what one computes is part of the model file's format.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from phytospec.arrays import Floats
from phytospec.prediction.record import Record

# The Gaussian's standard deviation for each derivative, in steps between features.
_SMOOTHING = (0.5, 1.0, 2.0)


class Window(Record):
    """How to turn (n_samples, n_bands) spectra into (n_samples, n_features) features.

    Attributes
    ----------
    start, stop : int
        The window, as band positions.
    n_features : int
        The number of evenly spaced points at which the window is read.
    log_floor : float or None
        If given, use log(1/value), with smaller values raised to this.
    snv : bool
        Centre and scale each spectrum within the window.
    gaps : tuple of int
        Band positions before which the grid has a gap. No smoothing crosses one.
    """

    start: NonNegativeInt
    stop: PositiveInt
    n_features: PositiveInt
    log_floor: PositiveFloat | None = None
    snv: bool = False
    derivative: Literal[0, 1, 2] = 0
    gaps: tuple[int, ...] = ()

    def features(self, spectra: Floats) -> Floats:
        window = spectra[:, self.start : self.stop]
        if self.log_floor is not None:
            window = -np.log(np.maximum(window, self.log_floor))
        if self.snv:
            window = window - window.mean(axis=1, keepdims=True)
            variances = np.einsum("ij,ij->i", window, window) / window.shape[1]
            window /= np.maximum(np.sqrt(variances), 1e-12)[:, None]
        n_bands = self.stop - self.start
        if self.derivative == 0 and self.n_features == n_bands:
            return window
        gaps = tuple(gap - self.start for gap in self.gaps)
        return window @ _local_polynomial(n_bands, self.n_features, self.derivative, gaps)

    def describe(self) -> str:
        steps = [
            "log(1/x)" if self.log_floor else "",
            "SNV" if self.snv else "",
            ("", "1st derivative", "2nd derivative")[self.derivative],
        ]
        return ", ".join(filter(None, steps)) or "as measured"


@lru_cache(maxsize=32)
def _local_polynomial(n_bands: int, n_points: int, order: int, gaps: tuple[int, ...]) -> Floats:
    """The (n_bands, n_points) filters for the top coefficient of Gaussian-weighted local fits."""
    centres = np.linspace(0, n_bands - 1, n_points)
    step = max((n_bands - 1) / max(n_points - 1, 1), 1)
    bands = np.arange(n_bands)[:, None]
    offsets = (bands - centres) / (step * _SMOOTHING[order])
    same_side = np.digitize(bands, gaps) == np.digitize(np.rint(centres), gaps)
    weights = np.exp(-(offsets**2) / 2) * (same_side & (np.abs(offsets) < 3.001))

    lower: list[tuple[Floats, Floats]] = []
    for power in range(order + 1):
        polynomial = offsets**power
        for earlier, its_filter in lower:
            polynomial -= earlier * (its_filter * polynomial).sum(axis=0)
        norms = (weights * polynomial**2).sum(axis=0)
        # A run of too few bands has no derivative, and gives zero.
        filters = weights * polynomial / np.where(norms > 1e-9, norms, np.inf)
        lower.append((polynomial, filters))
    return filters
