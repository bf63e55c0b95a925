"""A line-scan camera that records counts, which then go the way of a user's cubes."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import ndimage

from phytospec.datasets.twins.draws import Floats, Grid, factors
from phytospec.imaging import Cube, Scan, calibrate


class Camera(Grid):
    """Levels in counts; variation as coefficients of variation."""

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


def on_background(reflectance: NDArray, cover: Floats, background: float) -> NDArray:
    """Lay objects on a flat background; `cover` is the share of each pixel that they fill."""
    return background + cover[..., None] * (reflectance - background)
