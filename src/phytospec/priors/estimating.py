"""Estimate leaf traits without any lab value."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phytospec.arrays import Floats
from phytospec.io.wording import named, spectra_count
from phytospec.prediction.frames import beside, complete_rows, spectra_of
from phytospec.prediction.uncertainty import COVERAGE
from phytospec.priors.freshness import are_fresh_leaves, require_fresh_leaves
from phytospec.priors.leaves import SIMULATED, prior_without, shipped, shows
from phytospec.priors.process import Process
from phytospec.priors.traits import UNITS
from phytospec.spectra import Spectra


def estimate(
    spectra: Spectra | ArrayLike, wavelengths: ArrayLike | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Estimate LMA, nitrogen, chlorophyll and water from the reflectance of fresh leaves.

    All leaves of a campaign share a bias, which can exceed the differences among them. The 90%
    intervals include it, as they come from whole campaigns that were left out of the prior.

    Parameters
    ----------
    spectra : Spectra or (n_samples, n_bands)
    wavelengths : (n_bands,), optional
        In nm, for an array.

    Returns
    -------
    table : DataFrame
        The metadata; `lma`, `lma_lower`, `lma_upper` and so on, in `UNITS`; and `outside_domain`
        for a spectrum that is unlike a fresh green leaf's, or incomplete and so has no estimate.
    notes : list of str
    """
    spectra = spectra_of(spectra, wavelengths)
    rows, whole = complete_rows(spectra)
    values, leaves = whole.values, shipped()
    grid = whole.wavelengths if whole.has_wavelengths else None
    grid = require_fresh_leaves(values, grid, whole.quantity, leaves.whole)
    own, notes = leaves.campaigns_among(values, grid), []
    if own:
        notes.append(f"These leaves are of {named(own)}, which is left out of the prior for them.")

    results: dict[str, Floats] = {}
    for trait in UNITS:
        bounded = np.full((3, len(spectra)), np.nan)
        if shows(trait, grid):
            process = prior_without(trait, own).process(values, grid, adapt=False)
            scores = process.scores(process.embedding.points(values))
            shifts = _half_width(process) * np.array([[0], [-1], [1]])
            bounded[:, rows] = process.library.link.values(scores + shifts)
        else:
            notes.append(f"There is no estimate of {trait}, which these bands do not show.")
        results |= dict(zip((trait, f"{trait}_lower", f"{trait}_upper"), bounded, strict=True))
    ids, outside = spectra.meta["id"].to_numpy(), np.ones(len(spectra), dtype=bool)
    outside[rows] = ~are_fresh_leaves(values, grid, leaves.whole)
    if len(lacking := np.delete(ids, rows)):
        count = spectra_count(len(lacking))
        notes.append(f"No estimate for {count} with missing bands: {named(lacking)}.")
    if len(odd := ids[rows][outside[rows]]):
        count = f"{spectra_count(len(odd))} ({named(odd)})"
        notes.append(f"Unlike fresh green leaves, and so not to be trusted: {count}.")
    return beside(spectra.meta, pd.DataFrame(results).assign(outside_domain=outside)), notes


def _half_width(process: Process) -> float:
    """In scores, what covers the errors of real campaigns, each left out and counting equally."""
    numbers = np.unique(process.library.campaigns)
    real = numbers[shipped().names[numbers] != SIMULATED]
    errors: list[Floats] = [np.abs(process.errors_without(number)) for number in real]
    weights = np.concatenate([np.full(len(some), 1 / len(some)) for some in errors])
    width = np.quantile(np.concatenate(errors), COVERAGE, weights=weights, method="inverted_cdf")
    # A few campaigns understate how far the next one may lie, as a few values do in a t-interval.
    return float(width * np.sqrt(1 + 2 / len(real)))
