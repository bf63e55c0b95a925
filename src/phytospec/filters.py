"""SNV, smoothing and derivatives: the arithmetic of `preprocessing`, of saved models and of priors.

It needs NumPy alone. What it computes is part of the model file's format.
"""

import numpy as np

from phytospec.arrays import Floats, Indices

_FILTERS_AT_ONCE = 16


def snv_terms(spectra: Floats, ddof: int = 0) -> tuple[Floats, Floats]:
    """As columns, each row's mean and 1 / its standard deviation; 0 where that is rounding."""
    means = spectra.mean(axis=1, keepdims=True)
    centred = spectra - means
    spreads = np.sqrt(np.vecdot(centred, centred) / max(spectra.shape[1] - ddof, 1))[:, None]
    is_flat = spreads <= 10 * np.finfo(spectra.dtype).eps * np.abs(means)
    return means, 1 / np.where(is_flat, np.inf, spreads)


def polynomial_filters(
    offsets: Floats, weights: Floats, degree: int, power: int, ridge: float = 0.0
) -> Floats:
    """Filters that give the coefficient of ``offsets ** power`` in weighted polynomial fits.

    Parameters
    ----------
    offsets, weights : (n_places, n_fits)
        A column a fit. Offsets should be in steps of about a band, or of the filter's width.
    degree : int
        A fit to too few places has a lower one, and its higher coefficients are zero.
    ridge : float
        A penalty on the square of the highest coefficient.
    """
    filters = np.zeros(offsets.shape)
    # Each orthogonal polynomial's values, its own coefficients, and the filter that finds it.
    lower: list[tuple[Floats, Floats, Floats]] = []
    values, coefficients = np.ones(offsets.shape), np.eye(max(degree, power) + 1, 1)
    for penalty in [0.0] * degree + [ridge]:
        for earlier, its_coefficients, its_filter in lower:
            overlaps = (its_filter * values).sum(axis=0)
            values = values - overlaps * earlier
            coefficients = coefficients - overlaps * its_coefficients
        norms = (weights * values**2).sum(axis=0) + penalty
        own_filter = weights * values / np.where(norms > 1e-9, norms, np.inf)
        filters += coefficients[power] * own_filter
        lower.append((values, coefficients, own_filter))
        values, coefficients = offsets * values, np.roll(coefficients, 1, axis=0)
    return filters


def gaussian_means(positions: Floats, centres: Floats, width: float) -> Floats:
    """(n_positions, n_centres) filters that average under Gaussians of that standard deviation."""
    weights = np.exp(-(((positions[:, None] - centres) / width) ** 2) / 2)
    return weights / (weights.sum(axis=0) + 1e-300)


class LocalFilters:
    """Filters that each read a few nearby `bands` by their `weights`.

    As in a sparse matrix, those of filter i run from ``starts[i]`` to ``starts[i + 1]``.
    """

    def __init__(self, weights: Floats, bands: Indices, starts: Indices) -> None:
        self.n_filters = len(starts) - 1
        owners = np.repeat(np.arange(self.n_filters), np.diff(starts))
        # A few filters at a time as a dense matrix, with only the bands that they read.
        self._blocks = []
        for first in range(0, self.n_filters, _FILTERS_AT_ONCE):
            stop = min(first + _FILTERS_AT_ONCE, self.n_filters)
            own = slice(starts[first], starts[stop])
            low, high = bands[own].min(), bands[own].max() + 1
            block = np.zeros((high - low, stop - first))
            np.add.at(block, (bands[own] - low, owners[own] - first), weights[own])
            self._blocks.append((slice(low, high), slice(first, stop), block))

    def apply(self, spectra: Floats) -> Floats:
        """Filter (n_samples, n_bands) spectra in their own precision."""
        filtered = np.empty((len(spectra), self.n_filters), spectra.dtype)
        for reach, some, block in self._blocks:
            np.matmul(
                spectra[:, reach], block.astype(spectra.dtype, copy=False), out=filtered[:, some]
            )
        return filtered

    def on_bands(self, coefficients: Floats, n_bands: int) -> Floats:
        """Turn (n_filters, k) coefficients of filtered spectra into those of their bands."""
        turned = np.zeros((n_bands, coefficients.shape[1]))
        for reach, some, block in self._blocks:
            turned[reach] += block @ coefficients[some]
        return turned
