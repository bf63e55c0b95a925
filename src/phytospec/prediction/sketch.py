"""A predictor that is several times faster and nearly the same, for the many pixels of a cube.

Each kernel keeps only the landmarks that it needs, measures distances to them along a few
directions, and works in single precision.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats, Indices, Singles
from phytospec.prediction.predictor import Predictor, Siblings, matern, matern_curve
from phytospec.prediction.windows import Windowed


class Roughness(NamedTuple):
    """By what share of the model's error one kernel may move it, and how many directions it has."""

    tolerance: float
    n_directions: int


ROUGH_TO_FINE = (
    Roughness(0.01, 20),
    Roughness(0.004, 32),
    Roughness(0.0015, 64),
    Roughness(0.0002, 400),
)


def sketched(predictor: Predictor, roughness: Roughness) -> Predictor:
    """A copy for float32 spectra. How near it comes depends on them, so try it on some."""
    error = (predictor.max_deviation or 0) / 2
    if predictor.calibration:  # the change in a score that moves a probability by up to a quarter
        error = 1 / max(predictor.calibration.slope, 1)
    allowed = roughness.tolerance * error
    copy = predictor.model_copy()
    vars(copy)["siblings"] = [
        _Sketch.of(exact, allowed, roughness.n_directions) for exact in predictor.siblings
    ]
    return copy


class _Sketch(NamedTuple):
    """Stands in for `Siblings`.

    Attributes
    ----------
    projection, offset : (n_bands, n_columns), (n_columns,)
        From the window's bands to the linear parts, the coordinates, and samples of what those
        leave. All but the linear parts make up the squared norm.
    to_squares : (n_directions + 2, n_kept)
        From the coordinates, the squared norm and a 1 to what `matern_curve` takes.
    """

    exact: Siblings
    projection: Singles
    offset: Singles
    to_squares: Singles | None = None
    dual: Singles | None = None

    @classmethod
    def of(cls, exact: Siblings, allowed: float, n_directions: int) -> Self:
        first = exact.members[0]

        def from_bands(columns: Floats) -> tuple[Floats, Floats]:
            scaled = first.scale[:, None] * columns
            return first.window.on_bands(scaled), first.mean @ scaled

        if exact.landmarks is None or exact.dual is None or not first.squared_length:
            return cls(exact, *_singles(*from_bands(exact.coef)))
        kernel = matern(exact.landmarks, exact.landmarks, first.squared_length)
        curved = kernel @ exact.dual
        kept = _needed(kernel, curved, _influence(exact, curved), allowed)
        dual = np.linalg.lstsq(kernel[:, kept], curved)[0]
        centres, factor = exact.landmarks[kept], 5 / first.squared_length
        axes = np.linalg.eigh(exact.landmarks.T @ exact.landmarks)[1][:, ::-1]
        directions, rest = axes[:, :n_directions], axes[:, n_directions:]
        # What the directions leave of a centre acts linearly, through the kernel's usual slope.
        r = np.sqrt(factor * np.vecdot(centres, centres) + factor)
        slopes = factor / 3 * (1 + r) * np.exp(-r)
        coef = exact.coef + rest @ (rest.T @ (centres.T @ (slopes[:, None] * dual)))
        columns = np.column_stack([coef, directions, _folded(rest, n_directions // 2)])
        parts = [-2 * (centres @ directions).T, np.ones(len(kept)), np.vecdot(centres, centres)]
        return cls(exact, *_singles(*from_bands(columns), factor * np.vstack(parts), dual))

    def predict(self, windowed: Windowed) -> list[Floats]:
        window, n_sums = self.exact.members[0].window, self.exact.coef.shape[1]
        projected = self.projection.T @ windowed.bands(window).T  # a column a pixel, for long loops
        if window.snv:
            projected *= windowed.snv(window)[1].T
        projected -= self.offset[:, None]
        sums, places = projected[:n_sums], projected[n_sums:]
        if self.to_squares is not None and self.dual is not None:
            norms = np.einsum("ij,ij->j", places, places)
            terms = np.vstack([places[: len(self.to_squares) - 2], norms, np.ones_like(norms)])
            sums += self.dual.T @ matern_curve(self.to_squares.T @ terms)
        return self.exact.finish(sums.T)


def _folded(axes: Floats, count: int) -> Floats:
    """Sums of orthonormal `axes`, along which a vector has on average its squared norm along all.

    Scores on principal axes are uncorrelated, so no random signs are needed.
    """
    positions = np.arange(axes.shape[1])
    return axes @ (positions[:, None] % count == positions[:count])


def _influence(exact: Siblings, curved: Floats) -> Floats:
    """How much the stack's output moves with each of the siblings' sums."""
    assert exact.landmarks is not None
    outputs = exact.finish(exact.landmarks @ exact.coef + curved)
    slopes = [
        2 * np.sqrt(own.mean(axis=0)) if member.square_root else np.ones(own.shape[1])
        for member, own in zip(exact.members, outputs, strict=True)
    ]
    return (np.array([[member.weight] for member in exact.members]) * slopes).ravel()


def _needed(kernel: Floats, values: Floats, influence: Floats, allowed: float) -> Indices:
    """Landmarks through which `values` can be interpolated, to within `allowed` at the others.

    This is greedy kernel approximation (Wirtz and Haasdonk, Dolomites Res. Notes 6 (2013) 83).
    """
    left, unexplained = values * influence, kernel.diagonal().copy()
    basis, kept = np.empty_like(kernel), list[int]()
    while (usable := unexplained > 1e-10).any():
        misses = np.vecdot(left, left)
        if kept and misses.sum() * len(influence) <= allowed**2 * usable.sum():
            break
        best = int(np.argmax(np.where(usable, misses / np.maximum(unexplained, 1e-10), -1)))
        earlier = basis[: len(kept)]
        new = (kernel[best] - earlier[:, best] @ earlier) / np.sqrt(unexplained[best])
        basis[len(kept)] = new
        left -= np.outer(new, left[best] / new[best])
        unexplained -= new**2
        kept.append(best)
    return np.array(kept)


def _singles(*arrays: NDArray[Any]) -> list[Singles]:
    return [np.ascontiguousarray(array, np.float32) for array in arrays]
