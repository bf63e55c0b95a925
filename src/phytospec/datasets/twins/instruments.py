"""What a point spectrometer, or a line-scan camera and its light, add to a true reflectance."""

from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from scipy import ndimage

from phytospec.arrays import Floats
from phytospec.datasets.twins.draws import factors
from phytospec.imaging import Cube, Scan, calibrate
from phytospec.schema import Block


class EvenBands(Block):
    """Evenly spaced bands, in nm."""

    first: PositiveFloat
    last: PositiveFloat
    bands: int = Field(ge=2, le=10_000)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.first >= self.last:
            raise ValueError("first must be below last")
        return self

    @property
    def wavelengths(self) -> Floats:
        return np.linspace(self.first, self.last, self.bands).round(4)


class Spectrometer(EvenBands):
    """Standard deviations of scatter and noise: `gain` and `splice_step` relative, the rest not."""

    gain: NonNegativeFloat
    offset: NonNegativeFloat
    tilt: NonNegativeFloat
    noise: PositiveFloat
    edge_noise: PositiveFloat
    splices: tuple[float, ...] = ()
    splice_step: NonNegativeFloat = 0

    def measure(self, rng: Generator, reflectance: Floats) -> Floats:
        """Take one reading of each row."""
        each = (len(reflectance), 1)
        position = np.linspace(-1, 1, self.bands)
        detector = np.searchsorted(self.splices, self.wavelengths)
        steps = factors(rng, self.splice_step, (len(reflectance), len(self.splices) + 1))
        seen = reflectance * factors(rng, self.gain, each) * steps[:, detector]
        seen += rng.normal(0, self.offset, each) + rng.normal(0, self.tilt, each) * position
        # Lamp and detector both fade towards the ends of the range.
        noise = self.noise * (self.edge_noise / self.noise) ** position**2
        return seen + noise * rng.standard_normal(seen.shape)


class Camera(EvenBands):
    """Its counts go the way of a user's cubes. Variation is given as coefficients of variation."""

    white_counts: float = Field(gt=0, le=50_000)
    edge_response: float = Field(gt=0, le=1)
    dark_counts: NonNegativeFloat
    read_noise: NonNegativeFloat
    electrons_per_count: PositiveFloat
    cell_gain: NonNegativeFloat
    dead_cells: float = Field(ge=0, le=0.1)
    lamp_drift: NonNegativeFloat
    panel: float = Field(gt=0, le=1)
    reference_lines: PositiveInt

    def record(self, rng: Generator, scene: NDArray, name: str) -> Cube:
        """Scan true reflectances of shape (lines, samples, bands), and both references."""
        cells = scene.shape[1:]
        along_spectrum = np.linspace(-1, 1, self.bands)
        vignetting = 1 - 0.2 * np.linspace(-1, 1, cells[0])[:, None] ** 2
        response = self.white_counts * self.edge_response**along_spectrum**2 * vignetting
        response *= factors(rng, self.cell_gain, cells) * (rng.random(cells) >= self.dead_cells)
        # Between the panel and the scene, the lamp changes a little in strength and colour.
        strength, colour = rng.normal(0, self.lamp_drift, 2)
        drift = np.exp(strength + colour * along_spectrum / 2)
        lines = np.ones((self.reference_lines, 1, 1))
        signals = (scene * (response * drift), lines * self.panel * response, lines * 0 * response)
        raw, white, dark = (
            Scan.of_array(self._counts(rng, signal), self.wavelengths, name) for signal in signals
        )
        return calibrate(raw, white, dark, white_reflectance=self.panel)

    def _counts(self, rng: Generator, signal: NDArray) -> NDArray[np.uint16]:
        signal = np.maximum(signal, 0, dtype=np.float32)
        noise = np.sqrt(self.read_noise**2 + signal / self.electrons_per_count)
        signal += self.dark_counts + noise * rng.standard_normal(signal.shape, np.float32)
        return signal.round().clip(0, 65535).astype(np.uint16)


def smooth_field(rng: Generator, shape: tuple[int, ...], width: float) -> Floats:
    """Draw an image with mean near 0 and SD near 1, whose patches are about `width` pixels wide."""
    blurred = ndimage.gaussian_filter(rng.standard_normal(shape), width / 2, mode="wrap")
    return blurred * np.sqrt(np.pi) * width


class Light(Block):
    """How objects are lit under the camera, and what they lie on."""

    background: NonNegativeFloat
    height: NonNegativeFloat
    shading: NonNegativeFloat
    gloss: NonNegativeFloat

    def on(self, rng: Generator, tissue: NDArray, cover: Floats, patch: float) -> Floats:
        """Shade in patches of that width. `cover` is the share of each pixel that is tissue."""
        level = factors(rng, self.height, 1)
        shading = level * np.exp(self.shading * smooth_field(rng, cover.shape, patch))
        gloss = self.gloss * np.exp(smooth_field(rng, cover.shape, 3) - 0.5)
        seen = tissue * shading[..., None] + gloss[..., None]
        return self.background + cover[..., None] * (seen - self.background)
