"""Synthetic leaves that stand in for a campaign's own, and leaves from a physical model."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from phytospec.arrays import Floats, Indices

FEWEST_MIXED = 10
# Keeps the logarithm of a dark band's noise in bounds.
_FLOOR = 0.02


def mix_leaves(spectra: Floats, traits: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """As many new leaves, with the same mean and covariance in each cluster of 10 to 19 like ones.

    A cluster is decomposed, and its leaves' scores are thrown away for random ones, so no leaf
    can be had back. `traits` may hold NaN; leaves are mixed with those that lack the same traits,
    and left out if there are under ten of them.
    """
    n_bands = spectra.shape[1]
    logs = np.hstack([np.log(spectra.clip(0) + _FLOOR), np.log(traits)])
    patterns = np.unique(np.isnan(traits), axis=0, return_inverse=True)[1].ravel()
    mixed = []
    for pattern in np.flatnonzero(np.bincount(patterns) >= FEWEST_MIXED):
        leaves = logs[patterns == pattern]
        known = np.flatnonzero(np.isfinite(leaves[0]))
        # The spectrum counts as much as two traits.
        weights = np.where(known < n_bands, np.sqrt(2 / n_bands), 1)
        places = leaves[:, known] * weights / (leaves[:, known].std(axis=0) + 1e-12)
        for rows in _clusters(places, np.arange(len(leaves))):
            leaves[np.ix_(rows, known)] = _redrawn(leaves[np.ix_(rows, known)], rng)
        mixed.append(leaves)
    made = np.exp(rng.permutation(np.vstack(mixed)))
    return made[:, :n_bands] - _FLOOR, made[:, n_bands:]


def simulate_leaves(
    count: int, wavelengths: Floats, rng: Generator
) -> tuple[Floats, dict[str, Floats]]:
    """PROSPECT-D's leaves under a random gain and offset, and their traits in the prior's units."""
    from phytospec.datasets.twins.leaves import Tissue

    thickness, *own = rng.normal(size=(4, count))
    lma = np.exp(4.2 + 0.55 * thickness + 0.35 * own[0])
    water = np.exp(4.85 + 0.3 * thickness + 0.35 * own[1])
    chlorophyll = rng.gamma(4, 11, count).clip(2, 130)
    tissue = Tissue(
        structure=(1.6 + 0.25 * thickness + 0.25 * own[2]).clip(1, 3.2),
        chlorophyll=chlorophyll,
        carotenoids=chlorophyll * rng.uniform(0.15, 0.3, count) + 1,
        brown=rng.exponential(0.05, count),
        water=water / 1e4,
        dry_matter=lma / 1e4,
    )
    gains, offsets = rng.lognormal(0, 0.06, (count, 1)), rng.uniform(-0.015, 0.025, (count, 1))
    traits = {"lma": lma, "chlorophyll": chlorophyll, "water": water}
    return tissue.reflectance(wavelengths) * gains + offsets, traits


def _clusters(places: Floats, rows: Indices) -> Iterator[Indices]:
    """Halve the rows along their first component for as long as enough stay together."""
    if len(rows) < 2 * FEWEST_MIXED:
        yield rows
        return
    centred = places[rows] - places[rows].mean(axis=0)
    order = np.argsort(centred @ _axes(centred)[0], kind="stable")
    for half in np.array_split(rows[order], 2):
        yield from _clusters(places, half)


def _redrawn(rows: Floats, rng: Generator) -> Floats:
    mean = rows.mean(axis=0)
    axes = _axes(rows - mean)[: len(rows) - 1]
    draws = rng.normal(size=(len(rows), len(axes)))
    return mean + np.linalg.qr(draws - draws.mean(axis=0))[0] @ axes


def _axes(centred: Floats) -> Floats:
    """Right singular vectors times their values, with signs that no processor changes."""
    _, values, vectors = np.linalg.svd(centred, full_matrices=False)
    signs = np.sign(vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)])
    return vectors * (values * signs)[:, None]
