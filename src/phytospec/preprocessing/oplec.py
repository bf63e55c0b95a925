"""Optical path-length estimation and correction."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.grid import check_wavelengths
from phytospec.pls import PLSCV
from phytospec.settings import Count, check_settings

_MAX_SEARCHED_RANK = 20
_MAX_NEWTON_STEPS = 200
_ROUNDING = 1e-12
# No corrected spectrum may be more than this many times the size of the largest in calibration.
_MAX_GROWTH = 2.0


def _solve_gains(basis: Floats, target: Floats) -> tuple[Floats, float]:
    """Find gains b >= 1 that put b and target * b nearest the span of an orthonormal basis.

    Returns b and half the summed squared distances. Given the two points of the span, each gain
    has a closed form. That leaves a convex, piecewise quadratic problem in their 2 * rank
    coordinates, which Newton's method solves exactly in time linear in the number of spectra.
    """
    length = np.hypot(1, target)
    # Row i's two points, turned to lie along and across the ray b * (1, target[i]).
    along = np.hstack([basis, target[:, None] * basis]) / length[:, None]
    across = np.hstack([target[:, None] * basis, -basis]) / length[:, None]
    across_factor = np.linalg.qr(across, mode="r")

    def residuals(point: Floats) -> Floats:
        return np.concatenate([np.minimum(along @ point - length, 0), across_factor @ point])

    def slope(share: float, point: Floats, step: Floats) -> float:
        return residuals(point + share * step) @ np.concatenate(
            [along @ step, across_factor @ step]
        )

    point = np.zeros(along.shape[1])
    for _ in range(_MAX_NEWTON_STEPS):
        at_bound = along @ point < length * (1 + _ROUNDING)
        system = np.vstack([along[at_bound], across_factor])
        wanted = np.concatenate([length[at_bound], np.zeros(len(across_factor))])
        step = np.linalg.lstsq(system, wanted - system @ point)[0]
        if np.linalg.norm(step) <= _ROUNDING * np.linalg.norm(point) or slope(0, point, step) >= 0:
            break
        share = 1 if slope(1, point, step) <= 0 else brentq(slope, 0, 1, (point, step), disp=False)
        point += share * step
        # The bound only sets the scale, so the smallest gain belongs on it.
        point /= max((along @ point / length).min(), 1)
    return np.maximum(along @ point / length, 1), float(np.sum(residuals(point) ** 2) / 2)


def _knee(misfits: Floats) -> int:
    """Return the rank at which the log misfit lies farthest below the line joining its ends."""
    curve = np.log(misfits + _ROUNDING)
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return int(np.argmax(sag)) + 1 if sag.max() > 0 else len(curve)


class OPLEC(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Remove each spectrum's quadratic baseline and divide it by its optical path length.

    If a spectrum is a gain b times a mixture whose shares have a constant sum, then b and y * b
    both lie in the column space of the baseline-free spectra. That gives the calibration gains,
    up to one common factor, and a PLS model predicts the gain of any spectrum from then on. It
    holds for any origin of y, so zero and negative targets are fine.

    The gains are computed from y: fit this inside every fold of a validation, never before it.

    This is OPLECm: Jin et al., Anal. Chem. 84 (2012) 320, after Chen, Morris and Martin,
    Anal. Chem. 78 (2006) 7674.

    Parameters
    ----------
    wavelengths : array-like of shape (n_bands,), optional
        For the baseline. Without them the bands are evenly spaced.
    rank : int, optional
        Number of spectral constituents. By default, where the misfit stops falling steeply,
        searched up to 20 or a third of the spectra. A given rank is held under half the spectra,
        where any gains would fit.
    max_components : int
        Most PLS components in the gain model.
    cv : int or splitter
        The folds that choose that number of components.

    Attributes
    ----------
    rank_ : int
    misfits_ : ndarray of shape (n_ranks,)
        The least misfit at rank 1, 2, ...
    gains_ : ndarray of shape (n_samples,)
        Relative path lengths of the calibration spectra, 1 or more.
    gain_model_ : PLSCV
        Predicts the gain from a baseline-free spectrum.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        rank: Count | None = None,
        max_components: Count = 10,
        cv: Any = 5,
    ) -> None:
        self.wavelengths = wavelengths
        self.rank = rank
        self.max_components = max_components
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Estimate the gains of X, of shape (n_samples, n_bands), and learn to predict them."""
        check_settings(self)
        spectra, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        n_samples, n_bands = spectra.shape
        if self.rank is None:
            top_rank = min(_MAX_SEARCHED_RANK, n_samples // 3)
        else:
            top_rank = min(self.rank, (n_samples - 1) // 2)

        wavelengths = check_wavelengths(self.wavelengths, n_bands)
        powers = np.vander(wavelengths - wavelengths.mean(), min(3, n_bands - 1), increasing=True)
        self.baselines_ = np.linalg.qr(powers)[0]
        baseline_free = self._remove_baseline(spectra)

        # Wide spectra have the same column space as their triangular factor, which is smaller.
        is_wide = n_bands > n_samples
        narrow = np.transpose(np.linalg.qr(baseline_free.T, mode="r")) if is_wide else baseline_free
        basis, strengths, _ = np.linalg.svd(narrow, full_matrices=False)
        n_real = max(int(np.sum(strengths > _ROUNDING * np.linalg.norm(spectra))), 1)
        target = target / (np.abs(target).max() or 1.0)
        solutions = [
            _solve_gains(basis[:, : min(rank, n_real)], target)
            for rank in range(1, max(top_rank, 1) + 1)
        ]
        self.misfits_ = np.array([misfit for _, misfit in solutions])
        self.rank_ = min(_knee(self.misfits_) if self.rank is None else len(solutions), n_real)
        self.gains_ = solutions[self.rank_ - 1][0]

        self.gain_model_ = PLSCV(max_components=self.max_components, cv=self.cv)
        self.gain_model_.fit(baseline_free, self.gains_, groups=groups)
        sizes = np.linalg.norm(baseline_free, axis=1) / self.gains_
        self.size_limit_ = _MAX_GROWTH * sizes.max() or 1.0
        return self

    def predict_gains(self, X: ArrayLike) -> Floats:
        """Predict each spectrum's gain. One at or under zero marks a spectrum the model fails."""
        baseline_free = self._checked_without_baseline(X)
        return self.gain_model_.predict(baseline_free)

    def transform(self, X: ArrayLike) -> Floats:
        """Correct each row of X, of shape (n_samples, n_bands).

        A predicted gain near or under zero would blow its spectrum up or flip it. Such a gain is
        raised until the result is twice the size of the largest corrected calibration spectrum.
        """
        baseline_free = self._checked_without_baseline(X)
        lowest = np.maximum(np.linalg.norm(baseline_free, axis=1) / self.size_limit_, _ROUNDING)
        gains = np.maximum(self.gain_model_.predict(baseline_free), lowest)
        return baseline_free / gains[:, None]

    def _checked_without_baseline(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._remove_baseline(validate_data(self, X, dtype=np.float64, reset=False))

    def _remove_baseline(self, spectra: Floats) -> Floats:
        return spectra - spectra @ self.baselines_ @ self.baselines_.T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
