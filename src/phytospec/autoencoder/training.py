"""One attempt at training the network with Keras's `fit`."""

from functools import lru_cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from phytospec.arrays import Floats, Singles
from phytospec.autoencoder.backend import keras, tf
from phytospec.autoencoder.network import build_network, features_of

# The band count, the encoder's filters and the kernel size.
Design = tuple[int, tuple[int, ...], int]

_MIN_ACTIVE_SHARE = 0.05
_ROUNDING = 1e-5
_CHUNK = 32  # spectra that are evaluated at once
_WHOLE_EPOCH = 2**30  # steps in one call into TensorFlow
_IN_USE = Lock()  # fits share the compiled networks


class Trained(NamedTuple):
    weights: list[Singles]
    losses: Floats
    validation_losses: Floats


class StopIfDead(keras.callbacks.Callback):
    """Stops training once the bottleneck is silent or different spectra are rebuilt alike."""

    def __init__(self, spectra: Singles) -> None:
        super().__init__()
        distinct = np.unique(spectra, axis=0)
        self.probes = distinct[np.linspace(0, len(distinct) - 1, _CHUNK).astype(int)]
        self.next_look = 1
        self.alive = True

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        # Death lasts, so it is enough to look after epochs 1, 4, 16, ... and the last.
        if epoch + 1 < min(self.next_look, self.params["epochs"]):
            return
        self.next_look *= 4
        observer = keras.Model(self.model.input, [features_of(self.model), self.model.output])
        features, rebuilt = map(np.asarray, observer(self.probes))
        varies = np.ptp(rebuilt, axis=0).max() > _ROUNDING * np.abs(rebuilt).max()  # NaN fails
        self.alive = bool(varies and np.mean(features > 0) >= _MIN_ACTIVE_SHARE)
        self.model.stop_training = not self.alive


def train(
    design: Design,
    spectra: Singles,
    held_out: Singles,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
) -> Trained | None:
    """Train from the weights and in the batch order that `seed` gives; None if the network dies."""
    # Batches are filled up, so one far larger than the data would be mostly waste.
    batch_size = min(batch_size, max(len(spectra), _CHUNK))
    watch = StopIfDead(np.vstack([spectra, held_out]))
    with _IN_USE, tf.device("CPU"):
        network = _compiled(design, batch_size)
        network.set_weights(build_network(*design, seed).get_weights())
        network.optimizer.set_weights([np.zeros(v.shape) for v in network.optimizer.variables])
        network.optimizer.learning_rate = learning_rate
        history = network.fit(
            _batches(spectra, batch_size, seed),
            validation_data=_batches(held_out, _CHUNK) if len(held_out) else None,
            epochs=epochs,
            callbacks=[watch],
            shuffle=False,
            verbose=0,
        ).history
        if not watch.alive:
            return None
        losses = np.array([history["loss"], history.get("val_loss", [np.nan] * epochs)])
        return Trained(network.get_weights(), *losses)


@lru_cache(maxsize=32)
def _compiled(design: Design, batch_size: int) -> keras.Model:
    """Compiling takes seconds, so folds and restarts reuse a network and reset its state."""
    network = build_network(*design)
    network.compile(
        keras.optimizers.Adam(), "mse", jit_compile=True, steps_per_execution=_WHOLE_EPOCH
    )
    network.optimizer.build(network.trainable_variables)
    return network


def _batches(spectra: Singles, batch_size: int, seed: int | None = None) -> tf.data.Dataset:
    """Inputs, targets and weights; with a seed, shuffled anew each epoch.

    Rows of no weight fill up the batches, so that only one shape is compiled. A `map`, or
    tf.data's tuning, would cost more at each epoch's start than it could save.
    """
    n_rows = len(spectra)
    rows = np.arange(n_rows + -n_rows % batch_size)
    weights = np.where(rows < n_rows, len(rows) / n_rows, 0).astype(np.float32)
    filled = tf.constant(spectra[rows % n_rows])
    data = tf.data.Dataset.from_tensor_slices((filled, filled, weights))
    if seed is not None:
        data = data.shuffle(len(rows), seed)
    untuned = tf.data.Options()
    untuned.autotune.enabled = untuned.experimental_optimization.apply_default_optimizations = False
    return data.batch(batch_size, drop_remainder=True).with_options(untuned)
