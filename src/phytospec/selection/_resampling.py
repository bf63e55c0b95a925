"""Resamples as row weights, drawn by whole groups, and the stability of coefficients over them."""

import numpy as np
from numpy.random import RandomState

from phytospec.pls.lanes import Floats
from phytospec.pls.problem import Problem, centred, ratio
from phytospec.selection._base import Calibration, Indices

NOISE_SCALE = 1e-10  # relative to the spectra, so that noise bands do not disturb the model


def subsamples(data: Calibration, n_draws: int, share: float, random: RandomState) -> Floats:
    """(n_draws, n_samples) masks, each of floor(share x units) units without replacement."""
    units, n_units = _units(data)
    size = max(1, int(share * n_units + 1e-9))
    keys = random.random_sample((n_draws, n_units))
    drawn = keys <= np.sort(keys, axis=1)[:, size - 1, None]
    return drawn.take(units, axis=1).astype(np.float64)


def bootstraps(data: Calibration, n_draws: int, random: RandomState) -> Floats:
    """(n_draws, n_samples) counts, from drawing as many units as there are with replacement."""
    units, n_units = _units(data)
    counts = np.zeros((n_draws, n_units))
    drawn = random.randint(n_units, size=counts.shape, dtype=np.int32)
    np.add.at(counts, (np.arange(n_draws)[:, None], drawn), 1.0)
    return counts.take(units, axis=1)


def jackknife(data: Calibration, max_draws: int) -> Floats:
    """Masks that leave out each unit in turn, or every `max_draws`-th unit if there are more."""
    units, n_units = _units(data)
    n_draws = min(n_units, max_draws)
    if n_draws == 1:
        return np.ones((1, len(units)))
    return (units % n_draws != np.arange(n_draws)[:, None]).astype(np.float64)


def stability(X: Floats, y: Floats, weights: Floats, n_components: int) -> Floats:
    """|mean| / SD of each band's PLS coefficient over the resamples; zero if it never varies."""
    problem = Problem.of(X, y, n_components, len(weights))
    draws = np.empty((len(weights), problem.matrix.shape[1]))
    for fits in problem.fit(weights):
        draws[fits.models] = fits.coefficients[:, -1]
    mean, deviations = draws.mean(axis=0), centred(draws)
    if problem.is_kernel:
        # Coefficients are X' times these duals, and a QR factor has the same sums of squares.
        mean, deviations = mean @ X, np.linalg.qr(deviations, mode="r") @ X
    squares = np.einsum("fp,fp->p", deviations, deviations)
    return ratio(np.abs(mean), np.sqrt(squares / max(len(weights) - 1, 1)))


def stability_against_noise(
    data: Calibration, weights: Floats, n_components: int, quantile: float, random: RandomState
) -> tuple[Floats, float]:
    """The bands' stability, and the `quantile` of that of as many bands of pure noise."""
    noise = NOISE_SCALE * data.X.std() * centred(random.random_sample(data.X.shape))
    both = stability(np.hstack([data.X, noise]), data.y, weights, n_components)
    of_bands, of_noise = np.split(both, 2)
    return of_bands, float(np.quantile(of_noise, quantile))


def _units(data: Calibration) -> tuple[Indices, int]:
    """Number what is drawn: each row's group, or the row itself."""
    if data.groups is None:
        return np.arange(len(data.y)), len(data.y)
    names, units = np.unique(data.groups, return_inverse=True)
    return units, len(names)
