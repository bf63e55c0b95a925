"""A fitted model as plain arrays. It needs NumPy alone, so predicting starts quickly."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from phytospec.arrays import Floats
from phytospec.prediction.record import Array, Record, require_shape
from phytospec.prediction.windows import Window, Windowed

# Single precision comes with few landmarks, so there the calls cost more than the cache saves.
_BLOCK_ROWS, _SINGLE_PRECISION_BLOCK_ROWS = 512, 4096


def matern(
    rows: Floats, landmarks: Floats, squared_length: float, plus_linear: bool = False
) -> Floats:
    """The Matérn 5/2 kernel between two sets of feature vectors, or its sum with their products."""
    products, factor = rows @ landmarks.T, 5 / squared_length
    r = np.multiply(products, -2 * factor, out=None if plus_linear else products)
    r += factor * np.vecdot(rows, rows)[:, None]
    r += factor * np.vecdot(landmarks, landmarks)
    kernel = matern_curve(r)
    if plus_linear:
        kernel += products
    return kernel


def matern_curve(squares: Floats) -> Floats:
    """(1 + r + r²/3) / exp(r), from `squares` of r, which are overwritten."""
    r = np.sqrt(np.abs(squares, out=squares), out=squares)  # only rounding makes one negative
    curve = r * (1 / 3)
    curve += 1
    curve *= r
    curve += 1
    with np.errstate(over="ignore"):
        curve /= np.exp(r, out=r)
    return curve


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def in_blocks(function: Callable[[Floats], Floats], rows: Floats) -> Floats:
    """Apply a row-wise function a few rows at a time, which keeps its temporaries in the cache."""
    size = _SINGLE_PRECISION_BLOCK_ROWS if rows.dtype == np.float32 else _BLOCK_ROWS
    starts = range(0, max(len(rows), 1), size)
    return np.concatenate([function(rows[start : start + size]) for start in starts])


class Member(Record):
    """Kernel ridge regression on one window: a linear part, and optionally a Matérn part.

    Attributes
    ----------
    mean, scale : (n_features,)
        Features are centred, then multiplied by `scale`.
    coef : (n_features, n_outputs)
    dual : (n_landmarks, n_outputs) or None
    square_root : bool
        Whether the member predicts the square root of the target.
    """

    window: Window
    mean: Array
    scale: Array
    coef: Array
    intercept: Array
    dual: Array | None = None
    squared_length: PositiveFloat | None = None
    square_root: bool = False
    weight: NonNegativeFloat

    def features(self, windowed: Windowed) -> Floats:
        return (windowed.features(self.window) - self.mean) * self.scale

    def finish(self, sums: Floats) -> Floats:
        """The predictions, from the sums of the linear and the Matérn part."""
        outputs = sums + self.intercept
        return np.maximum(outputs, 0) ** 2 if self.square_root else outputs


class Siblings(NamedTuple):
    """Members that share features and kernel, with their weights side by side."""

    members: list[Member]
    coef: Floats
    landmarks: Floats | None = None
    dual: Floats | None = None

    @classmethod
    def of(cls, members: list[Member], landmarks: Windowed) -> Self:
        coef = np.hstack([one.coef for one in members])
        if not (duals := [one.dual for one in members if one.dual is not None]):
            return cls(members, coef)
        return cls(members, coef, members[0].features(landmarks), np.hstack(duals))

    def predict(self, windowed: Windowed) -> list[Floats]:
        first = self.members[0]
        features = first.features(windowed)
        sums = features @ self.coef
        if self.landmarks is not None and self.dual is not None and first.squared_length:
            sums += matern(features, self.landmarks, first.squared_length) @ self.dual
        return self.finish(sums)

    def finish(self, sums: Floats) -> list[Floats]:
        by_member = sums.reshape(len(sums), len(self.members), len(self.members[0].intercept))
        return [one.finish(by_member[:, at]) for at, one in enumerate(self.members)]


class Softmax(Record):
    """Class probabilities are ``softmax(slope * scores + offsets)``."""

    slope: NonNegativeFloat
    offsets: Array

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(self.slope * scores + self.offsets)


class Predictor(Record):
    """A linear model, alone or averaged with kernel members.

    Attributes
    ----------
    coef : (n_inputs, n_outputs)
    intercept : (n_outputs,)
        The linear model, whose weight is what the members leave. Regression has one output, and
        classification one a class.
    landmarks : (n_landmarks, n_inputs) or None
        The training spectra that the members compare a new one with.
    max_deviation : float or None
        Before averaging, predictions are pulled to within this of their weighted median.
    logistic : tuple of Member
        Linear members that give logits. Their probabilities are averaged with the calibrated
        ones, which have the weight that they leave.
    recalibration : Softmax or None
        Calibrates the logarithms of that average.
    filters : (n_bands, n_inputs) or None
        If given, everything else works on ``spectra @ filters``.
    """

    coef: Array
    intercept: Array
    members: tuple[Member, ...] = ()
    landmarks: Array | None = None
    max_deviation: NonNegativeFloat | None = None
    calibration: Softmax | None = None
    logistic: tuple[Member, ...] = ()
    recalibration: Softmax | None = None
    filters: Array | None = None

    @property
    def n_bands(self) -> int:
        return len(self.coef if self.filters is None else self.filters)

    @property
    def weights(self) -> Floats:
        """The linear model's weight, then each member's."""
        weights = [member.weight for member in self.members]
        return np.array([max(1 - sum(weights), 0), *weights])

    @property
    def calibrated_weight(self) -> float:
        """The weight that the logistic members leave to all the others."""
        return max(1 - sum(member.weight for member in self.logistic), 0)

    def predict(self, spectra: Floats) -> Floats:
        """Give (n_samples,) values or (n_samples, n_classes) probabilities."""
        return self.predict_with_dissent(spectra)[0]

    def predict_with_dissent(self, spectra: Floats) -> tuple[Floats, Floats]:
        """Give `predict`, and the members' (n_samples,) weighted mean squared distance from it."""
        both = in_blocks(self._outputs_and_dissent, self.inputs(spectra))
        return both[:, :-1] if self.calibration else both[:, 0], both[:, -1]

    def inputs(self, spectra: Floats) -> Floats:
        """The filters' readings, or the spectra themselves where there are no filters."""
        return spectra if self.filters is None else spectra @ self.filters

    def _outputs_and_dissent(self, spectra: Floats) -> Floats:
        windowed = Windowed(spectra)
        outputs = [windowed.values @ self.coef.astype(windowed.values.dtype) + self.intercept]
        for siblings in self.siblings:
            outputs += siblings.predict(windowed)
        stacked = np.array(outputs)
        scores = robust_average(stacked, self.weights, self.max_deviation)
        dissent = self.weights @ ((stacked - scores) ** 2).sum(axis=2)
        if self.calibration:
            scores = self.calibration.probabilities(scores) * self.calibrated_weight
            for member in self.logistic:
                scores += member.weight * softmax(
                    member.finish(member.features(windowed) @ member.coef)
                )
        if self.recalibration:
            scores = self.recalibration.probabilities(np.log(scores + 1e-300))
        return np.column_stack([scores, dissent])

    @cached_property
    def siblings(self) -> list[Siblings]:
        windowed = Windowed(
            np.empty((0, len(self.coef))) if self.landmarks is None else self.landmarks
        )
        runs = groupby(
            self.members,
            lambda m: (m.window, m.squared_length, m.dual is None, m.mean.data, m.scale.data),
        )
        return [Siblings.of(list(run), windowed) for _, run in runs]

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if self.coef.ndim != 2:
            raise ValueError("coef must have a row a band and a column an output")
        n_inputs, n_outputs = self.coef.shape
        require_shape("intercept", self.intercept, n_outputs)
        n_landmarks = 0 if self.landmarks is None else self.landmarks.size // max(n_inputs, 1)
        if self.landmarks is not None:
            require_shape("landmarks", self.landmarks, n_landmarks, n_inputs)
        if self.filters is not None:
            require_shape("filters", self.filters, self.filters.size // max(n_inputs, 1), n_inputs)
        for calibration in filter(None, (self.calibration, self.recalibration)):
            require_shape("offsets", calibration.offsets, n_outputs)
        for member in (*self.members, *self.logistic):
            window = member.window
            if not window.start + window.n_features <= window.stop <= n_inputs:
                raise ValueError("a member's window lies outside the bands")
            require_shape("mean", member.mean, window.n_features)
            require_shape("scale", member.scale, window.n_features)
            require_shape("coef", member.coef, window.n_features, n_outputs)
            require_shape("intercept", member.intercept, n_outputs)
            if member.dual is not None:
                require_shape("dual", member.dual, n_landmarks, n_outputs)
        if max(self.weights.sum(), sum(member.weight for member in self.logistic)) > 1 + 1e-9:
            raise ValueError("the members' weights add up to more than 1")
        return self


def robust_average(outputs: Floats, weights: Floats, max_deviation: float | None) -> Floats:
    """Average (n_members, ...) outputs so that no wild member drags the result far."""
    average = np.tensordot(weights, outputs, axes=1)
    if max_deviation is None:
        return average
    # A median lies within a standard deviation of the mean, so most rows need no sorting.
    squares = (outputs - average) ** 2
    spread = np.sqrt(np.tensordot(weights, squares, axes=1))
    wild = np.sqrt(squares.max(axis=0)) + spread > max_deviation
    rows = outputs[:, wild].T
    order = np.argsort(rows)
    middle = np.argmax(np.cumsum(weights[order], axis=1) >= 0.5, axis=1, keepdims=True)
    median = np.take_along_axis(rows, np.take_along_axis(order, middle, axis=1), axis=1)
    average[wild] = np.clip(rows, median - max_deviation, median + max_deviation) @ weights
    return average
