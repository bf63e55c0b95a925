"""Correct a prior with a campaign's lab values.

The values are a line in what the prior expects, plus a Gaussian process, plus noise. A few values
cannot settle how large those parts are, so many guesses are averaged by marginal likelihood.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from phytospec.arrays import Floats

# The process's variance and the noise's standard deviation, in the library's spread of scores.
_AMPLITUDES, _NOISES = (
    grid.reshape(-1, 1) for grid in np.meshgrid([0.3, 1, 3, 10, 30], np.geomspace(0.04, 1, 8))
)
# How far the slope may stray, as a share of that expected.
_SLOPE_DOUBTS = (0.08, 0.3)
# The prior odds that the expected slope and spread mean nothing for these values.
_ODDS_OF_NO_USE = 0.1


@dataclass(frozen=True, eq=False)
class Update:
    """Values are ``offset + expected @ slopes + sum(growth * (covariance @ weights))``.

    Attributes
    ----------
    slopes : (n_sources,)
    weights : (n_samples, n_growths)
    evidence : float
        The log marginal likelihood, but for a constant.
    """

    offset: float
    slopes: Floats
    weights: Floats
    evidence: float


def update(
    y: Floats, expected: Floats, covariance: Floats, growth: Floats, slope: float, unit: float
) -> Update:
    """Fit (n_samples,) values.

    Parameters
    ----------
    expected : (n_samples, n_sources)
        What the library's process expects and, if there is one, what the earlier model does.
    covariance : (n_samples, n_samples)
    growth : (n_samples, n_growths)
        Ways in which the size of departures may differ among the samples.
    slope, unit : float
        What `y` should gain with one unit of `expected`, and with one of the library's scores.
    """
    values, vectors = np.linalg.eigh(covariance)
    variances = _AMPLITUDES * values.clip(0) + _NOISES**2
    spread = y.std() or 1e-9 * (abs(y.mean()) or 1)
    mixes = [[1.0]] if expected.shape[1] == 1 else [[1, 0], [0.5, 0.5], [0, 1]]
    centre = expected.mean(axis=0)
    evidences, guesses = [], []
    for mix, (way, sizes) in product(mixes, enumerate(growth.T)):
        mean = (expected - centre) @ mix
        beliefs = [(slope, slope * doubt, unit, 1 / len(_SLOPE_DOUBTS)) for doubt in _SLOPE_DOUBTS]
        beliefs.append((0, spread / (mean.std() or np.inf), spread, _ODDS_OF_NO_USE))
        for likely_slope, doubt, scale, odds in beliefs:
            line = np.column_stack([np.full(len(y), 10 * spread), doubt * mean])
            evidence, shifts, duals = _condition(
                (y - y.mean() - likely_slope * mean) / sizes,
                line / sizes[:, None],
                vectors,
                scale**2 * variances,
            )
            evidences.append(evidence + np.log(odds / len(mixes)) - np.log(sizes).sum())
            slopes = np.outer(likely_slope + doubt * shifts[:, 1], mix)
            offsets = y.mean() + 10 * spread * shifts[:, 0] - slopes @ centre
            weights = (scale**2 * _AMPLITUDES * duals)[:, :, None] * np.eye(growth.shape[1])[way]
            guesses.append((offsets, slopes, weights))
    shares = np.exp(np.concatenate(evidences) - np.max(evidences))
    offset, slopes, weights = (
        np.average(np.concatenate(part), axis=0, weights=shares)
        for part in zip(*guesses, strict=True)
    )
    return Update(float(offset), slopes, weights, float(np.max(evidences) + np.log(shares.sum())))


def _condition(
    y: Floats, line: Floats, vectors: Floats, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """Condition on `y`, whose covariance is ``line @ line.T`` plus one with these eigenvectors.

    For each row of eigenvalues in `variances`, return the log evidence, the line's coefficients
    and the dual weights. Woodbury's identity keeps the line apart.
    """
    line, y = vectors.T @ line, vectors.T @ y
    scaled = line / variances[:, :, None]
    inner = line.T @ scaled + np.eye(line.shape[1])
    inverse = np.linalg.inv(inner)
    shifts = np.einsum("gij,gj->gi", inverse, y @ scaled)
    duals = (y - shifts @ line.T) / variances
    evidence = -(duals @ y + np.log(variances).sum(axis=1) + np.linalg.slogdet(inner)[1]) / 2
    return evidence, shifts, duals @ vectors.T
