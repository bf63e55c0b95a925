"""Time the autoencoder beside the same network in standard layers, under a plain Keras `fit`.

Each side trains in a fresh process, so its CPU time includes loading TensorFlow and compiling.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

from benchmarks.isomap_grid import curved_spectra
from phytospec.arrays import Floats
from phytospec.autoencoder import ConvAutoencoder

DEPTHS = (5, 4, 3, 2)
N_PIXELS, N_BANDS = 2040, 448


def standard_network(filters: tuple[int, ...], kernel_size: int) -> Any:
    """The paper's encoder and decoder, for input of shape (n_samples, n_bands, 1)."""
    from phytospec.autoencoder.backend import keras

    layers, encoder, decoder = keras.layers, [], []
    for count in filters:
        encoder.append(layers.Conv1D(count, kernel_size, padding="same", activation="relu"))
        encoder.append(layers.MaxPooling1D(2))
    for count, activation in [*((n, "relu") for n in reversed(filters[:-1])), (1, None)]:
        decoder.append(layers.UpSampling1D(2))
        decoder.append(
            layers.Conv1DTranspose(count, kernel_size, padding="same", activation=activation)
        )
    return keras.Sequential([keras.Input((None, 1)), *map(keras.Sequential, (encoder, decoder))])


def ours(model: ConvAutoencoder, pixels: Floats) -> tuple[float, float]:
    """The last validation loss, and the CPU seconds of this process."""
    return model.fit(pixels).validation_loss_curve_[-1], time.process_time()


def plain(model: ConvAutoencoder, pixels: Floats) -> tuple[float, float]:
    from phytospec.autoencoder.backend import keras
    from phytospec.autoencoder.network import build_network

    filters = tuple(model.filters[-model.depth :])
    network = standard_network(filters, model.kernel_size)
    network.set_weights(build_network(N_BANDS, filters, model.kernel_size).get_weights())
    network.compile(keras.optimizers.Adam(model.learning_rate), "mse")
    X = ((pixels - pixels.mean(axis=0)) / pixels.std(axis=0)).astype(np.float32)[..., None]
    fit = network.fit(
        X, X, model.batch_size, model.epochs, verbose=0, validation_split=model.validation_share
    )
    return fit.history["val_loss"][-1], time.process_time()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--depths", type=int, nargs="+", default=DEPTHS)
    options = parser.parse_args()
    pixels = curved_spectra(N_PIXELS, N_BANDS)[0]

    print(f"{N_PIXELS} x {N_BANDS} simulated pixels, {options.epochs} epochs, one thread\n")
    print("| Depth | Standard layers, CPU s | Ours, CPU s | Ratio | Their loss | Ours |")
    print("|---|--:|--:|--:|--:|--:|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        for depth in options.depths:
            model = ConvAutoencoder(depth, options.epochs)
            (loss, cpu), (our_loss, our_cpu) = (
                process.submit(side, model, pixels).result() for side in (plain, ours)
            )
            print(
                f"| {depth} | {cpu:.0f} | {our_cpu:.0f} | {cpu / our_cpu:.1f}x "
                f"| {loss:.3f} | {our_loss:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
