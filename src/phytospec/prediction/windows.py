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
_FILTERS_AT_ONCE = 16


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
            weights = _local_polynomial(self.stop - self.start, *_filter_settings(self)) @ weights
        return weights - weights.mean(axis=0) if self.snv else weights

    @property
    def smooths(self) -> bool:
        return self.derivative > 0 or self.n_features < self.stop - self.start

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
            self._last = key, _filtered(self.bands(window), window)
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
            self._moments[place] = _means_and_factors(self.bands(window))
        return self._moments[place]


def _means_and_factors(bands: Floats) -> tuple[Floats, Floats]:
    """As columns, each row's mean and 1 / its standard deviation; 0 where that is rounding."""
    means = bands.mean(axis=1, keepdims=True)
    centred = bands - means
    spreads = np.sqrt(np.vecdot(centred, centred) / bands.shape[1])[:, None]
    is_flat = spreads <= 10 * np.finfo(bands.dtype).eps * np.abs(means)
    return means, ~is_flat / np.maximum(spreads, 1e-12)


def _filtered(bands: Floats, window: Window) -> Floats:
    if not window.smooths:
        return bands
    features = np.empty((len(bands), window.n_features), bands.dtype)
    for reach, some, filters in _banded(bands.shape[1], *_filter_settings(window), bands.dtype):
        np.matmul(bands[:, reach], filters, out=features[:, some])
    return features


def _filter_settings(window: Window) -> tuple[int, int, tuple[int, ...]]:
    return window.n_features, window.derivative, tuple(gap - window.start for gap in window.gaps)


@lru_cache(maxsize=128)
def _banded(
    n_bands: int, n_points: int, order: int, gaps: tuple[int, ...], dtype: np.dtype
) -> list[tuple[slice, slice, Floats]]:
    """`_local_polynomial` a few filters at a time, each time with only the bands that they read."""
    filters, blocks = _local_polynomial(n_bands, n_points, order, gaps), []
    for first in range(0, n_points, _FILTERS_AT_ONCE):
        some = slice(first, first + _FILTERS_AT_ONCE)
        read = np.count_nonzero(filters[:, some], axis=1) > 0
        reach = slice(read.argmax(), n_bands - read[::-1].argmax())
        blocks.append((reach, some, filters[reach, some].astype(dtype)))
    return blocks


def _local_polynomial(n_bands: int, n_points: int, order: int, gaps: tuple[int, ...]) -> Floats:
    """The (n_bands, n_points) filters for the top coefficient of Gaussian-weighted local fits."""
    centres = np.linspace(0, n_bands - 1, n_points)
    step = max((n_bands - 1) / max(n_points - 1, 1), 1)
    width = step * _SMOOTHING[order]
    # A row for each place in a filter, as nearly all bands are out of its reach.
    reach = int(3.001 * width) + 1
    bands = np.rint(centres).astype(int) + np.arange(-reach, reach + 1)[:, None]
    offsets = (bands - centres) / width
    edges = (0, *gaps, n_bands)
    same_side = np.digitize(bands, edges) == np.digitize(np.rint(centres), edges)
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
    whole = np.zeros((n_bands, n_points))
    whole[bands[same_side], same_side.nonzero()[1]] = filters[same_side]
    return whole
