"""Choose the samples whose lab values would tell most about all the others."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phytospec.arrays import Floats
from phytospec.datasets.groups.replicates import number_replicates, objects_of
from phytospec.errors import InputError
from phytospec.io.metadata import choose_name
from phytospec.io.wording import counted, named, spectra_count
from phytospec.prediction.frames import beside, complete_rows, spectra_of
from phytospec.priors.library import ONE_CAMPAIGN
from phytospec.priors.metric import shapes_for
from phytospec.priors.prior import Prior
from phytospec.priors.process import uninformed
from phytospec.priors.sources import prior_for, source_of
from phytospec.spectra import Spectra
from phytospec.training.bad_scans import find_bad_scans
from phytospec.validation.splits import Rows

MOST_CHOSEN = 1000

_MOST_CANDIDATES = 3000
# Variances, where a trait's is about 1: of a lab value's error, an offset and a prior's slope.
_NOISE, _OFFSET, _SLOPE = 0.05, 10.0, 0.05


def choose(
    spectra: Spectra | ArrayLike,
    count: int,
    wavelengths: ArrayLike | None = None,
    *,
    group: str | ArrayLike | None = None,
    prior: Any = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Choose the samples to send to the lab, each the one that most lowers the doubt about all.

    Parameters
    ----------
    spectra : Spectra or (n_samples, n_bands)
    count : int
        How many samples or, with `group`, how many groups. Scans with one id are one sample.
    wavelengths : (n_bands,), optional
        In nm, for an array.
    group : str or (n_samples,), optional
        A column, or each row's group. Groups are chosen whole.
    prior : str, Model or path, optional
        The prior that the values will be used with. Samples are then chosen where it knows least.

    Returns
    -------
    table : DataFrame
        The chosen rows' metadata and `rank`, best first. Its index has their positions.
    notes : list of str
    """
    spectra = spectra_of(spectra, wavelengths)
    groups = _groups(spectra.meta, group)
    rows, whole = complete_rows(spectra)
    sound = find_bad_scans(whole.values) == ""
    rows, notes = rows[sound], []
    if len(unfit := np.delete(spectra.meta["id"].to_numpy(), rows)):
        notes.append(f"Passed over {spectra_count(len(unfit))} with faults: {named(unfit)}.")
    means = pd.DataFrame(whole.values[sound]).groupby(groups[rows], sort=False).mean()
    if not 1 <= count <= min(len(means), MOST_CHOSEN):
        raise InputError(
            f"the count must be from 1 to {min(len(means), MOST_CHOSEN):,}, as there are "
            f"{counted(len(means), 'sample' if group is None else 'group')} to choose from"
        )
    if len(means) > _MOST_CANDIDATES:
        means = means.sample(_MOST_CANDIDATES, random_state=0)
        notes.append(f"The choice is among {_MOST_CANDIDATES:,}, drawn at random.")
    chosen = most_telling(_covariance(means.to_numpy(), whole, prior), count)
    ranks = means.index[chosen].get_indexer(groups) + 1
    picked = np.flatnonzero(ranks)[np.argsort(ranks[ranks > 0], kind="stable")]
    table = beside(spectra.meta.iloc[picked], pd.DataFrame({"rank": ranks[picked]}))
    return table.set_axis(picked), notes


def most_telling(covariance: Floats, count: int) -> Rows:
    """Pick rows one by one, each for the greatest fall in the summed posterior variance."""
    covariance = covariance.copy()
    chosen: list[int] = []
    for _ in range(count):
        noisy = np.diag(covariance) + _NOISE
        gains = np.einsum("ij,ij->i", covariance, covariance) / noisy
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        covariance -= np.outer(covariance[best], covariance[best] / noisy[best])
    return np.array(chosen)


def _covariance(values: Floats, spectra: Spectra, choice: Any) -> Floats:
    grid = spectra.wavelengths
    if choice is None:
        features = values
        if len(grid) > 1:
            features = shapes_for(values, grid, grid, ONE_CAMPAIGN).features(values)
        return uninformed(features) + _OFFSET
    if not isinstance(choice, Prior):
        choice = source_of(choice, target=None)
    prior = prior_for(choice, values, grid if spectra.has_wavelengths else None, spectra.quantity)
    process = prior.process(values, grid)
    points = process.embedding.points(values)
    scores = process.scores(points)
    scores -= scores.mean()
    return process.covariance(points) + _OFFSET + _SLOPE * np.outer(scores, scores)


def _groups(meta: pd.DataFrame, group: str | ArrayLike | None) -> Any:
    meta = number_replicates(meta.reset_index(drop=True))
    if group is None:
        group = objects_of(meta)
    elif isinstance(group, str):
        group = meta[choose_name("column", group, meta)]
    groups = pd.Series(np.asarray(group))
    if len(groups) != len(meta):
        raise InputError(f"got {len(groups):,} groups for {spectra_count(len(meta))}")
    if groups.isna().any():
        raise InputError(f"the group is empty for {named(meta['id'][groups.isna()])}")
    return groups.astype(str).to_numpy()
