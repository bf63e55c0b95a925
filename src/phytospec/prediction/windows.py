"""A window of bands, on one scale, smoothed or differentiated.

Saved models name their windows, so what one computes is part of the model file's format.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from phytospec.arrays import Floats
from phytospec.filters import LocalFilters, polynomial_filters, snv_terms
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
        return Windowed(spectra).features(self)

    def on_bands(self, weights: Floats) -> Floats:
        """Turn (n_features, k) weights into those of `Windowed.bands`, but for SNV's factor."""
        if self.smooths:
            weights = self.filters.on_bands(weights, self.stop - self.start)
        return weights - weights.mean(axis=0) if self.snv else weights

    @property
    def smooths(self) -> bool:
        return self.derivative > 0 or self.n_features < self.stop - self.start

    @property
    def filters(self) -> LocalFilters:
        gaps = tuple(gap - self.start for gap in self.gaps)
        return _gaussian_fits(self.stop - self.start, self.n_features, self.derivative, gaps)

    def describe(self) -> str:
        steps = [
            "log(1/x)" if self.log_floor else "",
            "SNV" if self.snv else "",
            ("", "1st derivative", "2nd derivative")[self.derivative],
        ]
        return ", ".join(filter(None, steps)) or "as measured"


class Windowed:
    """The features of some spectra, in their own precision, without doing shared work twice."""

    def __init__(self, spectra: Floats) -> None:
        self.values = spectra if spectra.dtype == np.float32 else spectra.astype(float, copy=False)
        self._on_scale: dict[float | None, Floats] = {None: self.values}
        self._moments: dict[tuple[float | None, int, int], tuple[Floats, Floats]] = {}
        # Windows that differ only in SNV come one after the other.
        self._last: tuple[object, Floats] = (None, self.values)

    def features(self, window: Window) -> Floats:
        """Of shape (n_samples, n_features). The array may be shared, so do not change it."""
        if (key := vars(window) | {"snv": False}) != self._last[0]:
            bands = self.bands(window)
            self._last = key, window.filters.apply(bands) if window.smooths else bands
        features = self._last[1]
        if not window.snv:
            return features
        # The filters are linear, so SNV can follow them, on fewer columns.
        means, factors = self.snv(window)
        return (features if window.derivative else features - means) * factors

    def bands(self, window: Window) -> Floats:
        """The window's bands on its scale, before SNV and filters."""
        if window.log_floor and window.log_floor not in self._on_scale:
            logs = np.maximum(self.values, window.log_floor)
            self._on_scale[window.log_floor] = np.negative(np.log(logs, out=logs), out=logs)
        return self._on_scale[window.log_floor][:, window.start : window.stop]

    def snv(self, window: Window) -> tuple[Floats, Floats]:
        """What SNV subtracts from each row of `bands`, and then multiplies it by."""
        if (place := (window.log_floor, window.start, window.stop)) not in self._moments:
            self._moments[place] = snv_terms(self.bands(window))
        return self._moments[place]


@lru_cache(maxsize=128)
def _gaussian_fits(n_bands: int, n_points: int, order: int, gaps: tuple[int, ...]) -> LocalFilters:
    """The top coefficient of a Gaussian-weighted polynomial fit around each of `n_points`."""
    centres = np.linspace(0, n_bands - 1, n_points)
    step = max((n_bands - 1) / max(n_points - 1, 1), 1)
    width = step * _SMOOTHING[order]
    reach = int(3.001 * width) + 1
    bands = np.rint(centres).astype(int) + np.arange(-reach, reach + 1)[:, None]
    offsets = (bands - centres) / width
    edges = (0, *gaps, n_bands)
    same_side = np.digitize(bands, edges) == np.digitize(np.rint(centres), edges)
    weights = np.exp(-(offsets**2) / 2) * (same_side & (np.abs(offsets) < 3.001))
    filters = polynomial_filters(offsets, weights, order, order)
    starts = np.append(0, np.count_nonzero(weights, axis=0).cumsum())
    return LocalFilters(filters.T[weights.T > 0], bands.T[weights.T > 0], starts)
