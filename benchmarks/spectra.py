"""Simulated spectra to time things on."""

import numpy as np

from benchmarks.loops import Array


def mixtures(n_samples: int, n_bands: int) -> tuple[Array, Array]:
    """Noisy mixtures of 25 overlapping peaks; the target is the amount of the first."""
    random = np.random.default_rng(0)
    centres, widths = random.uniform(0, 1, (25, 1)), random.uniform(0.02, 0.15, (25, 1))
    peaks = np.exp(-0.5 * ((np.linspace(0, 1, n_bands) - centres) / widths) ** 2)
    amounts = random.uniform(0, 0.2, (n_samples, 25))
    X = amounts @ peaks + random.normal(0, 0.002, (n_samples, n_bands))
    return X, 100 * amounts[:, 0] + random.normal(0, 0.3, n_samples)
