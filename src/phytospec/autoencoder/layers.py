"""Convolutions with their pooling or upsampling folded in, as Keras layers.

Each gives what the standard layers that it names would give, from the same weights. Convolution
routines waste most of their time on so few channels, so inside these layers a batch has shape
(channels, bands, spectra): every step works on long contiguous rows, and each convolution is one
matrix product. XLA drops the transposes between one such layer and the next.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from phytospec.autoencoder.backend import keras, tf


class _Folded(keras.Layer):
    def __init__(self, filters: int, kernel_size: int, initializer: Any, **options: Any) -> None:
        super().__init__(**options)
        self.filters = filters
        self.kernel_size = kernel_size
        self.initializer = initializer

    def _add_weights(self, *channels: int) -> None:
        self.kernel = self.add_weight((self.kernel_size, *channels), self.initializer)
        self.bias = self.add_weight((self.filters,), "zeros")


class ConvolveAndPool(_Folded):
    """Conv1D(padding="same", activation="relu") and MaxPooling1D(2), on an even band count."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self._add_weights(input_shape[-1], self.filters)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape[0], input_shape[1] // 2, self.filters

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        _, n_bands, n_channels = inputs.shape
        pairs = tf.reshape(tf.transpose(inputs), (n_channels, n_bands // 2, 2, -1))
        phases = tf.unstack(pairs, axis=2)
        # The even and the odd outputs read one shared window.
        offsets = range(-(self.kernel_size // 2), self.kernel_size // 2 + 2)
        window = _stacked([_shifted(phases[offset % 2], offset // 2) for offset in offsets])
        matrix = tf.transpose(tf.reshape(self.kernel, (-1, self.filters)))
        both = [tf.pad(matrix, [[0, 0], ends]) for ends in ([0, n_channels], [n_channels, 0])]
        pooled = _relu_of_larger(tf.concat(both, axis=0) @ window, self.bias[:, None])
        return tf.transpose(tf.reshape(pooled, (self.filters, n_bands // 2, -1)))


class UpsampleAndConvolve(_Folded):
    """UpSampling1D(2) and Conv1DTranspose(padding="same", activation=activation)."""

    def __init__(self, *arguments: Any, activation: str | None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.activation = keras.activations.get(activation)

    def build(self, input_shape: tuple[int, ...]) -> None:
        self._add_weights(self.filters, input_shape[-1])

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape[0], 2 * input_shape[1], self.filters

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        signal, n_bands = tf.transpose(inputs), inputs.shape[1]
        # The input band that each tap reads, for an even and for an odd output. Taps that fall on
        # copies of one value are summed first.
        reads = (np.arange(2)[:, None] + self.kernel_size // 2 - np.arange(self.kernel_size)) // 2
        offsets = np.unique(reads)
        folding = (reads[..., None] == offsets).astype(self.compute_dtype)
        matrix = tf.einsum("pto,tfc->fpoc", folding, self.kernel)
        output = _convolved(signal, tf.reshape(matrix, (2 * self.filters, len(offsets), -1)))
        output = self.activation(output + tf.repeat(self.bias, 2)[:, None])
        phases = tf.transpose(tf.reshape(output, (self.filters, 2, n_bands, -1)), (0, 2, 1, 3))
        return tf.transpose(tf.reshape(phases, (self.filters, 2 * n_bands, -1)))


def _convolved(signal: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """Apply an (outputs, taps, channels) matrix, shifting whichever side has fewer rows."""
    n_outputs, n_taps, n_channels = matrix.shape
    offsets = range(-(n_taps // 2), n_taps // 2 + 1)
    if n_outputs >= n_channels:
        window = _stacked([_shifted(signal, offset) for offset in offsets])
        return tf.reshape(matrix, (n_outputs, -1)) @ window
    terms = tf.reshape(matrix, (-1, n_channels)) @ _stacked([signal])
    taps = tf.unstack(tf.reshape(terms, (n_outputs, n_taps, signal.shape[1], -1)), axis=1)
    return _stacked([tf.add_n([_shifted(*pair) for pair in zip(taps, offsets, strict=True)])])


def _shifted(signal: tf.Tensor, offset: int) -> tf.Tensor:
    """Return the signal `offset` bands further on, with zeros past its ends."""
    start = max(offset, 0)
    padded = tf.pad(signal, [[0, 0], [start - offset, start], [0, 0]])
    return padded[:, start : start + signal.shape[1]]


def _stacked(taps: list[tf.Tensor]) -> tf.Tensor:
    return tf.reshape(tf.concat(taps, axis=0), (len(taps) * taps[0].shape[0], -1))


@tf.custom_gradient
def _relu_of_larger(both: tf.Tensor, bias: tf.Tensor) -> tuple[tf.Tensor, Callable]:
    """Pool `both`, whose upper half has the even bands' outputs and its lower half the odd."""
    even, odd = tf.split(both, 2)
    pooled = tf.nn.relu(tf.maximum(even, odd) + bias)

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        active = tf.where(pooled > 0, upstream, 0.0)
        is_larger = tf.equal(even >= odd, [[[True]], [[False]]])
        to_both = tf.reshape(tf.where(is_larger, active, 0.0), tf.shape(both))
        return to_both, tf.reduce_sum(active, axis=1, keepdims=True)

    return pooled, gradient
