"""How far off a prediction may be, and whether a spectrum is like those trained on."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from phytospec.arrays import Floats
from phytospec.prediction.predictor import in_blocks
from phytospec.prediction.record import Array, Record, require_shape
from phytospec.prediction.windows import Window

COVERAGE = 0.9

_FEWEST_FOR_A_TREND = 50
# Training rows cannot tell the error outside the domain. These cover 90% of the flagged leaves
# when models of four public campaigns predict each other. Most of that error is the campaign's
# offset, so it jumps at the edge and then grows slowly. Past the reach, little is known.
_WIDENING, _GROWTH, _REACH = 2.7, 0.15, 100.0
_MOST_COMPONENTS = 10
_MOST_DOMAIN_ROWS = 2000
_MOST_TRIMMINGS = 3
# Times the 80th percentile, along the components and from them. A rare kind of sample lies far
# along a component of its own, while each bad scan is off in its own way.
_STRAY = np.array([8, 2.5])
_FEWEST_BANDS_FOR_DETAIL = 16
_MOST_DETAIL_FEATURES = 100
_REASONS = (
    "more extreme than the training spectra",
    "shaped unlike the training spectra",
    "the stack's members disagree on it",
    "differs from the training spectra in fine detail",
)


class ErrorBand(Record):
    """Conformal intervals, of half-width ``max(intercept + slope * prediction, floor)``.

    Attributes
    ----------
    widening, growth : float
        Outside the domain the half-width is multiplied by ``widening * distance ** growth``.
    reach : float or None
        The distance past which there is no interval.
    """

    coverage: float
    intercept: float
    slope: float
    floor: NonNegativeFloat
    widening: PositiveFloat = 1.0
    growth: NonNegativeFloat = 0.0
    reach: PositiveFloat | None = None

    @classmethod
    def calibrate(cls, measured: Floats, held_out: Floats) -> Self:
        """Scale a trend of error against prediction until it covers the held-out errors.

        This is cross-conformal prediction with normalised scores (Vovk, Annals of Mathematics and
        Artificial Intelligence 74 (2015) 9). Errors often grow with the trait, so one width for
        all would be too wide at the low end and too narrow at the high one.
        """
        n = len(measured)
        errors = np.abs(measured - held_out)
        sizes = np.minimum(errors, np.quantile(errors, 0.95)) + 1e-12 * np.abs(measured).max()
        centred = held_out - held_out.mean()
        has_trend = n >= _FEWEST_FOR_A_TREND and centred.any()
        slope = centred @ sizes / (centred @ centred) if has_trend else 0.0
        intercept, floor = sizes.mean() - slope * held_out.mean(), sizes.mean() / 2
        scores = np.sort(errors / np.maximum(intercept + slope * held_out, floor + 1e-300))
        factor = scores[min(int(np.ceil((n + 1) * COVERAGE)), n) - 1]
        return cls(
            coverage=COVERAGE,
            intercept=factor * intercept,
            slope=factor * slope,
            floor=factor * floor,
            widening=_WIDENING,
            growth=_GROWTH,
            reach=_REACH,
        )

    def half_widths(self, predictions: Floats, distances: Floats) -> Floats:
        """Half-widths for predictions at these `Domain.distance`s; NaN where none is honest."""
        inside = np.maximum(self.intercept + self.slope * predictions, self.floor)
        factors = np.where(distances > 1, self.widening * distances**self.growth, 1)
        return np.where(distances > (self.reach or np.inf), np.nan, inside * factors)


class Detail(Record):
    """A limit on what the main components of the training spectra's curvature leave.

    Another instrument or protocol changes a spectrum little beside the differences between
    samples, but enough to bias a model. It shows in the curvature.

    Attributes
    ----------
    scale, mean : (n_features,)
        The window's features are multiplied by `scale`, then centred.
    components : (n_features, n_components)
    """

    window: Window
    scale: Array
    mean: Array
    components: Array
    limit: PositiveFloat

    @classmethod
    def calibrate(cls, spectra: Floats, folds: list[np.ndarray]) -> tuple[Self, Floats]:
        """Return the limit and each row's held-out `distance`."""
        n_bands = spectra.shape[1]
        n_features = min(n_bands, _MOST_DETAIL_FEATURES)
        window = Window(start=0, stop=n_bands, n_features=n_features, snv=True, derivative=2)
        features = in_blocks(window.features, spectra)
        spread = np.quantile(np.abs(features - np.median(features, axis=0)), 0.8, axis=0)
        scale = 1 / np.maximum(spread, 1e-3 * spread.max() + 1e-9)
        space, held_out = _cross_validated_space(features * scale, folds)
        limit = _limit(held_out[:, 1]) + 1e-6
        detail = cls(
            window=window, scale=scale, mean=space.mean, components=space.components, limit=limit
        )
        return detail, held_out[:, 1] / limit

    def distance(self, spectra: Floats) -> Floats:
        space = _Space(self.mean, self.components, np.ones(self.components.shape[1]))
        return space.statistics(self.window.features(spectra) * self.scale)[:, 1] / self.limit


class Domain(Record):
    """Limits on a spectrum's distance within, and from, the training spectra's main components.

    Attributes
    ----------
    mean : (n_bands,)
    components : (n_bands, n_components)
    variances : (n_components,)
    leverage_limit, residual_limit : float
        For Hotelling's T², and for the squared norm of what the components leave.
    dissent_limit : float
        For `Predictor.predict_with_dissent`. Noise that is small beside the components can still
        upset members that read derivatives, and then they disagree.
    detail : Detail or None
        None with too few bands.
    """

    mean: Array
    components: Array
    variances: Array
    leverage_limit: PositiveFloat
    residual_limit: PositiveFloat
    dissent_limit: PositiveFloat
    detail: Detail | None = None

    @classmethod
    def calibrate(
        cls, spectra: Floats, dissent: Floats, folds: list[np.ndarray]
    ) -> tuple[Self, Floats]:
        """Return the domain and each row's held-out `distance`, given its held-out dissent."""
        space, statistics = _cross_validated_space(spectra, folds)
        held_out = np.column_stack([statistics, dissent])
        rounding = [1e-6, 1e-9 * space.variances.sum() + 1e-30, 1e-30]
        limits = np.array([_limit(column) for column in held_out.T]) + rounding
        detail, distances = None, (held_out / limits).max(axis=1)
        if spectra.shape[1] >= _FEWEST_BANDS_FOR_DETAIL:
            detail, in_detail = Detail.calibrate(spectra, folds)
            distances = np.maximum(distances, in_detail)
        domain = cls(
            **space._asdict(),
            leverage_limit=limits[0],
            residual_limit=limits[1],
            dissent_limit=limits[2],
            detail=detail,
        )
        return domain, distances

    def distance(self, spectra: Floats, dissent: Floats) -> Floats:
        """Each spectrum's distance, on a scale where the domain ends at 1."""
        return self.shares_of_limits(spectra, dissent).max(axis=1)

    def reasons(self, spectra: Floats, dissent: Floats) -> NDArray[np.str_]:
        """For each spectrum the limit that it passes furthest, in words; "" inside the domain."""
        shares = self.shares_of_limits(spectra, dissent)
        return np.where(shares.max(axis=1) > 1, np.array(_REASONS)[shares.argmax(axis=1)], "")

    def shares_of_limits(self, spectra: Floats, dissent: Floats) -> Floats:
        """A column each for T², the residual, the dissent and any detail, over its limit."""
        statistics = _Space(self.mean, self.components, self.variances).statistics(spectra)
        shares = [
            statistics / [self.leverage_limit, self.residual_limit],
            dissent / self.dissent_limit,
        ]
        if self.detail:
            shares.append(self.detail.distance(spectra))
        return np.column_stack(shares)

    @model_validator(mode="after")
    def _check_detail(self) -> Self:
        if self.detail:
            window, components = self.detail.window, self.detail.components
            if not window.start + window.n_features <= window.stop <= self.mean.size:
                raise ValueError("the domain's window lies outside the bands")
            require_shape("scale", self.detail.scale, window.n_features)
            require_shape("mean", self.detail.mean, window.n_features)
            require_shape(
                "components", components, window.n_features, components.size // window.n_features
            )
        return self


class _Space(NamedTuple):
    """Principal components."""

    mean: Floats
    components: Floats
    variances: Floats

    def statistics(self, points: Floats) -> Floats:
        """For each point, Hotelling's T² and the squared norm of what the components leave."""
        components = self.components.astype(points.dtype, copy=False)
        left = points - self.mean.astype(points.dtype, copy=False)
        scores = left @ components
        left -= scores @ components.T
        return np.column_stack([scores**2 @ (1 / self.variances), np.vecdot(left, left)])


def _limit(held_out: Floats) -> float:
    """Twice the 95th percentile, but at most four times the 80th. Rows past that have no say."""
    usual, high = np.quantile(held_out[held_out <= 4 * np.quantile(held_out, 0.8)], [0.8, 0.95])
    return float(min(2 * high, 4 * usual))


def _cross_validated_space(points: Floats, folds: list[np.ndarray]) -> tuple[_Space, Floats]:
    """The components of the typical rows, and every row's held-out statistics.

    A stray row would take a component for itself, and stretch the domain along it.
    """
    n_components = min(_MOST_COMPONENTS, max(len(points) // 10, 1), points.shape[1])
    held_out = np.zeros((len(points), 2))
    typical = np.ones(len(points), dtype=bool)
    for _ in range(_MOST_TRIMMINGS):
        for rows in folds:
            others = np.setdiff1d(np.flatnonzero(typical), rows)
            space = _space(points, others, n_components)
            held_out[rows] = space.statistics(points[rows])
        bounds = _STRAY * np.quantile(held_out, 0.8, axis=0) + [0, 1e-9 * space.variances.sum()]
        remaining = typical & (held_out <= bounds).all(axis=1)
        # With uneven groups, all the rows outside one fold may be strays.
        if remaining.sum() == typical.sum() or remaining.sum() < max(map(len, folds)) + 2:
            break
        typical = remaining
    return _space(points, np.flatnonzero(typical), n_components), held_out


def _space(points: Floats, rows: NDArray[np.intp], n_components: int) -> _Space:
    from sklearn.utils.extmath import randomized_svd

    points = points[rows[:: -(-len(rows) // _MOST_DOMAIN_ROWS)]]
    mean = points.mean(axis=0)
    _, values, vectors = randomized_svd(
        points - mean, n_components, n_iter=3, power_iteration_normalizer="QR", random_state=0
    )
    kept = values > 1e-7 * values[0]
    return _Space(mean, vectors[kept].T, values[kept] ** 2 / len(points))
