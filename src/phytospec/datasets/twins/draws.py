"""The kinds of random variation that the twins' recipes are written in."""

from typing import Self

import numpy as np
from numpy.random import Generator
from pydantic import NonNegativeFloat, PositiveFloat, model_validator
from scipy.special import betaincinv

from phytospec.arrays import Floats
from phytospec.datasets.sampling import Sampling
from phytospec.schema import Block


def factors(rng: Generator, cv: float, size: int | tuple[int, ...]) -> Floats:
    """Draw log-normal factors with mean 1 and the given coefficient of variation."""
    sigma = np.sqrt(np.log1p(cv**2))
    return rng.lognormal(-(sigma**2) / 2, sigma, size)


def count_objects(published: int, noun: str, sampling: Sampling) -> tuple[int, tuple[str, ...]]:
    """Return how many objects to simulate, and a note if that is fewer than published."""
    count = min(published, sampling.twin_objects or published)
    note = f"Scaled down to {count} of the paper's {published} {noun}."
    return count, (note,) if count < published else ()


class Varying(Block):
    """A positive quantity that differs between objects: its mean and coefficient of variation."""

    mean: PositiveFloat
    cv: NonNegativeFloat

    def draw(self, rng: Generator, size: int | tuple[int, ...]) -> Floats:
        return self.mean * factors(rng, self.cv, size)


class Trait(Block):
    """A target's published range, mean and SD, and the SD of the reference method's error."""

    low: PositiveFloat
    high: PositiveFloat
    mean: PositiveFloat
    sd: PositiveFloat
    error: NonNegativeFloat

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.low >= self.high or self.sd**2 >= (self.mean - self.low) * (self.high - self.mean):
            raise ValueError("no values between low and high can have this mean and sd")
        return self

    def true_values(self, rng: Generator, count: int) -> Floats:
        """Shuffle even quantiles of a beta distribution, so that every seed has the same spread."""
        width = self.high - self.low
        centre = (self.mean - self.low) / width
        peak = centre * (1 - centre) * (width / self.sd) ** 2 - 1
        shares = (np.arange(count) + 0.5) / count
        quantiles = betaincinv(centre * peak, (1 - centre) * peak, shares)
        quantiles[[0, -1]] = 0, 1
        return rng.permutation(self.low + width * quantiles)

    def measured(self, rng: Generator, true: Floats) -> Floats:
        return (true + rng.normal(0, self.error, true.shape)).round(2)
