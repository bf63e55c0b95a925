"""Train the network with the same arithmetic as Keras's `fit`, laid out for speed.

Convolution routines waste most of their time on so few channels. Here a batch has shape
(channels, bands, spectra), so that every step works on long contiguous rows, and each convolution
is a matrix product with its pooling or upsampling folded in. XLA fuses the rest.
"""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phytospec.autoencoder.backend import tf
from phytospec.autoencoder.network import Weights

Shapes = tuple[tuple[int, ...], ...]
Floats = NDArray[np.float32]

# Keras's defaults for Adam.
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7
_MIN_ACTIVE_SHARE = 0.05
_SMALL_BATCH = 32


def _shifted(signal: tf.Tensor, offset: int) -> tf.Tensor:
    """Return the signal `offset` bands further on, with zeros past its ends."""
    start = max(offset, 0)
    padded = tf.pad(signal, [[0, 0], [start - offset, start], [0, 0]])
    return padded[:, start : start + signal.shape[1]]


def _stacked(taps: list[tf.Tensor]) -> tf.Tensor:
    return tf.reshape(tf.concat(taps, axis=0), (len(taps) * taps[0].shape[0], -1))


@tf.custom_gradient
def _relu_of_larger(even: tf.Tensor, odd: tf.Tensor) -> tuple[tf.Tensor, Callable]:
    pooled = tf.nn.relu(tf.maximum(even, odd))

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        active = tf.where(pooled > 0, upstream, 0.0)
        to_even = tf.where(even >= odd, active, 0.0)
        return to_even, active - to_even

    return pooled, gradient


def _convolve_and_pool(signal: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """Conv1D, ReLU and MaxPooling1D: the even and the odd outputs read one shared window."""
    size, n_channels, n_filters = kernel.shape
    batch_size = signal.shape[2]
    phases = tf.unstack(tf.reshape(signal, (n_channels, -1, 2, batch_size)), axis=2)
    offsets = range(-(size // 2), size // 2 + 2)
    window = _stacked([_shifted(phases[offset % 2], offset // 2) for offset in offsets])
    matrix = tf.transpose(tf.reshape(kernel, (-1, n_filters)))
    even = tf.pad(matrix, [[0, 0], [0, n_channels]]) @ window + bias[:, None]
    odd = tf.pad(matrix, [[0, 0], [n_channels, 0]]) @ window + bias[:, None]
    return tf.reshape(_relu_of_larger(even, odd), (n_filters, -1, batch_size))


def _upsample_and_convolve(
    signal: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor, relu: bool
) -> tf.Tensor:
    """UpSampling1D and Conv1DTranspose: taps that fall on copies of one value are summed first."""
    size, n_filters, _ = kernel.shape
    batch_size = signal.shape[2]
    # The input band that each tap reads, for an even and for an odd output.
    reads = (np.arange(2)[:, None] + size // 2 - np.arange(size)) // 2
    offsets = np.unique(reads)
    folding = (reads[..., None] == offsets).astype(np.float32)
    matrix = tf.reshape(tf.einsum("pto,tfc->fpoc", folding, kernel), (2 * n_filters, -1))
    window = _stacked([_shifted(signal, offset) for offset in offsets.tolist()])
    output = matrix @ window + tf.repeat(bias, 2)[:, None]
    phases = tf.reshape(tf.nn.relu(output) if relu else output, (n_filters, 2, -1, batch_size))
    return tf.reshape(tf.transpose(phases, (0, 2, 1, 3)), (n_filters, -1, batch_size))


def forward(weights: list[tf.Tensor], spectra: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the bottleneck (channels, bands, spectra) and the output (spectra, bands)."""
    layers = list(zip(weights[::2], weights[1::2], strict=True))
    depth = len(layers) // 2
    signal = tf.transpose(spectra)[None]
    for kernel, bias in layers[:depth]:
        signal = _convolve_and_pool(signal, kernel, bias)
    bottleneck = signal
    for count, (kernel, bias) in enumerate(layers[depth:], start=1):
        signal = _upsample_and_convolve(signal, kernel, bias, relu=count < depth)
    return bottleneck, tf.transpose(signal[0])


class _Adam(NamedTuple):
    """All weights as one vector, with the optimiser's memory of their gradients."""

    weights: tf.Tensor
    momentum: tf.Tensor
    velocity: tf.Tensor
    n_steps: tf.Tensor

    def step(self, gradient: tf.Tensor, learning_rate: tf.Tensor) -> "_Adam":
        n_steps = self.n_steps + 1
        momentum = self.momentum + (gradient - self.momentum) * (1 - _BETA_1)
        velocity = self.velocity + (gradient * gradient - self.velocity) * (1 - _BETA_2)
        rate = learning_rate * tf.sqrt(1 - _BETA_2**n_steps) / (1 - _BETA_1**n_steps)
        weights = self.weights - rate * momentum / (tf.sqrt(velocity) + _EPSILON)
        return _Adam(weights, momentum, velocity, n_steps)


def _unflatten(vector: tf.Tensor, shapes: Shapes) -> list[tf.Tensor]:
    parts = tf.split(vector, [prod(shape) for shape in shapes])
    return [tf.reshape(part, shape) for part, shape in zip(parts, shapes, strict=True)]


@cache
def _compile(shapes: Shapes, n_bands: int, batch_size: int) -> tuple[Callable, Callable]:
    """Return the loops over batches for training and validation; they suit any number of rows.

    A batch is a list of row numbers, filled up with -1. `band_weights` average over real bands.
    """

    def batch_of(spectra: tf.Tensor, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.gather(spectra, tf.maximum(rows, 0)), tf.cast(rows >= 0, tf.float32)

    def summed_loss(
        vector: tf.Tensor, batch: tf.Tensor, present: tf.Tensor, band_weights: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        bottleneck, output = forward(_unflatten(vector, shapes), batch)
        loss = tf.reduce_sum(tf.square(output - batch) * band_weights * present[:, None])
        return loss, tf.reduce_sum(tf.reduce_mean(tf.sign(bottleneck), axis=(0, 1)) * present)

    @tf.function(jit_compile=True, autograph=False)
    def train_batch(
        adam: _Adam, rate: tf.Tensor, batch: tf.Tensor, present: tf.Tensor, band_weights: tf.Tensor
    ) -> tuple[_Adam, tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(adam.weights)
            loss, active = summed_loss(adam.weights, batch, present, band_weights)
        gradient = tape.gradient(loss, adam.weights) / tf.reduce_sum(present)
        first_layer_gradient = tf.reduce_sum(tf.abs(gradient[: prod(shapes[0])]))
        return adam.step(gradient, rate), tf.stack([loss, active, first_layer_gradient])

    validate_batch = tf.function(summed_loss, jit_compile=True, autograph=False)
    vector, scalar = tf.TensorSpec(sum(map(prod, shapes))), tf.TensorSpec(())
    data = [
        tf.TensorSpec((None, n_bands)),
        tf.TensorSpec((None, batch_size), tf.int32),
        tf.TensorSpec(n_bands),
    ]

    @tf.function(
        input_signature=[_Adam(vector, vector, vector, scalar), scalar, *data], autograph=False
    )
    def train(
        adam: _Adam,
        rate: tf.Tensor,
        spectra: tf.Tensor,
        batches: tf.Tensor,
        band_weights: tf.Tensor,
    ) -> tuple[_Adam, tf.Tensor]:
        def add(state: tuple[_Adam, tf.Tensor], rows: tf.Tensor) -> tuple[_Adam, tf.Tensor]:
            stepped, sums = train_batch(state[0], rate, *batch_of(spectra, rows), band_weights)
            return stepped, state[1] + sums

        return tf.foldl(add, batches, (adam, tf.zeros(3)), parallel_iterations=1)

    @tf.function(input_signature=[vector, *data], autograph=False)
    def validate(
        weights: tf.Tensor, spectra: tf.Tensor, batches: tf.Tensor, band_weights: tf.Tensor
    ) -> tf.Tensor:
        def add(total: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            return total + validate_batch(weights, *batch_of(spectra, rows), band_weights)[0]

        return tf.foldl(add, batches, 0.0, parallel_iterations=1)

    return train.get_concrete_function(), validate.get_concrete_function()


class Epoch(NamedTuple):
    """Means over one pass through the training rows."""

    loss: float
    active_share: float  # of the bottleneck's outputs that were above zero
    first_layer_gradient: float

    @property
    def alive(self) -> bool:
        """A dead layer anywhere cuts the first one off from the loss. NaN counts as dead too."""
        return self.first_layer_gradient > 0 and self.active_share >= _MIN_ACTIVE_SHARE


class Trainer:
    """Adam on the mean squared error over the first `n_real_bands` columns of `spectra`."""

    def __init__(
        self,
        weights: Weights,
        spectra: Floats,
        n_real_bands: int,
        batch_size: int,
        learning_rate: float,
    ) -> None:
        n_bands = spectra.shape[1]
        self._shapes = tuple(array.shape for array in weights)
        # Batches are filled up, so one far larger than the data would be mostly waste.
        self._batch_size = min(batch_size, max(len(spectra), _SMALL_BATCH))
        self._train, self._validate = _compile(self._shapes, n_bands, self._batch_size)
        self._spectra = tf.constant(spectra, tf.float32)
        self._band_weights = tf.constant(
            (np.arange(n_bands) < n_real_bands) / n_real_bands, tf.float32
        )
        self._rate = tf.constant(learning_rate, tf.float32)
        vector = tf.constant(np.concatenate([array.ravel() for array in weights]))
        self._adam = _Adam(vector, tf.zeros_like(vector), tf.zeros_like(vector), tf.zeros(()))

    @property
    def weights(self) -> Weights:
        """The weights in the order of Keras's `get_weights`."""
        return [part.numpy() for part in _unflatten(self._adam.weights, self._shapes)]

    def train(self, rows: NDArray[np.intp]) -> Epoch:
        """Go once through these rows, in this order."""
        self._adam, sums = self._train(self._adam, self._rate, *self._data(rows))
        return Epoch(*(sums.numpy() / len(rows)).tolist())

    def rehearse(self, rows: NDArray[np.intp]) -> Epoch:
        """Go through these rows with the weights held still."""
        _, sums = self._train(self._adam, tf.zeros(()), *self._data(rows))
        return Epoch(*(sums.numpy() / len(rows)).tolist())

    def loss(self, rows: NDArray[np.intp]) -> float:
        """Return the mean squared error on these rows."""
        return float(self._validate(self._adam.weights, *self._data(rows))) / len(rows)

    def _data(self, rows: NDArray[np.intp]) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        filled = np.pad(rows, (0, -len(rows) % self._batch_size), constant_values=-1)
        batches = tf.constant(filled.reshape(-1, self._batch_size), tf.int32)
        return self._spectra, batches, self._band_weights
