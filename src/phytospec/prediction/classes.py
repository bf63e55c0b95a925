"""From class scores to probabilities, and from those to calls."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from phytospec.arrays import Floats
from phytospec.prediction.record import Record

Probability = Annotated[float, Field(gt=0, lt=1)]


class Calling(Record):
    """How a class is called. By default each class counts equally, however rare in training.

    Attributes
    ----------
    positive : int or None
        The position of the class to be found.
    threshold : float or None
        Call the positive class where its probability is above this.
    prevalence : float or None
        The share of the positive class that is expected in use. Probabilities are corrected to
        it and, without a threshold, the likeliest class is called.
    """

    positive: int | None = Field(default=None, ge=0)
    threshold: Probability | None = None
    prevalence: Probability | None = None

    @model_validator(mode="after")
    def _has_a_positive_class(self) -> Self:
        if self.positive is None and (self.threshold or self.prevalence):
            raise ValueError("a threshold or a prevalence needs the positive class")
        return self

    def probabilities(self, trained: Floats, shares: Floats) -> Floats:
        """Correct (n_samples, n_classes) probabilities, learnt at `shares`, to the prevalence."""
        if self.prevalence is None:
            return trained
        corrected = trained * self._correction(shares)
        return corrected / corrected.sum(axis=1, keepdims=True)

    def call(self, probabilities: Floats, shares: Floats) -> NDArray[np.intp]:
        """Each row's class, from what `probabilities` gave."""
        if self.threshold is None:
            return (probabilities if self.prevalence else probabilities / shares).argmax(axis=1)
        others = np.where(self._is_positive(shares), -1, probabilities / shares).argmax(axis=1)
        assert self.positive is not None
        return np.where(probabilities[:, self.positive] > self.threshold, self.positive, others)

    def weights(self, shares: Floats) -> Floats:
        """Class weights that lead a model without probabilities to the same calls."""
        weights = self._correction(shares) if self.prevalence else np.ones(len(shares))
        if self.threshold:
            weights *= np.where(self._is_positive(shares), 1 - self.threshold, self.threshold)
        elif not self.prevalence:
            weights /= shares
        return weights / (weights @ shares)

    def _is_positive(self, shares: Floats) -> NDArray[np.bool_]:
        return np.arange(len(shares)) == self.positive

    def _correction(self, shares: Floats) -> Floats:
        assert self.prevalence is not None
        share = shares[self.positive]
        factors = self.prevalence / share, (1 - self.prevalence) / (1 - share)
        return np.where(self._is_positive(shares), *factors)


def class_shares(y: NDArray[np.intp], n_classes: int) -> Floats:
    """Each class's share of the rows. One that is absent counts as half a row."""
    counts = np.maximum(np.bincount(y, minlength=n_classes), 0.5)
    return counts / counts.sum()
