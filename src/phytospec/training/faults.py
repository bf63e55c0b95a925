"""Training rows that are plainly wrong: a slip in the lab value, or a bad scan."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from phytospec.case import Case
from phytospec.training.bad_scans import find_bad_scans
from phytospec.training.bad_values import find_bad_values

_NEIGHBOURS_IN_VALUE = 7


def find_faults(data: Case) -> NDArray[np.str_]:
    """For each row, why it must not be trained on; "" for a sound row.

    Rows that are only hard to predict, extreme or of a rare kind are sound. Faults are found
    while they make up less than about a fifth of the rows. No class loses half of its rows.
    """
    # Scans of one sample share its lab value, and must not vouch for each other.
    # Samples are numbered by value, and among equal values at random: bad scans come in runs.
    shuffled = np.random.default_rng(0).permutation(data.n_groups)
    groups = shuffled[np.unique(data.groups, return_inverse=True)[1]]
    samples = np.unique(np.column_stack([data.y, groups]), axis=0, return_inverse=True)[1].ravel()
    reasons = find_bad_scans(data.X).astype(object)
    reasons[_goes_with_the_target(reasons != "", data, samples)] = ""
    if not data.n_classes:
        sound = np.flatnonzero(reasons == "")
        _, first, sample = np.unique(samples[sound], return_index=True, return_inverse=True)
        reasons[sound] = find_bad_values(data.X[sound[first]], data.y[sound[first]])[sample]
    return reasons.astype(np.str_)


def _goes_with_the_target(
    marked: NDArray[np.bool_], data: Case, samples: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Where most rows of like target are marked too: the mark is then the signal, no accident."""
    if data.n_classes:
        return (np.bincount(data.y, marked) / np.maximum(np.bincount(data.y), 1))[data.y] >= 0.5
    shares = np.bincount(samples, marked) / np.bincount(samples)
    return uniform_filter1d(shares, _NEIGHBOURS_IN_VALUE, mode="mirror")[samples] > 0.5
