"""Lab values that cannot be right: a slipped decimal, or a code such as -99 or 0 for "missing".

Each value is compared with what a quick model of the other rows expects from its spectrum. That
model is a Gaussian process, so it expects less firmly of a spectrum that is unlike the others.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Flags, Floats
from phytospec.prediction.predictor import in_blocks, matern
from phytospec.prediction.windows import Window
from phytospec.training.ridge import PENALTIES

_REASONS = (
    "lab value seems to stand for missing",
    "lab value far too high, as from a slipped decimal",
    "lab value far too low, as from a slipped decimal",
    "lab value far from what the spectrum implies",
)
_CODES = (0, -1, -9, *(sign * nines for sign in (1, -1) for nines in (99, 99.9, 999, 999.9, 9999)))
_FEWEST_VALUES = 7
_MOST_FITTED_ROWS = 400
_MOST_FEATURES = 100
_MOST_REFITS = 3
# In standard deviations: left out of the quick model; wrong if a slip or a code explains it; wrong.
_SUSPECT, _EXPLAINED, _GROSS = 4, 5, 15
# A slip of ten times must look like one of at least this many.
_SMALLEST_SLIP = 4
# A value that more of the rows share is the trait's floor or ceiling, such as a severity of 0.
_COMMON = 0.3


@dataclass(frozen=True, eq=False)
class _Expected:
    """What the other rows imply for each row, and how many standard deviations off its value is."""

    values: Floats
    deviations: Floats


def find_bad_values(spectra: Floats, values: Floats) -> NDArray[np.str_]:
    """For each of (n_samples,) separately measured values, why it cannot be right, or ""."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    is_common = counts[which] > _COMMON * len(values)
    is_code = _may_be_code(values) & ~(is_common & (np.abs(values) <= 1))
    usable = ~is_code
    if (usable & ~is_common).sum() < _FEWEST_VALUES:
        is_beyond = np.abs(values) > 10 * np.abs(values[usable]).max(initial=0)
        return np.where(is_code & is_beyond, _REASONS[0], "")

    # Water potentials and isotope ratios are negative, and slip in the same way.
    sizes = -values if np.median(values[usable & ~is_common]) < 0 else values
    features = _features(spectra)
    plain = _expect_robustly(features, sizes, usable, is_common)
    off = np.abs(plain.deviations)

    # A trait that crosses zero is lifted clear of it, for the sake of logarithms.
    lift = -4 * min(sizes[usable & (off <= _SUSPECT)].min(), 0)
    lifted = sizes + lift
    positive = lifted > 0
    logs = np.log(np.where(positive, lifted, 1))
    logged = _expect_robustly(features, logs, usable & positive, is_common)
    # The tail of a skewed trait is far off on one of the two scales only.
    is_far = positive & (np.abs(logged.deviations) > _EXPLAINED) & (off > _SUSPECT)
    low, high = np.sort([plain.values + lift, np.exp(logged.values)], axis=0)
    too_high = is_far & (lifted > high * _SMALLEST_SLIP)
    too_low = is_far & (lifted < low / _SMALLEST_SLIP)
    is_very_far = positive & (np.abs(logged.deviations) > 2 * _EXPLAINED)
    gross = (is_very_far | (lifted < 0)) & (off > _GROSS)

    missing = np.zeros(len(values), dtype=bool)
    for code in np.unique(values[is_code]):
        rows = values == code
        missing |= rows & (off > _EXPLAINED + 1)
        if np.median(off[rows]) > _SUSPECT:
            missing[rows] = _all_or_clear(off[rows])
    is_certain = missing & (values != 0)
    if (zeros := is_code & (values == 0)).any() and _are_out_of_place(zeros, sizes, plain, usable):
        missing[zeros] = is_certain[zeros] = _all_or_clear(off[zeros])

    marks = np.array([missing, too_high, too_low, gross]) & (is_code | ~is_common)
    if marks.any():
        directions = np.sign(plain.deviations) * marks.any(axis=0)
        marks &= is_certain | ~_bear_each_other_out(features, directions)
    return np.select(list(marks), _REASONS, "")


def _all_or_clear(off: Floats) -> Flags:
    """Which rows of a known code are missing: all, unless many fit it, as true zeros would."""
    return (off > 2) | (np.mean(off > 2) >= 0.8)


def _are_out_of_place(zeros: Flags, sizes: Floats, expected: _Expected, usable: Flags) -> bool:
    """Whether the spectra tell the trait, and put the zeros among ordinary values.

    True zeros lie at the trait's low end. A batch that never reached the lab lies anywhere.
    """
    errors = (sizes - expected.values)[usable]
    has_skill = _spread(errors) < 0.75 * _spread(sizes[usable] - np.median(sizes[usable]))
    is_ordinary = np.median(expected.values[zeros]) > np.quantile(expected.values[usable], 0.15)
    is_far = np.median(np.abs(expected.deviations[zeros])) > max(2.5, _SUSPECT / zeros.sum())
    return bool(has_skill and is_ordinary and is_far)


def _may_be_code(values: Floats) -> Flags:
    """Zeros, -99, 999 and the like, where they lie beyond nearly all other values."""
    is_round = np.isin(values, _CODES)
    if is_round.all():
        return ~is_round
    low, high = np.quantile(values[~is_round], [0.02, 0.98])
    return is_round & ((values < low) | (values > high))


def _features(spectra: Floats) -> Floats:
    """The spectrum and the slope of its shape, with a mean squared norm near 1."""
    n_bands = spectra.shape[1]
    windows = [Window(start=0, stop=n_bands, n_features=min(n_bands, _MOST_FEATURES))]
    if n_bands >= 16:
        windows.append(windows[0].model_copy(update={"snv": True, "derivative": 1}))
    features = in_blocks(
        lambda rows: np.hstack([window.features(rows) for window in windows]), spectra
    )
    spread = features.std(axis=0)
    varies = spread > 1e-10 * np.abs(features).max(axis=0)
    centred = (features - features.mean(axis=0)) * varies
    return centred / np.where(varies, spread, 1) / np.sqrt(max(varies.sum(), 1))


def _expect_robustly(
    features: Floats, targets: Floats, usable: Flags, is_common: Flags
) -> _Expected:
    """Fit without the values that lie far from the rest, then without those that fit badly."""
    # Rows on a floor or ceiling are predicted too well to tell how far off the others may be.
    telling = usable & ~is_common
    centred = targets - np.median(targets[telling])
    trusted = usable & (is_common | (np.abs(centred) <= _SUSPECT * _spread(centred[telling])))
    for _ in range(_MOST_REFITS):
        values, doubts = _held_out(features, targets, trusted)
        errors = (targets - values) / doubts
        # The spread of few errors is itself uncertain.
        deviations = errors / (_spread(errors[telling]) * (1 + 5 / telling.sum()))
        before, trusted = trusted, usable & (np.abs(deviations) <= _SUSPECT)
        if np.array_equal(before, trusted):
            break
    return _Expected(values, deviations)


def _spread(errors: Floats) -> float:
    """The standard deviation of normal errors, which a fifth of wild ones cannot inflate much."""
    return float(np.quantile(np.abs(errors), 0.8, method="lower") / 1.28 + 1e-100)


def _bear_each_other_out(features: Floats, directions: Floats) -> Flags:
    """Which doubted rows resemble those doubted in the same direction, 1 or -1, more than the rest.

    A rare species' values and the zeros of healthy plants go with their spectra; slips do not.
    """
    every = np.ones(len(directions), dtype=bool)
    return _held_out(features, directions, every, first=directions != 0)[0] * directions > 0.5


def _held_out(
    features: Floats, targets: Floats, fitted: Flags, first: Flags | None = None
) -> tuple[Floats, Floats]:
    """Each row's prediction from the other `fitted` rows, and its relative standard deviation."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(fitted))
    if first is not None:
        rows = np.r_[rows[first[rows]][: _MOST_FITTED_ROWS // 4], rows[~first[rows]]]
    rows = rows[:_MOST_FITTED_ROWS]
    known, mean = features[rows], targets[rows].mean()

    def kernel(some: Floats) -> Floats:
        return 1 + some @ known.T + matern(some, known, 8.0)

    eigenvalues, vectors = np.linalg.eigh(kernel(known))
    inverses = 1 / (np.maximum(eigenvalues, 0) + PENALTIES[:, None])
    duals = (inverses * ((targets[rows] - mean) @ vectors)) @ vectors.T
    precisions = inverses @ (vectors**2).T
    best = np.abs(duals / precisions).mean(axis=1).argmin()

    def predict(some: Floats) -> Floats:
        similar = kernel(some)
        prior = 2 + (some**2).sum(axis=1) + PENALTIES[best]
        variances = prior - (similar @ vectors) ** 2 @ inverses[best]
        return np.column_stack([mean + similar @ duals[best], variances])

    values, variances = in_blocks(predict, features).T
    values[rows] = targets[rows] - duals[best] / precisions[best]
    variances[rows] = 1 / precisions[best]
    return values, np.sqrt(np.maximum(variances, PENALTIES[best]))
