"""What a point spectrometer adds to a true reflectance."""

import numpy as np
from numpy.random import Generator
from pydantic import NonNegativeFloat, PositiveFloat

from phytospec.datasets.twins.draws import Floats, Grid, factors


class Spectrometer(Grid):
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
