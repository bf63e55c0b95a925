"""Which differences between two spectra matter to a trait, and which are the instrument's doing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from phytospec.arrays import Floats
from phytospec.filters import gaussian_means
from phytospec.grid import resample
from phytospec.prediction.carried import N_BLOCKS, Embedding, Shapes
from phytospec.priors.library import Grain, Library

_FEWEST_CENTRES, _MOST_CENTRES = 40, 200
_DIMENSIONS = 96
_USUAL_COMPONENTS = 30
_DISTURBED_ROWS = 600
_SPLICES_NM = (1000, 1800)
# How much a feature's weight suffers from instruments in general, and from this one's noise.
_DISTURBANCE, _STRANGENESS = 3.0, 100.0
_RELEVANCE_PENALTY, _LEAST_RELEVANCE = 0.4, 0.05


@dataclass(frozen=True, eq=False)
class Metric:
    """A library's features as an instrument would read them, and a prior on their coefficients.

    Attributes
    ----------
    features : (n_samples, n_features)
        Standardised by `mean` and `spread`.
    precision : (n_features, n_features)
        Of the coefficients. It is high along features that are irrelevant or easily disturbed.
    components : (n_features, n_components)
    leftover : (n_features,)
        The library's main components, and the variance that they leave.
    """

    shapes: Shapes
    mean: Floats
    spread: Floats
    features: Floats
    precision: Floats
    components: Floats
    leftover: Floats

    @classmethod
    def of(cls, library: Library, wavelengths: Floats) -> Self:
        shapes = shapes_for(library.spectra, library.wavelengths, wavelengths, library.grain)
        filters = filters_on(shapes, library.wavelengths)
        raw = shapes.of_lines(library.spectra @ filters)
        mean, spread = raw.mean(axis=0), spread_of(raw)
        features = (raw - mean) / spread
        rows = np.arange(_DISTURBED_ROWS) * len(raw) // _DISTURBED_ROWS
        disturbed = _disturb(library.spectra[rows], library.wavelengths)
        changes = (shapes.of_lines(disturbed @ filters) - raw[rows]) / spread
        nuisance = _DISTURBANCE * changes.T @ changes / len(rows)
        precision = nuisance + np.diag(1 / _relevance(features, library, nuisance))
        components = _main_directions(features, min(_USUAL_COMPONENTS, len(features) // 4))
        leftover = _leftover(features, components)
        return cls(shapes, mean, spread, features, precision, components, leftover)

    def embed(
        self, spectra: Floats | None = None, centre: bool = False
    ) -> tuple[Embedding, Floats]:
        """The embedding for an instrument, and the library's points in it.

        Features count for less where the instrument's `spectra` vary as the library's never do.
        With `centre`, their mean is put on the library's.
        """
        mean, precision = self.mean, self.precision
        if spectra is not None and len(spectra) > 1:
            raw = self.shapes.features(spectra)
            excess = _leftover((raw - mean) / self.spread, self.components) - self.leftover
            precision = precision + np.diag(_STRANGENESS * excess.clip(0) * np.diag(precision))
            mean = raw.mean(axis=0) if centre else mean
        root = cholesky(precision, lower=True, check_finite=False)
        whitened = solve_triangular(root, self.features.T, lower=True, check_finite=False).T
        directions = _main_directions(whitened, _DIMENSIONS)
        points = whitened @ directions
        size = np.sqrt((points**2).sum(axis=1).mean()) or 1
        projection = solve_triangular(root.T, directions / size) / self.spread[:, None]
        return Embedding(shapes=self.shapes, mean=mean, projection=projection), points / size


def shared_bands(known: Floats, wavelengths: Floats) -> NDArray[np.bool_]:
    """Which of `wavelengths` can be interpolated from the `known` ones."""
    return np.isfinite(resample(np.zeros(len(known)), known, wavelengths))


def shapes_for(spectra: Floats, known: Floats, wavelengths: Floats, grain: Grain) -> Shapes:
    """Evenly spaced windows on the `wavelengths` that `spectra`, on `known` ones, cover."""
    shared = wavelengths[shared_bands(known, wavelengths)]
    span = shared[-1] - shared[0]
    step = np.clip(grain.step_nm, span / _MOST_CENTRES, span / _FEWEST_CENTRES)
    step = max(step, *(np.median(np.diff(grid)) for grid in (shared, known)))
    centres = shared
    if len(shared) > _FEWEST_CENTRES:
        even = np.arange(shared[0] + step / 2, shared[-1], step)
        nearest = np.rint(np.interp(even, shared, np.arange(len(shared)))).astype(int)
        centres = shared[np.unique(nearest)]
    is_positive = np.mean(spectra > 0) >= 0.95
    return Shapes(
        wavelengths=wavelengths,
        used=shared_bands(known, wavelengths).astype(float),
        centres=centres,
        width=0.8 * step,
        floor=0.07 * np.abs(spectra).mean() if is_positive else None,
    )


def filters_on(shapes: Shapes, wavelengths: Floats) -> Floats:
    """`shapes.filters` for spectra on other wavelengths, as if these were interpolated first."""
    used = shapes.used > 0
    interpolation = resample(np.eye(len(wavelengths)), wavelengths, shapes.wavelengths[used])
    return interpolation @ shapes.filters[used]


def spread_of(features: Floats) -> Floats:
    """Standard deviations to divide by; infinite for a constant feature."""
    spread = features.std(axis=0)
    return np.where(spread > 1e-9 * np.abs(features).max(axis=0) + 1e-100, spread, np.inf)


def _disturb(spectra: Floats, wavelengths: Floats) -> Floats:
    """As on other instruments: shifted, with a tilted gain, steps at splices, offset and noise."""
    rng = np.random.default_rng(0)

    def draw(size: float) -> Floats:
        return rng.normal(0, size, (len(spectra), 1))

    along = ((wavelengths - 1400) / 1000).clip(-1.1, 1.1)
    shifted = spectra + draw(1) * np.gradient(spectra, wavelengths, axis=1)
    steps = sum(draw(0.015) * (wavelengths > splice) for splice in _SPLICES_NM)
    gain = np.exp(draw(0.05) + draw(0.02) * along + steps)
    # Noise rises towards the end of the short-wave infrared, and wide bands average it out.
    sizes = (0.0017 + 0.033 * (along - 0.4).clip(0) ** 2) / np.sqrt(np.gradient(wavelengths))
    noise = sizes * rng.exponential(size=(len(spectra), 1)) * rng.normal(size=spectra.shape)
    return shifted * gain + np.abs(spectra).mean() * (draw(0.027) + noise)


def _relevance(features: Floats, library: Library, nuisance: Floats) -> Floats:
    """Each coefficient's prior variance: the local mean square of a ridge fit's, twice over."""
    centred, scores = features.copy(), library.scores.copy()
    for campaign in np.unique(library.campaigns):
        rows = library.campaigns == campaign
        centred[rows] -= centred[rows].mean(axis=0)
        scores[rows] -= scores[rows].mean()
    gram, moments = centred.T @ centred, centred.T @ scores
    relevance = np.ones(len(gram))
    for _ in range(2):
        penalty = _RELEVANCE_PENALTY * len(gram) * (nuisance + np.diag(1 / relevance))
        coefficients = cho_solve(cho_factor(gram + penalty, check_finite=False), moments)
        relevance = _smooth(coefficients**2, 2) + 1e-300
        relevance = relevance / relevance.mean() + _LEAST_RELEVANCE
    return relevance


def _main_directions(rows: Floats, count: int) -> Floats:
    """An orthonormal basis near the leading right singular vectors, by subspace iteration."""
    count = max(min(count, *rows.shape), 1)
    directions = rows.T @ np.random.default_rng(0).normal(size=(len(rows), count))
    for _ in range(2):
        directions = rows.T @ (rows @ np.linalg.qr(directions)[0])
    return np.linalg.qr(directions)[0]


def _leftover(features: Floats, components: Floats) -> Floats:
    return _smooth((features - features @ components @ components.T).var(axis=0, ddof=1), 3)


def _smooth(by_feature: Floats, width: float) -> Floats:
    """Average over neighbouring windows, within each block of features."""
    positions = np.arange(len(by_feature) // N_BLOCKS, dtype=float)
    return (by_feature.reshape(N_BLOCKS, -1) @ gaussian_means(positions, positions, width)).ravel()
