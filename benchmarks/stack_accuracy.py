"""The stack without a prior, beside both kinds of PLS."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.lab_values import KEPT_ASIDE, SETS, Row, gathered, measured, rmse, split, tasks
from phytospec.datasets.download import local_root
from phytospec.datasets.load import load_dataset, load_views
from phytospec.datasets.sampling import Sampling
from phytospec.modeling import SpectralRegressor, compare, dataset_of
from phytospec.validation.splits import grouped_splits

METHODS = ["preprocessed-pls", "baseline", "stack"]
MOST_ROWS = 200


def _data() -> Iterator[tuple[str, str, Any, Any, Any]]:
    """Each task's kind, name, spectra, values and wavelengths."""
    import rdata

    for name, trait in tasks():
        leaves = measured(name, trait)
        leaves = leaves.take(split(len(leaves), MOST_ROWS, 0)[0])
        kind = "kept aside" if name in KEPT_ASIDE else "designed on"
        yield kind, f"{name} {trait}", leaves.values, leaves.meta[trait], leaves.wavelengths
    for view, cane in load_views(SETS / "sugarcane" / "dataset.yaml").items():
        for trait in ("sugar", "protein", "fibre", "digestibility") * ("-" not in view):
            kind = "kept aside" if view == "SCiO" or trait == "digestibility" else "designed on"
            yield kind, f"sugarcane {view} {trait}", cane.values, cane.meta[trait], cane.wavelengths
    if not (local_root() / "gasoline").is_dir():  # only a mirror has these two
        return
    with warnings.catch_warnings(action="ignore"):
        fuel = rdata.read_rda(local_root() / "gasoline/gasoline.RData", constructor_dict={})
        beer = rdata.read_rda(local_root() / "beer/beer.rda", constructor_dict={})["beer"]
    yield "designed on", "gasoline", fuel["gasoline"]["NIR"], fuel["gasoline"]["octane"], None
    X, y = (np.vstack([beer[f"{part}train"], beer[f"{part}test"]]) for part in "xy")
    yield "designed on", "beer", X, y[:, 0], None


def _errors(task: tuple[str, str, Any, Any, Any]) -> list[Row]:
    kind, name, X, y, wavelengths = task
    X, y = (np.asarray(array)[np.isfinite(y)] for array in (X, y))
    row = {"kind": kind, "task": name, "rows": len(y)}
    for method in METHODS:
        predicted = np.empty(len(y))
        for train, test in grouped_splits(y, np.arange(len(y)), 5, 0):
            fitted = SpectralRegressor(method, wavelengths).fit(X[train], y[train])
            predicted[test] = fitted.predict(X[test])
        row[method] = rmse(predicted, y)
    return [row]


def stack(_: Namespace) -> Iterator[Any]:
    """RMSE in five shuffled folds"""
    table = gathered(_errors, list(_data())).set_index(["kind", "task"])
    ratios = table[METHODS[:2]].rdiv(table["stack"], axis=0).add_prefix("stack / ")
    yield table.join(ratios)
    is_leaves = pd.Index(table["rows"] > 60, name="leaves")
    yield ratios.groupby([is_leaves, "kind"]).agg(["count", "median", "max"])


def classes(_: Namespace) -> Iterator[Any]:
    """balanced accuracy in five grouped folds"""
    rows = {}
    for name in ("myrtle-rust", "indian-pines"):
        dataset = load_dataset(SETS / name, Sampling(tiles_per_object=30))
        for view in dataset.views:
            board = compare(dataset, view=view, papers=()).leaderboard.set_index("method")
            rows[f"{name} {view}"] = board.loc[METHODS, "balanced_accuracy"]
    yield pd.DataFrame(rows).T


def noise(arguments: Namespace) -> Iterator[Any]:
    """whether `compare` reports skill for a random target"""
    leaves, claims = measured("ely-crops", "lma", 1000), 0
    for draw in range(arguments.draws):
        meta = leaves.meta.assign(noise=np.random.default_rng(draw).normal(size=len(leaves)))
        found = compare(dataset_of(replace(leaves, meta=meta), "noise"), papers=())
        claims += found.findings[0].has_skill
    yield f"{claims} of {arguments.draws}"


PARTS = {part.__name__: part for part in (stack, classes, noise)}
