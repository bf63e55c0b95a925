"""A model for a filter sensor: the stack on ten bands, each 10 nm wide."""

from dataclasses import replace

import numpy as np

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.prediction.predictor import Predictor
from phytospec.training.stack import fit_stack, log_floor

N_FILTERS = 10
FILTER_WIDTH_NM = 10.0
_MOST_CANDIDATES = 500
# A filter sensor is noisier than a spectrometer, so the search assumes 1% of each band's spread.
_NOISE = 0.01
_SWAP_ROUNDS = 5


def fit_ten_bands(data: Case) -> Predictor:
    """Choose the filters on the training rows, and fit the stack to their readings."""
    filters = _candidate_filters(
        data.wavelengths if data.has_wavelengths else None, data.X.shape[1]
    )
    readings = data.X @ filters
    scales = [readings]
    if (floor := log_floor(readings)) is not None:
        scales.append(np.log(np.maximum(readings, floor)))
    _, chosen = min(_search(scale, data.Y) for scale in scales)
    stack = fit_stack(
        replace(data, X=readings[:, chosen], wavelengths=np.arange(len(chosen), dtype=float))
    )
    return stack.model_copy(update={"filters": filters[:, chosen]})


def _candidate_filters(wavelengths: Floats | None, n_bands: int) -> Floats:
    """(n_bands, n_filters) averages that do not overlap; without wavelengths, of single bands."""
    if wavelengths is None:
        bins = np.arange(n_bands) // -(-n_bands // (4 * _MOST_CANDIDATES))
    else:
        width = max(FILTER_WIDTH_NM, np.ptp(wavelengths) / _MOST_CANDIDATES)
        bins = np.floor(wavelengths / width + 0.5)
    passes = bins[:, None] == np.unique(bins)
    return passes / passes.sum(axis=0)


def _search(readings: Floats, Y: Floats) -> tuple[float, list[int]]:
    """Add the best column for least squares until there are ten, then swap while that helps."""
    spread = readings.std(axis=0)
    Z = (readings - readings.mean(axis=0)) / np.where(spread > 0, spread, 1)
    gram = Z.T @ Z + len(Z) * _NOISE**2 * np.eye(Z.shape[1])
    moments = Z.T @ (Y - Y.mean(axis=0))

    def best_addition(kept: list[int]) -> tuple[int, float]:
        projection = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept])
        new_variance = np.diag(gram) - (gram[kept] * projection).sum(axis=0)
        new_variance[kept] = np.inf
        gains = ((moments - projection.T @ moments[kept]) ** 2).sum(axis=1) / new_variance
        gains[kept] = -1
        best = int(gains.argmax())
        fit = np.linalg.solve(gram[np.ix_(kept, kept)], moments[kept])
        return best, float((fit * moments[kept]).sum() + gains[best])

    chosen: list[int] = []
    for _ in range(min(N_FILTERS, Z.shape[1])):
        chosen.append(best_addition(chosen)[0])
    for _ in range(_SWAP_ROUNDS):
        before = chosen
        for _ in before:
            column, explained = best_addition(chosen[1:])
            chosen = [*chosen[1:], column]
        if chosen == before:
            break
    return -explained, sorted(chosen)
