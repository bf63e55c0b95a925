"""What a model carries over from a prior: a Gaussian process's mean, as plain arrays.

Saved models hold these records, so what they compute is part of the model file's format.
"""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Discriminator, Field, PositiveFloat, Tag, model_validator

from phytospec.arrays import Floats
from phytospec.filters import polynomial_filters
from phytospec.grid import resample
from phytospec.prediction.predictor import Predictor, matern
from phytospec.prediction.record import Array, Record, require_shape

N_BLOCKS = 4
# The powers of the expected value by which a campaign's own departures from a prior may grow.
GROWTH = np.array([0.0, 0.5, 1.0])


class Shapes(Record):
    """Slopes and levels of smoothed spectra, which mean the same on any instrument's grid.

    Attributes
    ----------
    wavelengths : (n_bands,)
    used : (n_bands,)
        1 for a band that is read, else 0.
    centres : (n_centres,)
    width : float
        Of the Gaussian windows in which a line is fitted.
    floor : float or None
        If given, two of the four blocks are of ``log(value + floor)``.
    """

    wavelengths: Array
    used: Array
    centres: Array
    width: PositiveFloat
    floor: PositiveFloat | None

    @cached_property
    def filters(self) -> Floats:
        """The (n_bands, 2 * n_centres) weights that give the lines' levels, then their slopes."""
        offsets = (self.wavelengths[:, None] - self.centres) / self.width
        weights = np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 4) * self.used[:, None]
        weights /= weights.sum(axis=0)
        return np.hstack([weights, polynomial_filters(offsets, weights, 1, 1, ridge=1e-6)])

    def features(self, spectra: Floats) -> Floats:
        return self.of_lines(spectra @ self.filters)

    def of_lines(self, lines: Floats) -> Floats:
        """(n_samples, 4 * n_centres) features from what the filters give."""
        levels, slopes = np.hsplit(lines, 2)
        spread = levels.std(axis=1, keepdims=True) + 1e-12
        if self.floor is None:
            centred = levels - levels.mean(axis=1, keepdims=True)
            return np.hstack([slopes, slopes / spread, centred / spread, levels])
        levels = np.maximum(levels, 0) + self.floor
        return np.hstack([slopes, slopes / spread, slopes / levels, np.log(levels)])


class Embedding(Record):
    """Places spectra so that those that are near have similar values of a trait.

    A point farther out than `reach` is drawn in to it, since nothing is known out there.
    """

    shapes: Shapes
    mean: Array
    projection: Array
    reach: PositiveFloat | None = None

    def points(self, spectra: Floats) -> Floats:
        return self.place(spectra)[0]

    def place(self, spectra: Floats) -> tuple[Floats, Floats]:
        """The points, and the factor of at most 1 by which each was drawn in."""
        points = (self.shapes.features(spectra) - self.mean) @ self.projection
        factors = 1 / np.maximum(np.linalg.norm(points, axis=1) / (self.reach or np.inf), 1)
        return points * factors[:, None], factors


class Link(Record):
    """The scale on which a library's values are modelled: a root of them, standardised."""

    root: PositiveFloat
    mean: float
    spread: PositiveFloat

    def scores(self, values: Floats) -> Floats:
        return (values ** (1 / self.root) - self.mean) / self.spread

    def values(self, scores: Floats) -> Floats:
        rooted = self.mean + self.spread * scores
        return rooted if self.root == 1 else np.maximum(rooted, self.mean / 10) ** self.root


class Carried(Record):
    """A prior's expected value, corrected for a new campaign.

    Attributes
    ----------
    anchors : (n_anchors, n_dimensions)
        The library's points, then the campaign's.
    coef, dual, intercept : (n_dimensions, 4), (n_anchors, 4), (4,)
        The first output is the library's score. The others are corrections, one for each `GROWTH`.
    usual, offset, slope : float
        The campaign's typical expected value, and the line from expected values to its own.
    """

    embedding: Embedding
    link: Link
    squared_length: PositiveFloat
    anchors: Array
    coef: Array
    dual: Array
    intercept: Array
    usual: float
    offset: float
    slope: float

    def predict(self, points: Floats) -> Floats:
        outputs = matern(points, self.anchors, self.squared_length) @ self.dual
        outputs += points @ self.coef + self.intercept
        expected = self.link.values(outputs[:, 0])
        corrections = outputs[:, 1:] * growth(expected, self.usual)
        return self.offset + self.slope * expected + corrections.sum(axis=1)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        shapes, n_outputs = self.embedding.shapes, 1 + len(GROWTH)
        n_features, n_dimensions = N_BLOCKS * shapes.centres.size, self.coef.size // n_outputs
        n_anchors = self.dual.size // n_outputs
        require_shape("centres", shapes.centres, shapes.centres.size)
        require_shape("used", shapes.used, shapes.wavelengths.size)
        require_shape("mean", self.embedding.mean, n_features)
        require_shape("projection", self.embedding.projection, n_features, n_dimensions)
        require_shape("anchors", self.anchors, n_anchors, n_dimensions)
        require_shape("coef", self.coef, n_dimensions, n_outputs)
        require_shape("dual", self.dual, n_anchors, n_outputs)
        require_shape("intercept", self.intercept, n_outputs)
        return self


class Earlier(Record):
    """An earlier model's predictor, for spectra on another grid that covers its own.

    Attributes
    ----------
    wavelengths, its_wavelengths : (n_bands,), (n_its_bands,)
    factor : float
        Puts the spectra on its scale.
    """

    predictor: AnyPredictor
    wavelengths: Array
    its_wavelengths: Array
    factor: PositiveFloat = 1.0

    def predict(self, spectra: Floats) -> Floats:
        inside = self.its_wavelengths.clip(self.wavelengths[0], self.wavelengths[-1])
        return self.predictor.predict(self.factor * resample(spectra, self.wavelengths, inside))


class PriorPredictor(Predictor):
    """A predictor of a campaign's rows alone, averaged with a prior that those rows corrected.

    Attributes
    ----------
    prior_weight : float
        It is less for a spectrum beyond the embedding's reach.
    trait, basis : str
        The leaf prior's trait, if it started from that, and what the lab values seemed to be per.
    earlier, earlier_slope
        The corrected prior is `carried` plus this multiple of the earlier model's prediction.
    """

    carried: Carried
    prior_weight: float = Field(ge=0, le=1)
    trait: str = ""
    basis: str = ""
    earlier: Earlier | None = None
    earlier_slope: float = 0.0

    def _outputs_and_dissent(self, spectra: Floats) -> Floats:
        own, dissent = super()._outputs_and_dissent(spectra).T
        points, nearness = self.carried.embedding.place(spectra)
        prior, weights = self.carried.predict(points), self.prior_weight * nearness**2
        if self.earlier:
            prior += self.earlier_slope * self.earlier.predict(spectra)
        return np.column_stack([own + weights * (prior - own), dissent])

    @model_validator(mode="after")
    def _check_bands(self) -> Self:
        require_shape("wavelengths", self.carried.embedding.shapes.wavelengths, self.n_bands)
        if earlier := self.earlier:
            require_shape("wavelengths", earlier.wavelengths, self.n_bands)
            require_shape("its_wavelengths", earlier.its_wavelengths, earlier.predictor.n_bands)
        return self


def _kind(predictor: Any) -> str:
    fields = predictor if isinstance(predictor, dict) else dir(predictor)
    return "with a prior" if "carried" in fields else "plain"


# Tagged, so that a damaged file is judged as the kind that it is.
AnyPredictor = Annotated[
    Annotated[PriorPredictor, Tag("with a prior")] | Annotated[Predictor, Tag("plain")],
    Discriminator(_kind),
]
Earlier.model_rebuild()
PriorPredictor.model_rebuild()


def growth(expected: Floats, usual: float) -> Floats:
    """(n_samples, 3) factors, one for each `GROWTH`; all 1 unless the usual value is positive."""
    ratios = np.clip(expected / usual, 0.05, 20) if usual > 0 else np.ones_like(expected)
    return ratios[:, None] ** GROWTH
