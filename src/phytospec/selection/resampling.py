"""Resamples as row weights, drawn by whole groups, and the stability of coefficients over them."""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.products import kernel_of
from phytospec.pls.problem import Problem, centred, kernel_is_faster, ratio
from phytospec.selection.base import Calibration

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
    return _stability(_coefficients(problem, weights), X if problem.is_kernel else None)


class NoiseTest:
    """Compares the bands' stability with that of as many bands of pure noise."""

    def __init__(self, data: Calibration, n_components: int, n_models: int) -> None:
        """`n_models` is how many resamples all calls of `run` will have together."""
        self.data = data
        self.noise_size = NOISE_SCALE * data.X.std()
        # The noise doubles the bands, but only where there is no kernel.
        use_kernel = kernel_is_faster(len(data.X), 2 * data.X.shape[1], n_models, n_components)
        matrix = kernel_of(data.X, np.arange(data.X.shape[1])) if use_kernel else data.X
        self.problem = Problem(matrix, use_kernel, data.y, n_components)

    def run(self, weights: Floats, quantile: float, random: RandomState) -> tuple[Floats, float]:
        """The bands' stability, and the `quantile` of that of fresh noise."""
        X = self.data.X
        noise = random.random_sample(X.shape)
        if self.problem.is_kernel:  # the noise's share of the kernel is below rounding
            # Each draw's duals sum to zero, so the noise needs no centring.
            duals = _coefficients(self.problem, weights)
            of_bands, of_noise = _stability(duals, X), _stability(duals, noise)
        else:
            problem = replace(self.problem, matrix=np.hstack([X, self.noise_size * centred(noise)]))
            of_bands, of_noise = np.split(_stability(_coefficients(problem, weights), None), 2)
        return of_bands, float(np.quantile(of_noise, quantile))


def _coefficients(problem: Problem, weights: Floats) -> Floats:
    draws = np.empty((len(weights), problem.matrix.shape[1]))
    for fits in problem.fit(weights):
        draws[fits.models] = fits.coefficients[:, -1]
    return draws


def _stability(draws: Floats, basis: Floats | None) -> Floats:
    """Of coefficients that are `draws` or, for a kernel's duals, `draws @ basis`."""
    mean, deviations = draws.mean(axis=0), centred(draws)
    if basis is not None:
        if len(draws) > 2 * len(basis):  # a QR factor has the same sums of squares in fewer rows
            deviations = np.asarray(np.linalg.qr(deviations, mode="r"))
        mean, deviations = mean @ basis, deviations @ basis
    squares = np.einsum("fp,fp->p", deviations, deviations)
    return ratio(np.abs(mean), np.sqrt(squares / max(len(draws) - 1, 1)))


def _units(data: Calibration) -> tuple[Indices, int]:
    """Number what is drawn: each row's group, or the row itself."""
    if data.groups is None:
        return np.arange(len(data.y)), len(data.y)
    names, units = np.unique(data.groups, return_inverse=True)
    return units, len(names)
