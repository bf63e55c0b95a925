"""The network as Keras layers."""

import numpy as np
from numpy.typing import NDArray

from phytospec.autoencoder.backend import keras

Weights = list[NDArray[np.float32]]


def build_network(
    filters: tuple[int, ...], kernel_size: int, seed: int = 0, dtype: str = "float32"
) -> keras.Sequential:
    """Return the encoder followed by the decoder, for input of shape (n_samples, n_bands, 1).

    The band count must be a multiple of 2 ** len(filters).
    """
    seeds = np.random.default_rng(seed)

    def convolution(kind: type, n_filters: int, activation: str | None) -> keras.Layer:
        return kind(
            n_filters,
            kernel_size,
            padding="same",
            activation=activation,
            kernel_initializer=keras.initializers.GlorotUniform(int(seeds.integers(2**31))),
            dtype=dtype,
        )

    layers = keras.layers
    encoder, decoder = [], []
    for n_filters in filters:
        encoder.append(convolution(layers.Conv1D, n_filters, "relu"))
        encoder.append(layers.MaxPooling1D(2, dtype=dtype))
    # The output is linear because standardised spectra are negative half the time.
    for n_filters, activation in [*((n, "relu") for n in reversed(filters[:-1])), (1, None)]:
        decoder.append(layers.UpSampling1D(2, dtype=dtype))
        decoder.append(convolution(layers.Conv1DTranspose, n_filters, activation))
    return keras.Sequential(
        [
            keras.Input((None, 1), dtype=dtype),
            keras.Sequential(encoder, name="encoder"),
            keras.Sequential(decoder, name="decoder"),
        ]
    )


def initial_weights(filters: tuple[int, ...], kernel_size: int, seed: int) -> Weights:
    """Return Keras's starting weights, changed so that the bottleneck starts alive."""
    weights = build_network(filters, kernel_size, seed).get_weights()
    bottleneck = 2 * (len(filters) - 1)
    weights[bottleneck] = np.abs(weights[bottleneck])
    return weights
