"""An autoencoder that is trained on pixels and applied to the samples' mean spectra."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin, clone

from phytospec.arrays import Floats
from phytospec.autoencoder import ConvAutoencoder
from phytospec.errors import InputError
from phytospec.evaluation.methods import Details, Fitted
from phytospec.validation.splits import Rows


class PixelEncoder(TransformerMixin, BaseEstimator):
    """Train `autoencoder` on the samples' pixels, or on their own spectra if there are none.

    Few spectra get smaller batches, so that an epoch has `min_steps` steps.
    """

    def __init__(self, autoencoder: ConvAutoencoder, min_steps: int = 20) -> None:
        self.autoencoder = autoencoder
        self.min_steps = min_steps

    def fit(
        self,
        X: Floats,
        y: Any = None,
        groups: NDArray[Any] | None = None,
        pixels: Floats | None = None,
        pixel_rows: Rows | None = None,
    ) -> Self:
        """`pixel_rows` gives the row of `X` that each of `pixels` belongs to."""
        network = clone(self.autoencoder)
        if X.shape[1] < 2**network.depth:
            raise InputError(
                f"an autoencoder of depth {network.depth} needs at least {2**network.depth} bands, "
                f"and there are {X.shape[1]}; lower eggplant.autoencoder.depths"
            )
        if pixels is not None:
            X, groups = pixels, None if groups is None else groups[pixel_rows]
        n_training = int(len(X) * (1 - network.validation_share))
        network.batch_size = min(network.batch_size, max(1, n_training // self.min_steps))
        self.autoencoder_ = network.fit(X, groups=groups)
        return self

    def transform(self, X: Floats) -> Floats:
        return self.autoencoder_.transform(X)


def describe_encoder(step: Fitted) -> Details:
    """The course of training, and the most unusual spectrum beside its reconstruction."""
    network, seen = step.estimator.autoencoder_, step.inputs[step.fold.prepare]
    losses = {
        "epoch": np.arange(1, len(network.loss_curve_) + 1),
        "training": network.loss_curve_,
        "validation": network.validation_loss_curve_,
        "restarts": network.n_restarts_,
    }
    furthest = seen[np.argmax((((seen - network.mean_) / network.scale_) ** 2).sum(axis=1))]
    rebuilt = network.reconstruct(furthest[None])[0]
    shown = pd.DataFrame({"mean": network.mean_, "original": furthest, "reconstructed": rebuilt})
    return Details(traces={"losses": pd.DataFrame(losses), "reconstruction": shown})
