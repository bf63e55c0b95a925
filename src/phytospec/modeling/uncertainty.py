"""How far off a prediction may be, and whether a spectrum is like those trained on."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat, PositiveFloat

from phytospec.modeling.record import Array, Floats, Record

COVERAGE = 0.9

_FEWEST_FOR_A_TREND = 50
# Training rows cannot tell the error outside the domain. These cover 90% of the flagged leaves
# when models of four public campaigns predict each other. Most of that error is the campaign's
# offset, so it jumps at the edge and then grows slowly. Past the reach, PLS fell short of 90%.
_WIDENING, _GROWTH, _REACH = 3.0, 0.15, 30.0
_MOST_COMPONENTS = 10
_MOST_DOMAIN_ROWS = 2000
_MOST_TRIMMINGS = 3
# Times the 80th percentile: twice the highest limit.
_STRAY = 8
_LIMITS = ("leverage_limit", "residual_limit", "dissent_limit")
_REASONS = (
    "more extreme than the training spectra",
    "shaped unlike the training spectra",
    "the stack's members disagree",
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
    """

    mean: Array
    components: Array
    variances: Array
    leverage_limit: PositiveFloat
    residual_limit: PositiveFloat
    dissent_limit: PositiveFloat

    @classmethod
    def calibrate(
        cls, spectra: Floats, dissent: Floats, folds: list[np.ndarray]
    ) -> tuple[Self, Floats]:
        """Return the domain and each row's held-out `distance`, given its held-out dissent.

        Each limit is twice the 95th percentile over held-out rows, but at most four times the
        80th, which bad scans cannot set. Rows far beyond it shape no component either, or they
        would stretch the domain over spectra that the model knows nothing of.
        """
        n_components = min(_MOST_COMPONENTS, max(len(spectra) // 10, 1), spectra.shape[1])
        rounding = np.array([1e-6, 1e-9 * spectra.var(axis=0).sum() + 1e-30, 1e-30])
        held_out = np.zeros((len(spectra), 3))
        typical = np.ones(len(spectra), dtype=bool)
        for _ in range(_MOST_TRIMMINGS):
            for rows in folds:
                others = cls._of(spectra, np.setdiff1d(np.flatnonzero(typical), rows), n_components)
                held_out[rows] = others._statistics(spectra[rows], dissent[rows])
            usual, high = np.quantile(held_out, [0.8, 0.95], axis=0)
            strays = typical & (held_out > _STRAY * usual + rounding)[:, :2].any(axis=1)
            # With uneven groups, all the rows outside one fold may be strays.
            if not strays.any() or (typical & ~strays).sum() < max(map(len, folds)) + 2:
                break
            typical &= ~strays
        limits = np.minimum(2 * high, 4 * usual) + rounding
        update = dict(zip(_LIMITS, limits.tolist(), strict=True))
        domain = cls._of(spectra, np.flatnonzero(typical), n_components).model_copy(update=update)
        return domain, (held_out / limits).max(axis=1)

    def distance(self, spectra: Floats, dissent: Floats) -> Floats:
        """Each spectrum's distance, on a scale where the domain ends at 1."""
        return self._shares_of_limits(spectra, dissent).max(axis=1)

    def reasons(self, spectra: Floats, dissent: Floats) -> NDArray[np.str_]:
        """For each spectrum the limit that it passes furthest, in words; "" inside the domain."""
        shares = self._shares_of_limits(spectra, dissent)
        return np.where(shares.max(axis=1) > 1, np.array(_REASONS)[shares.argmax(axis=1)], "")

    def _shares_of_limits(self, spectra: Floats, dissent: Floats) -> Floats:
        return self._statistics(spectra, dissent) / [getattr(self, name) for name in _LIMITS]

    @classmethod
    def _of(cls, spectra: Floats, rows: NDArray[np.intp], n_components: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        spectra = spectra[rows[:: -(-len(rows) // _MOST_DOMAIN_ROWS)]]
        mean = spectra.mean(axis=0)
        _, values, vectors = randomized_svd(
            spectra - mean, n_components, power_iteration_normalizer="QR", random_state=0
        )
        kept = values > 1e-7 * values[0]
        return cls(
            mean=mean,
            components=vectors[kept].T,
            variances=values[kept] ** 2 / len(spectra),
            **dict.fromkeys(_LIMITS, 1.0),
        )

    def _statistics(self, spectra: Floats, dissent: Floats) -> Floats:
        centred = spectra - self.mean
        squares = (centred @ self.components) ** 2
        residual = np.einsum("ij,ij->i", centred, centred) - squares.sum(axis=1)
        return np.column_stack([squares @ (1 / self.variances), np.maximum(residual, 0), dissent])
