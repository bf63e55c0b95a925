"""An earlier model as a prior, and which of its samples a new campaign has scanned again."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.arrays import Floats, Indices
from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.prediction.carried import Earlier, PriorPredictor
from phytospec.prediction.fingerprints import fingerprints_of, nearest_known
from phytospec.prediction.model import Model
from phytospec.priors.leaves import leaf_prior
from phytospec.priors.library import Library
from phytospec.priors.prior import Prior, scale_of
from phytospec.quantity import Quantity

_EARLIER = "the earlier model"

_DRAWN_SPECTRA = 300
_FEWEST_NAMESAKES = 3
# Values of the same samples, assayed again or in another unit, agree at least this well.
_SAME_SAMPLES = 0.9


def earlier_prior(
    model: Model, spectra: Floats, wavelengths: Floats | None, quantity: Quantity = "unknown"
) -> Prior:
    """The prior that a model gives for new spectra. They need share only a part of its range."""
    if model.classes:
        raise InputError(f"{_EARLIER} tells classes apart, and a prior is for a numeric target")
    if wavelengths is None and spectra.shape[1] != len(model.wavelengths):
        raise InputError(
            f"{_EARLIER} has {len(model.wavelengths):,} bands and the spectra "
            f"{spectra.shape[1]:,}, and without wavelengths they cannot be matched"
        )
    model.check(model.wavelengths, wavelengths is not None, quantity)
    grid = np.arange(1.0, spectra.shape[1] + 1) if wavelengths is None else wavelengths
    library = _library_of(model)
    scale, earlier = scale_of(spectra, grid, library, _EARLIER), None
    if model.predictor and model.pipeline is None and can_read(model, grid):
        earlier = Earlier(
            predictor=model.predictor,
            wavelengths=grid,
            its_wavelengths=model.wavelengths,
            factor=1 / scale,
        )
    name = f"{_EARLIER} of {model.target!r}"
    # Its own few samples say less of how leaves differ than the prior that it started from.
    if earlier and (trait := leaf_trait(model)):
        with suppress(InputError):
            leaves = leaf_prior(trait, spectra, wavelengths, quantity)
            return replace(leaves, name=f"{name} and {leaves.name}", earlier=earlier)
    return Prior(name, library, True, earlier)


def leaf_trait(model: Model) -> str:
    """The trait of the leaf prior that a model started from; "" if it did not."""
    return model.predictor.trait if isinstance(model.predictor, PriorPredictor) else ""


def can_read(model: Model, wavelengths: Floats) -> bool:
    """Whether spectra on these bands have all of a model's."""
    with suppress(InputError):
        model.check(wavelengths, model.has_wavelengths, "unknown")
        return model.filters is None or len(wavelengths) > model.filters.shape[1]
    return False


def own_spectra(model: Model) -> tuple[Floats, Indices] | None:
    """A stack's training spectra, and their positions among its `ids` and `values`."""
    if model.pipeline is not None or model.filters is not None or model.predictor is None:
        return None
    if (landmarks := model.predictor.landmarks) is None:
        return None
    known = fingerprints_of(landmarks) if model.fingerprints is None else model.fingerprints
    return landmarks, nearest_known(landmarks, known)[0]


def rescans(model: Model, case: Case) -> list[Indices]:
    """For each row of a case, the positions of the model's samples that are the same sample.

    A rescan is another spectrum, so it is known by its lab value, or by its id where the values
    of namesakes agree. Either counts only beyond chance: ids repeat from season to season, and
    rounded values coincide. Every scan that shares such a sample's value goes with it.
    """
    same: list[set[int]] = [set() for _ in case.y]
    if model.fingerprints is not None and can_read(model, case.wavelengths):
        inputs = model.inputs(model.on_grid(case.X, case.wavelengths))
        positions, is_known = nearest_known(inputs, model.fingerprints)
        for row in np.flatnonzero(is_known):
            same[row].add(int(positions[row]))
    if (values := model.values) is None:
        return [np.array(sorted(found), dtype=np.intp) for found in same]

    old, new = _rounded(values), _rounded(case.y)
    by_value = pd.Series(old).groupby(old).indices
    by_id = pd.Series(old).groupby(np.array(model.ids)).indices
    ids = case.meta["id"].astype(str) if "id" in case.meta else ()
    pairs = [(row, by_id[name][0]) for row, name in enumerate(ids) if name in by_id]
    rows, namesakes = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    agree = (new[rows] == old[namesakes]) | _agree(new[rows], old[namesakes])
    for row, namesake in zip(rows[agree], namesakes[agree], strict=True):
        same[row].add(namesake)
    if _repeat_beyond_chance(np.unique(new), np.unique(old)):
        for row in np.flatnonzero(np.isin(new, old)):
            same[row].add(by_value[new[row]][0])
    return [np.flatnonzero(np.isin(old, old[list(found)])) for found in same]


def _library_of(model: Model) -> Library:
    """The model's training samples or, if it holds none, spectra drawn from its domain."""
    if own := own_spectra(model):
        spectra, values = own[0], None if model.values is None else model.values[own[1]]
    else:
        domain, values = model.domain, None
        draws = np.random.default_rng(0).normal(size=(_DRAWN_SPECTRA, len(domain.variances)))
        spectra = domain.mean + draws * np.sqrt(domain.variances) @ domain.components.T
        if model.filters is not None:
            spectra = spectra @ (model.filters > 0).T
    if values is None:
        values = model.outputs(spectra)[:, 0]
    return Library(spectra, model.wavelengths, values, np.zeros(len(values), dtype=np.intp))


def _rounded(values: NDArray[Any]) -> Floats:
    """To six digits, which survive a spreadsheet or a float32."""
    return np.array([float(f"{value:.6g}") for value in values])


def _agree(new: Floats, old: Floats) -> bool:
    if len(np.unique(new)) < _FEWEST_NAMESAKES or not np.ptp(old):
        return False
    from scipy.stats import pearsonr

    found = pearsonr(new, old, alternative="greater")
    return bool(found.statistic > _SAME_SAMPLES and found.pvalue < 0.01)


def _repeat_beyond_chance(new: Floats, old: Floats) -> bool:
    """Whether more distinct values recur than do when they are moved by a few rounding steps."""
    places = next((n for n in range(-3, 12) if np.allclose(old, old.round(n), 1e-9, 0)), 12)
    moved = [_rounded(new + steps * 10.0**-places) for steps in (-3, -2, -1, 1, 2, 3)]
    # Even where no moved value recurs, a few would among so many of so few digits.
    density = len(new) * len(old) * 10.0**-places / (np.ptp(old) or 1)
    chance = max(np.isin(moved, old).sum() / len(moved), min(density, 1))
    return bool(np.isin(new, old).sum() > chance + 4 * np.sqrt(chance))
