"""A fitted model as plain arrays. It needs NumPy alone, so predicting starts quickly."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from phytospec.arrays import Floats
from phytospec.prediction.record import Array, Record, require_shape
from phytospec.prediction.windows import Window

_BLOCK_ROWS = 512


def matern(rows: Floats, landmarks: Floats, squared_length: float) -> Floats:
    """The Matérn 5/2 kernel between two sets of feature vectors."""
    r = rows @ (-2 * landmarks.T)
    r += np.einsum("ij,ij->i", rows, rows)[:, None]
    r += np.einsum("ij,ij->i", landmarks, landmarks)
    np.maximum(r, 0, out=r)
    r *= 5 / squared_length
    polynomial = r / 3 + 1
    np.sqrt(r, out=r)
    polynomial += r
    polynomial *= np.exp(np.negative(r, out=r), out=r)
    return polynomial


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def in_blocks(function: Callable[[Floats], Floats], rows: Floats) -> Floats:
    """Apply a row-wise function a few rows at a time, which keeps its temporaries in the cache."""
    starts = range(0, max(len(rows), 1), _BLOCK_ROWS)
    return np.concatenate([function(rows[start : start + _BLOCK_ROWS]) for start in starts])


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

    def features(self, spectra: Floats) -> Floats:
        return (self.window.features(spectra) - self.mean) * self.scale

    def predict(self, features: Floats, kernel: Floats | None) -> Floats:
        outputs = features @ self.coef + self.intercept
        if self.dual is not None and kernel is not None:
            outputs += kernel @ self.dual
        return np.maximum(outputs, 0) ** 2 if self.square_root else outputs


class Calibration(Record):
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
    sharpness : float
        The power to which that average is raised, to calibrate it again.
    filters : (n_bands, n_inputs) or None
        If given, everything else works on ``spectra @ filters``.
    """

    coef: Array
    intercept: Array
    members: tuple[Member, ...] = ()
    landmarks: Array | None = None
    max_deviation: NonNegativeFloat | None = None
    calibration: Calibration | None = None
    logistic: tuple[Member, ...] = ()
    sharpness: PositiveFloat = 1.0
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
        both = in_blocks(self._outputs_and_dissent, spectra)
        return both[:, :-1] if self.calibration else both[:, 0], both[:, -1]

    def inputs(self, spectra: Floats) -> Floats:
        """The filters' readings, or the spectra themselves where there are no filters."""
        return spectra if self.filters is None else spectra @ self.filters

    def _outputs_and_dissent(self, spectra: Floats) -> Floats:
        spectra = self.inputs(spectra)
        outputs = [spectra @ self.coef + self.intercept]
        for siblings, landmarks in self._siblings:
            features, length = siblings[0].features(spectra), siblings[0].squared_length
            kernel = matern(features, landmarks, length) if length else None
            outputs += [member.predict(features, kernel) for member in siblings]
        stacked = np.array(outputs)
        scores = robust_average(stacked, self.weights, self.max_deviation)
        dissent = self.weights @ ((stacked - scores) ** 2).sum(axis=2)
        if self.calibration:
            scores = self.calibration.probabilities(scores) * self.calibrated_weight
            for member in self.logistic:
                scores += member.weight * softmax(member.predict(member.features(spectra), None))
            scores = softmax(self.sharpness * np.log(scores + 1e-300))
        return np.column_stack([scores, dissent])

    @cached_property
    def _siblings(self) -> list[tuple[list[Member], Floats]]:
        """The runs of members that share features and kernel, each with its landmarks' features."""
        landmarks = np.empty((0, len(self.coef))) if self.landmarks is None else self.landmarks
        runs = groupby(self.members, lambda m: (m.window, m.squared_length, *m.mean, *m.scale))
        return [(run, run[0].features(landmarks)) for run in (list(run) for _, run in runs)]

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
        if self.calibration:
            require_shape("offsets", self.calibration.offsets, n_outputs)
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
    if max_deviation is not None:
        order = np.argsort(outputs, axis=0)
        middle = np.argmax(np.cumsum(weights[order], axis=0) >= 0.5, axis=0, keepdims=True)
        median = np.take_along_axis(outputs, np.take_along_axis(order, middle, axis=0), axis=0)
        outputs = np.clip(outputs, median - max_deviation, median + max_deviation)
    return np.tensordot(weights, outputs, axes=1)
