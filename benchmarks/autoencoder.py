"""Time four autoencoder depths side by side, and one after another with plain Keras `fit`.

Both sides start in fresh processes, so their times include loading TensorFlow and compiling.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from numpy.typing import NDArray

from benchmarks.isomap_grid import curved_spectra
from phytospec.autoencoder import ConvAutoencoder
from phytospec.parallel import parallel_map, worker_count

DEPTHS = (5, 4, 3, 2)
N_PIXELS, N_BANDS = 2040, 448
# CPU seconds and the last validation loss.
Run = tuple[float, float]


def ours(depth: int, pixels: NDArray[np.float64], epochs: int, batch_size: int) -> Run:
    start = time.process_time()
    model = ConvAutoencoder(depth, epochs, batch_size).fit(pixels)
    return time.process_time() - start, model.validation_loss_curve_[-1]


def plain(depth: int, pixels: NDArray[np.float64], epochs: int, batch_size: int) -> Run:
    start = time.process_time()
    # Started before phytospec can limit it, TensorFlow keeps its default threads and kernels.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import keras

    keras.ops.zeros(1)
    from phytospec.autoencoder.network import build_network, initial_weights

    paper = ConvAutoencoder()
    filters = tuple(paper.filters[-depth:])
    network = build_network(filters, paper.kernel_size)
    network.set_weights(initial_weights(filters, paper.kernel_size, seed=0))
    network.compile(keras.optimizers.Adam(paper.learning_rate), "mse")
    X = ((pixels - pixels.mean(axis=0)) / pixels.std(axis=0)).astype(np.float32)[..., None]
    fit = network.fit(X, X, batch_size, epochs, verbose=0, validation_split=paper.validation_share)
    return time.process_time() - start, fit.history["val_loss"][-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--batch-size", type=int, default=32)
    options = parser.parse_args()
    shared = (curved_spectra(N_PIXELS, N_BANDS)[0], options.epochs, options.batch_size)

    start = time.perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        plain_runs = [process.submit(plain, depth, *shared).result() for depth in DEPTHS]
        plain_wall = time.perf_counter() - start
    start = time.perf_counter()
    our_runs = parallel_map(ours, DEPTHS, shared=shared, label="autoencoders")
    our_wall = time.perf_counter() - start

    print(
        f"{N_PIXELS} x {N_BANDS} simulated pixels, {options.epochs} epochs, "
        f"batches of {options.batch_size}, {worker_count()} workers\n"
    )
    print("| Depth | Keras CPU s | phytospec CPU s | Keras loss | phytospec loss |")
    print("|---|---|---|---|---|")
    for depth, (cpu, loss), (our_cpu, our_loss) in zip(DEPTHS, plain_runs, our_runs, strict=True):
        print(f"| {depth} | {cpu:.1f} | {our_cpu:.1f} | {loss:.3f} | {our_loss:.3f} |")
    print(f"\nWall time: {plain_wall:.0f} s against {our_wall:.0f} s, {plain_wall / our_wall:.1f}x")


if __name__ == "__main__":
    main()
