"""The timed jobs: one public call of ours, and the rivals that do the same work."""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from astartes import train_test_split
from ikpls.fast_cross_validation.numpy import PLS as FastCrossValidation
from ikpls.numpy import PLS as ImprovedKernelPLS
from n4m.feature_selection import wrapper as nirs4all
from n4m.model_selection.splitters import SPXY
from pynir.Calibration import pls as pynir_pls
from sklearn.model_selection import KFold

from benchmarks import loops
from benchmarks.loops import Array, Loops
from benchmarks.spectra import mixtures
from phytospec.pls import rmsecv
from phytospec.selection import CARS, MCUVE, SPA, BiPLS, RandomFrog
from phytospec.validation import spxy

Call = Callable[[], Any]
UNSCALED = {"scale_X": False, "scale_Y": False}


@dataclass(frozen=True)
class Job:
    """`rivals` must give our answer; `variants` run another form of the method, so need not."""

    title: str
    ours: Call
    rivals: dict[str, Call]
    variants: dict[str, Call] = field(default_factory=dict)
    is_selector: bool = True


def _ikpls(X: Array, y: Array, count: int) -> Array:
    model = ImprovedKernelPLS(center_X=False, center_Y=False, copy=False, **UNSCALED)
    model.fit(X, y, count)
    return model.B[:, :, 0]


def _ikpls_loops(
    X: Array, n_folds: int, run: Callable[[Loops], Any], count: int = 10, wide: bool = True
) -> dict[str, Call]:
    splits = list(KFold(n_folds).split(X))
    rivals = {"ikpls loop": lambda: run(Loops(_ikpls, splits, count))}
    if wide and X.shape[1] > 2 * len(X):
        rivals["QR, then ikpls"] = lambda: run(Loops(_ikpls, splits, count, compress=True))
    return rivals


def cross_validation(n: int, p: int, n_folds: int, count: int) -> Job:
    X, y = mixtures(n, p)
    splits = list(KFold(n_folds).split(X))

    def pynir() -> Array:
        model = pynir_pls(count)
        model.X, model.y = X, y  # its `fit` would add a model of all rows
        return np.sqrt(np.square(model.crossValidation_predict(n_folds).T - y).mean(axis=1))

    def fast_ikpls() -> Array:
        folds = np.repeat(np.arange(n_folds), [len(test) for _, test in splits])
        with contextlib.redirect_stdout(io.StringIO()):
            squares = FastCrossValidation(algorithm=2, **UNSCALED).cross_validate(
                X,
                y,
                count,
                folds,
                lambda true, fit: np.square(fit - true).sum(axis=(1, 2)),
                n_jobs=1,
                verbose=0,
            )
        return np.sqrt(sum(squares.values()) / n)

    rivals = _ikpls_loops(X, n_folds, lambda loop: loop.rmsecv(X, y), count) | {"pynir": pynir}
    if n > p:
        rivals["ikpls fast CV"] = fast_ikpls
    if n * p < 1e6:
        rivals["scikit-learn"] = lambda: Loops(loops.scikit_learn, splits, count).rmsecv(X, y)
    folds = "leave-one-out" if n_folds == n else f"{n_folds} folds"
    title = f"PLS CV, {n} x {p}, {folds}, {count} components"
    return Job(title, lambda: rmsecv(X, y, count, n_folds), rivals, is_selector=False)


def bipls(n: int, p: int) -> Job:
    X, y = mixtures(n, p)
    return Job(
        f"BiPLS, {n} x {p}, 20 intervals down to 1, 5 folds",
        lambda: BiPLS(n_intervals=20, max_components=10, cv=5).fit(X, y).get_support(indices=True),
        _ikpls_loops(X, 5, lambda loop: loop.bipls(X, y, 20)),
    )


def spa(n: int, p: int, length: int) -> Job:
    X, y = mixtures(n, p)
    return Job(
        f"SPA, {n} x {p}, all starts, {length} bands",
        lambda: SPA(max_features=length).fit(X, y).get_support(indices=True),
        {"pivoted QR loop": lambda: loops.spa(X, y, length)},
    )


def cars(n: int, p: int) -> Job:
    X, y = mixtures(n, p)
    return Job(
        f"CARS, {n} x {p}, 50 runs, 10 folds",
        lambda: CARS(n_runs=50, max_components=10, cv=10).fit(X, y).get_support(indices=True),
        _ikpls_loops(X, 10, lambda loop: loop.cars(X, y, 50, seed=0)),
        {"nirs4all-methods": lambda: nirs4all.CARS(n_components=10, n_folds=10).fit(X, y)},
    )


def random_frog(n: int, p: int) -> Job:
    X, y = mixtures(n, p)
    return Job(
        f"Random Frog, {n} x {p}, 1,000 iterations, 5 folds",
        lambda: RandomFrog(n_iterations=1000, n_initial=20, cv=5).fit(X, y).probabilities_,
        _ikpls_loops(X, 5, lambda loop: loop.random_frog(X, y, 1000, 20, seed=0), wide=False),
    )


def mcuve(n: int, p: int) -> Job:
    X, y = mixtures(n, p)
    return Job(
        f"MC-UVE, {n} x {p}, 500 draws",
        lambda: MCUVE(n_draws=500, max_components=10).fit(X, y).get_support(indices=True),
        _ikpls_loops(X, 5, lambda loop: loop.mcuve(X, y, 500, seed=0)),
    )


def split(n: int, p: int) -> Job:
    X, y = mixtures(n, p)
    rivals: dict[str, Call] = {"NumPy loop": lambda: loops.spxy(X, y, n * 3 // 4)}
    if n <= 1000:  # both take many seconds on more
        rivals["nirs4all-methods"] = lambda: np.sort(SPXY(0.25).split(X, y[:, None])[0])
        rivals["astartes"] = lambda: np.sort(
            train_test_split(X, y, sampler="spxy", return_indices=True)[-2]
        )
    return Job(f"SPXY, {n} x {p}", lambda: spxy(X, y, 0.25)[0], rivals, is_selector=False)


JOBS: dict[str, Callable[[], Job]] = {
    "cv-wide": lambda: cross_validation(36, 3149, 36, 10),
    "cv-small": lambda: cross_validation(82, 448, 10, 10),
    "cv-large": lambda: cross_validation(2000, 2151, 10, 20),
    "cv-tall": lambda: cross_validation(20000, 100, 10, 10),
    "cv-tiny": lambda: cross_validation(20, 10, 5, 3),
    "bipls-wide": lambda: bipls(36, 3149),
    "bipls-large": lambda: bipls(276, 2051),
    "spa-wide": lambda: spa(27, 1000, 10),
    "spa-small": lambda: spa(82, 448, 20),
    "cars-small": lambda: cars(82, 448),
    "cars-large": lambda: cars(276, 2051),
    "frog": lambda: random_frog(82, 448),
    "mcuve": lambda: mcuve(36, 3149),
    "spxy-small": lambda: split(500, 448),
    "spxy-large": lambda: split(5000, 448),
}
