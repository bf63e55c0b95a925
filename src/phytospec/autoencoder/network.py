"""The network: the one Keras model that is trained, encodes and reconstructs."""

import numpy as np

from phytospec.autoencoder.backend import keras
from phytospec.autoencoder.layers import ConvolveAndPool, UpsampleAndConvolve


def build_network(
    n_bands: int, filters: tuple[int, ...], kernel_size: int, seed: int = 0, dtype: str = "float32"
) -> keras.Model:
    """Return a model from (n_samples, n_bands) spectra to their reconstruction."""
    seeds = np.random.default_rng(seed)

    def glorot() -> keras.Initializer:
        return keras.initializers.GlorotUniform(int(seeds.integers(2**31)))

    spectra = keras.Input((n_bands,), dtype=dtype)
    filled = np.pad(np.arange(n_bands), (0, -n_bands % 2 ** len(filters)), mode="edge")
    signal = keras.ops.take(spectra, filled, axis=1)[..., None]
    for n_filters in filters:
        bottleneck = ConvolveAndPool(n_filters, kernel_size, glorot(), dtype=dtype)
        signal = bottleneck(signal)
    # Its inputs are not negative, so with positive weights the bottleneck starts alive.
    bottleneck.kernel.assign(keras.ops.abs(bottleneck.kernel))
    signal = keras.layers.Identity(name="features", dtype=dtype)(signal)

    # The output is linear because standardised spectra are negative half the time.
    for n_filters, activation in [*((n, "relu") for n in reversed(filters[:-1])), (1, None)]:
        signal = UpsampleAndConvolve(
            n_filters, kernel_size, glorot(), activation=activation, dtype=dtype
        )(signal)
    return keras.Model(spectra, signal[:, :n_bands, 0])


def features_of(network: keras.Model) -> keras.KerasTensor:
    """The bottleneck's output, of shape (n_samples, n_features, n_filters)."""
    return network.get_layer("features").output
