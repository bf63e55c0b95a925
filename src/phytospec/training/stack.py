"""The stack: kernel ridge models on many windows of the spectrum, averaged with the PLS baseline.

Which range and which transform carry a trait differs from one data set to the next, and picking
the single best is noisy. So every candidate is fitted, and its held-out predictions set its weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.grid import find_gaps
from phytospec.prediction.predictor import Member, Predictor, Softmax, matern
from phytospec.prediction.windows import Window, Windowed
from phytospec.training.baseline import fit_baseline
from phytospec.training.calibration import fit_softmax
from phytospec.training.logistic import fit_logistic
from phytospec.training.ridge import RidgeFit, exact_ridge, landmark_ridge
from phytospec.validation.splits import Rows

MAX_FEATURES = 400
FEWEST_WINDOW_BANDS = 8
# Past this many rows, candidates are screened on two thirds as many, and the best see every row.
SCREENING_ROWS = 600
SCREENED_CANDIDATES = 10
# Past this many rows no n x n matrix is formed.
EXACT_ROWS = 1500
LANDMARKS = 1000
# With landmarks, this many held-out groups suffice to choose a penalty.
_CHOOSING_GROUPS = 300

# Squared length scales of the Matérn kernel, on features whose mean squared norm is 1.
_WIDE, _NARROW = 8.0, 2.0
# How many held-out RMSEs a member may stray from the weighted median.
_MAX_DEVIATION = 2.0
_SMALLEST_WEIGHT = 0.005
# A coarse window has this many times fewer features, and so is smoothed as much more.
_COARSER = 3


@dataclass(frozen=True)
class Candidate:
    """A window and a kernel. The linear part extrapolates, and the Matérn part bends."""

    window: Window
    standardise: bool = True
    linear: bool = True
    squared_length: float | None = _WIDE

    def kernel(self, rows: Floats, landmarks: Floats) -> Floats:
        if self.squared_length is None:
            return rows @ landmarks.T
        return matern(rows, landmarks, self.squared_length, plus_linear=self.linear)


@dataclass(frozen=True, eq=False)
class _Tried:
    candidate: Candidate
    member: Member
    held_out: Floats


def fit_stack(data: Case) -> Predictor:
    """Fit every candidate and the baseline, and weight them by their held-out predictions."""
    candidates = list(candidates_for(data))
    if len(data.y) > SCREENING_ROWS:
        candidates = _screen(candidates, data.take(data.sample(2 * SCREENING_ROWS // 3)))
    n_rows, n_bands = data.X.shape
    landmarks = data.sample(n_rows if n_rows <= EXACT_ROWS else min(40 * n_bands, LANDMARKS))
    fitted = _fit_all(candidates, data, landmarks)
    baseline = fit_baseline(data)

    held_out = np.array([baseline.held_out, *(fit.held_out for fit in fitted)])
    weights = stacking_weights(held_out - data.Y, data.n_groups)
    weights = _lean_on_baseline(weights, held_out - data.Y, n_rows)
    scores = np.tensordot(weights, held_out, axes=1)
    rmse = np.sqrt(np.mean((scores - data.Y) ** 2))
    calibration = fit_softmax(data, scores)
    logistic: tuple[Member, ...] = ()
    recalibration = None
    if calibration:
        logistic, recalibration = _logistic(data, calibration.probabilities(scores))
    return Predictor(
        coef=baseline.predictor.coef,
        intercept=baseline.predictor.intercept,
        members=tuple(
            fit.member.model_copy(update={"weight": float(weight)})
            for fit, weight in zip(fitted, weights[1:], strict=True)
            if weight > 0
        ),
        landmarks=data.X[landmarks],
        max_deviation=None if data.n_classes else _MAX_DEVIATION * rmse,
        calibration=calibration,
        logistic=logistic,
        recalibration=recalibration,
    )


def _logistic(data: Case, calibrated: Floats) -> tuple[tuple[Member, ...], Softmax | None]:
    """Logistic members, weighted against the stack's held-out probabilities, and a calibration.

    Among many classes, least squares tends to miss those that lie between others.
    """
    n_bands = data.X.shape[1]
    window = window_of(data, 0, n_bands, MAX_FEATURES, None).model_copy(
        update={"snv": n_bands >= 16}
    )
    features = window.features(data.X)
    mean, scale = features.mean(axis=0), _scale(features, standardise=True)
    fits = [fit_logistic((features - mean) * scale, data, C) for C in (10, 100)]
    held_out = np.array([calibrated, *(fit[2] for fit in fits)])
    weights = stacking_weights(held_out - data.Y, data.n_groups)
    members = tuple(
        Member(window=window, mean=mean, scale=scale, coef=coef, intercept=intercept, weight=weight)
        for (coef, intercept, _), weight in zip(fits, weights[1:], strict=True)
        if weight > 0
    )
    logits = np.log(np.tensordot(weights, held_out, 1) + 1e-12)
    return members, fit_softmax(data, logits, are_logits=True)


def candidates_for(data: Case) -> Iterator[Candidate]:
    """The candidates for the whole range, 3 overlapping halves and 7 overlapping quarters."""
    n_bands = data.X.shape[1]
    floors: list[float | None] = [None]
    if (floor := log_floor(data.X)) is not None:
        floors.append(floor)
    for floor, parts in product(floors, (1, 2, 4)):
        if parts > 1 and n_bands < parts * FEWEST_WINDOW_BANDS:
            continue
        for position in range(2 * parts - 1):
            start, stop = (n_bands * edge // (2 * parts) for edge in (position, position + 2))
            window = window_of(data, start, stop, MAX_FEATURES // parts, floor)
            yield from _window_candidates(window, parts, has_twin=floor != floors[-1])


def window_of(data: Case, start: int, stop: int, most_features: int, floor: float | None) -> Window:
    gaps = np.flatnonzero(find_gaps(data.wavelengths)) + 1
    return Window(
        start=start,
        stop=stop,
        n_features=min(stop - start, most_features),
        log_floor=floor,
        gaps=tuple(int(gap) for gap in gaps if start < gap < stop),
    )


def log_floor(spectra: Floats) -> float | None:
    """Where to cut off log(1/value); None if too many values are not positive for a logarithm."""
    spectra = spectra[:: -(-len(spectra) // SCREENING_ROWS)]
    return 0.02 * float(np.median(spectra)) if np.mean(spectra > 0) >= 0.95 else None


def _window_candidates(plain: Window, parts: int, has_twin: bool) -> Iterator[Candidate]:
    """`has_twin` says that the same bands are also read as log(1/value)."""

    def window(derivative: int, snv: bool, coarse: bool = False) -> Window:
        n_features = plain.n_features // _COARSER if coarse else plain.n_features
        changes = {"derivative": derivative, "snv": snv, "n_features": n_features}
        return plain.model_copy(update=changes)

    has_shape, is_whole = plain.n_features >= 4, parts == 1
    is_fine = plain.n_features >= _COARSER * FEWEST_WINDOW_BANDS
    yield Candidate(plain, standardise=False, squared_length=None)
    if is_fine and has_twin and not is_whole:
        # Slopes on the two scales say much the same, so these are smoothed more instead.
        yield Candidate(window(1, snv=True, coarse=True))
    elif has_shape:
        yield Candidate(window(1, snv=False))
        yield Candidate(window(1, snv=True))
    if is_fine and parts <= 2:
        yield Candidate(window(2, snv=True, coarse=True))
    if is_whole:
        yield Candidate(plain)
        yield Candidate(plain, linear=False, squared_length=_NARROW)
    if is_whole and has_shape:
        yield Candidate(window(0, snv=True))
        yield Candidate(window(2, snv=True))
        yield Candidate(window(1, snv=True), standardise=False, squared_length=None)
        yield Candidate(window(1, snv=True), linear=False, squared_length=_NARROW)


def _screen(candidates: list[Candidate], sample: Case) -> list[Candidate]:
    fitted = _fit_all(candidates, sample, np.arange(len(sample.y)))
    errors = np.array([fit.held_out for fit in fitted]) - sample.Y
    merit = dict.fromkeys(candidates, 0.0)
    for fit, weight in zip(fitted, stacking_weights(errors, sample.n_groups), strict=True):
        merit[fit.candidate] += weight
    useful = sorted((c for c in candidates if merit[c] > 0), key=lambda c: -merit[c])
    # The narrow kernels gain most from more rows, so a sample cannot rule them out.
    narrow = [candidate for candidate in candidates if not candidate.linear]
    return list(dict.fromkeys(narrow + useful))[:SCREENED_CANDIDATES]


def _fit_all(candidates: list[Candidate], data: Case, landmarks: Rows) -> list[_Tried]:
    with_root = not data.n_classes and data.y.min() >= 0
    targets = np.stack([data.Y, np.sqrt(data.Y)] if with_root else [data.Y], axis=1)
    is_exact = len(landmarks) == len(data.y)
    row_by_row = is_exact and data.n_groups == len(data.y)
    folds = [] if row_by_row else [test for _, test in data.splits(10 if is_exact else 5)]
    windowed, fitted = Windowed(data.X), list[_Tried]()
    for candidate in candidates:
        features = windowed.features(candidate.window)
        mean, scale = features.mean(axis=0), _scale(features, candidate.standardise)
        features = (features - mean) * scale
        if is_exact:
            ridge = exact_ridge(candidate.kernel(features, features), targets, folds or None)
        else:
            n_choosing = min(-(-len(folds) * _CHOOSING_GROUPS // data.n_groups), len(folds))
            ridge = landmark_ridge(
                candidate.kernel, features, landmarks, targets, folds, n_choosing
            )
        fitted += _variants(candidate, ridge, mean, scale, features[landmarks])
    return fitted


def _variants(
    candidate: Candidate, ridge: RidgeFit, mean: Floats, scale: Floats, landmarks: Floats
) -> Iterator[_Tried]:
    """A member for the target, and perhaps one for its square root."""
    for variant in range(len(ridge.intercept)):
        dual, held_out = ridge.dual[:, variant], ridge.held_out[:, variant]
        member = Member(
            window=candidate.window,
            mean=mean,
            scale=scale,
            coef=landmarks.T @ dual * candidate.linear,
            intercept=ridge.intercept[variant],
            dual=dual if candidate.squared_length else None,
            squared_length=candidate.squared_length,
            square_root=variant == 1,
            weight=0,
        )
        yield _Tried(candidate, member, np.maximum(held_out, 0) ** 2 if variant else held_out)


def _scale(features: Floats, standardise: bool) -> Floats:
    """Factors that give the centred features a mean squared norm of 1, and constant ones 0."""
    spread = features.std(axis=0)
    varies = spread > 1e-10 * np.abs(features).max() + 1e-100
    if not varies.any():
        return np.zeros_like(spread)
    factors = varies / np.where(varies, spread, 1) if standardise else varies * 1.0
    return factors / np.linalg.norm(factors * spread)


def stacking_weights(errors: Floats, n_groups: int) -> Floats:
    """Non-negative weights that sum to 1 and minimise the averaged (n_members, ...) errors.

    A ridge penalty spreads the weight over similar members, the more so the fewer the groups.
    """
    errors = errors.reshape(len(errors), -1)
    products = errors @ errors.T
    sizes = np.sqrt(np.diag(products))
    if sizes.min() <= 1e-12 * sizes.max():
        return np.eye(len(errors))[sizes.argmin()]
    penalty = np.clip(200 / n_groups, 0.05, 3)
    root = np.linalg.cholesky(products / np.outer(sizes, sizes) + penalty * np.eye(len(errors)))
    # Minimising w'Cw on the simplex is this least squares problem, up to the scale of w.
    weights = nnls(root.T, solve_triangular(root, sizes.min() / sizes, lower=True))[0] / sizes
    weights[weights < min(_SMALLEST_WEIGHT * weights.sum(), weights.max() / 4)] = 0
    return weights / weights.sum()


def _lean_on_baseline(weights: Floats, errors: Floats, n_samples: int) -> Floats:
    """Among many members some look good by luck, so few rows must show a clear gain to count."""
    stacked, baseline = np.mean(np.tensordot(weights, errors, 1) ** 2), np.mean(errors[0] ** 2)
    share = min(8 / n_samples, 0.5) * (stacked / baseline if stacked < baseline else 1)
    weights = weights * (1 - share)
    weights[0] += share
    return weights
