"""Scans with marks that no sample leaves: noise, spikes, steps, dead bands or a wrong scale.

Distance from the other spectra is no such mark. A white leaf among green ones lies further out
than most bad scans do, but it is as smooth as they are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from phytospec.arrays import Floats
from phytospec.prediction.predictor import in_blocks

_REASONS = (
    "scan far higher than the others",
    "scan far lower than the others",
    "scan flat or missing, in part or whole",
    "very noisy scan",
    "spike or step in the scan",
)
_MOST_REFERENCE_ROWS = 1000
# What is usual is what this share of the rows stay within, so the rest cannot mask each other.
_USUAL = 0.8
# With fewer bands, real features are as abrupt as faults.
_FEWEST_BANDS_FOR_SHAPE = 16
# A mark must be many times the usual, and also large enough to matter.
_TIMES_USUAL_LEVEL, _SMALLEST_FACTOR = 6, 2.2
_TIMES_USUAL_NOISE, _SMALLEST_NOISE = 8, 0.005
_TIMES_USUAL_JUMP, _SMALLEST_JUMP = 12, 0.04
_SHARE_OF_BANDS = 0.1
# In the red, a white leaf is ten times as bright as a green one.
_SMALLEST_FACTOR_IN_FEW_BANDS = 30


def find_bad_scans(spectra: Floats) -> NDArray[np.str_]:
    """For each of (n_samples, n_bands) spectra, what is wrong with the scan, or ""."""
    levels = in_blocks(lambda rows: np.abs(rows).mean(axis=1), spectra) + 1e-300
    has_shape = spectra.shape[1] >= _FEWEST_BANDS_FOR_SHAPE
    marks = _wrong_scale(levels, _SMALLEST_FACTOR if has_shape else _SMALLEST_FACTOR_IN_FEW_BANDS)
    if has_shape:
        sample = np.random.default_rng(0).permutation(len(spectra))[:_MOST_REFERENCE_ROWS]
        marks += list(in_blocks(_Texture.of(spectra[sample]).marks, spectra).T > 0)
    return np.select(marks, _REASONS[: len(marks)], "")


def _wrong_scale(levels: Floats, smallest_factor: float) -> list[NDArray[np.bool_]]:
    """Which levels are too high, and which too low."""
    middle = np.median(levels)
    logs = np.log(levels) - np.log(middle)
    limit = max(_TIMES_USUAL_LEVEL * np.quantile(np.abs(logs), _USUAL), np.log(smallest_factor))
    # Where levels spread down towards zero, as absorbances do, a tiny one is no surprise.
    is_apart = middle - levels > 3 * np.quantile(np.abs(levels - middle), _USUAL)
    return [logs > limit, (logs < -limit) & is_apart]


@dataclass(frozen=True, eq=False)
class _Texture:
    """How the usual scan runs from band to band.

    Attributes
    ----------
    bend, spread : (n_bands - 2,)
        The median second difference, and the usual deviation from it.
    height, least_height : float
        The median of the scans' ranges, and the range below which one is a flat line.
    flat_share : float
        The usual share of bands that equal their neighbour, as in rounded values.
    """

    bend: Floats
    spread: Floats
    height: float
    least_height: float
    flat_share: float

    @classmethod
    def of(cls, spectra: Floats) -> Self:
        bends = np.diff(spectra, 2)
        bend = np.median(bends, axis=0)
        # An edge or a detector's splice may lie a band or two from where it usually does.
        spread = maximum_filter1d(np.quantile(np.abs(bends - bend), _USUAL, axis=0), 5)
        low, height = np.quantile(np.ptp(spectra, axis=1), [1 - _USUAL, 0.5]).tolist()
        return cls(
            bend=bend,
            spread=np.maximum(spread, np.median(spread) / 2),
            height=height,
            least_height=min(height / 10, height - 3 * (height - low)),
            flat_share=float(np.quantile(_flat_shares(spectra), _USUAL)),
        )

    def marks(self, spectra: Floats) -> Floats:
        """For each spectrum, 1 or 0 for whether it is partly flat, is noisy and has a jump."""
        excess = np.abs(np.diff(spectra, 2) - self.bend)
        is_flat = _flat_shares(spectra) > _SHARE_OF_BANDS + 3 * self.flat_share
        is_flat |= np.ptp(spectra, axis=1) < self.least_height
        rough = excess > np.maximum(_TIMES_USUAL_NOISE * self.spread, _SMALLEST_NOISE * self.height)
        is_noisy = rough.sum(axis=1) > max(_SHARE_OF_BANDS * rough.shape[1], 8)

        limits = np.maximum(_TIMES_USUAL_JUMP * self.spread, _SMALLEST_JUMP * self.height)
        rows, bands = np.nonzero(excess > limits)
        # A sample's own peak, however narrow, bends the bands around it too.
        around = np.clip(bands, 4, excess.shape[1] - 5)[:, None] + np.arange(-4, 5)
        is_abrupt = excess[rows, bands] > 6 * np.median(excess[rows[:, None], around], axis=1)
        has_jump = np.isin(np.arange(len(spectra)), rows[is_abrupt])
        return np.column_stack([is_flat, is_noisy, has_jump]).astype(np.float64)


def _flat_shares(spectra: Floats) -> Floats:
    return (spectra[:, 1:] == spectra[:, :-1]).mean(axis=1)
