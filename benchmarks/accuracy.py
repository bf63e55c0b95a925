"""Reproduce the accuracy figures of docs/models.md on the public data."""

import argparse
import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from phytospec.modeling.comparison import Settings, compare
from phytospec.modeling.evaluation import evaluate
from phytospec.modeling.problem import dataset_of

from phytospec.datasets.dataset import Dataset
from phytospec.datasets.load import load_dataset
from phytospec.datasets.sampling import Sampling
from phytospec.evaluation.folds import grouped_splits
from phytospec.evaluation.scores import error
from phytospec.parallel import parallel_map
from phytospec.spectra import Spectra
from phytospec.training.estimators import SpectralRegressor

SETS = Path(__file__).parents[1] / "data" / "sets"
TRAITS = [
    *(("angers-traits", trait) for trait in ("chlorophyll", "water", "lma")),
    *(("ely-crops-traits", trait) for trait in ("nitrogen", "water", "lma")),
]
OTHERS = [
    ("angers-traits", "carotenoids"),
    ("angers-traits", "water_content"),
    ("angers-leaves", "chlorophyll"),
    ("angers-leaves", "water"),
]

Row = dict[str, Any]


@cache
def dataset(name: str) -> Dataset:
    return load_dataset(SETS / name, Sampling(tiles_per_object=30))


def spectra_of(name: str) -> Spectra:
    return next(iter(dataset(name).views.values()))


def errors(seed: int, X: Any, y: Any, groups: Any, wavelengths: Any) -> list[float]:
    """The baseline's and the stack's RMSE in five folds, as `compare --seed` draws them."""
    found = []
    for method in ("baseline", "stack"):
        predicted = np.empty(len(y))
        for train, test in grouped_splits(y, groups, 5, seed):
            model = SpectralRegressor(method, wavelengths, seed)
            predicted[test] = model.fit(X[train], y[train], groups[train]).predict(X[test])
        found.append(error(y, predicted, "regression"))
    return found


def gain(seeds: int, *arrays: Any) -> Row:
    baseline, stack = np.mean(parallel_map(errors, range(seeds), shared=arrays), axis=0)
    return {"baseline": baseline, "stack": stack, "ratio": stack / baseline}


def gains(tasks: list[tuple[str, str]], group: str, seeds: int) -> Iterator[Row]:
    for name, target in tasks:
        spectra = spectra_of(name)
        y, groups = spectra.meta[target].to_numpy(float), spectra.meta[group].to_numpy(str)
        yield {"data": name, "target": target} | gain(
            seeds, spectra.values, y, groups, spectra.wavelengths
        )


def absorbance(seeds: int) -> Iterator[Row]:
    """Two near-infrared sets, which are read from PHYTOSPEC_MIRROR only."""
    import rdata

    mirror = Path(os.environ["PHYTOSPEC_MIRROR"])
    with warnings.catch_warnings(action="ignore"):
        fuel = rdata.read_rda(mirror / "gasoline/gasoline.RData", constructor_dict={})["gasoline"]
        beer = rdata.read_rda(mirror / "beer/beer.rda", constructor_dict={})["beer"]
    beer_y = np.vstack([beer["ytrain"], beer["ytest"]])[:, 0]
    for name, target, X, y in (
        ("gasoline", "octane", np.asarray(fuel["NIR"]), np.asarray(fuel["octane"])),
        ("beer", "extract", np.vstack([beer["xtrain"], beer["xtest"]]), beer_y),
    ):
        yield {"data": name, "target": target} | gain(seeds, X, y, np.arange(len(y)), None)


def classes() -> Iterator[Row]:
    for name in ("myrtle-rust", "indian-pines"):
        for view in dataset(name).views:
            board = compare(dataset(name), view=view).leaderboard.set_index("method")
            papers = board[board.index.str.match("ramie|pueraria")]
            yield {
                "data": f"{name} {view}",
                **board.loc[["stack", "baseline"], "accuracy"],
                "against baseline": board.loc["stack", "versus_baseline"],
                "best paper method": papers.index[0],
                "its accuracy": papers["accuracy"].iloc[0],
                "significantly better ones": (papers["versus_saved"] == "better").sum(),
            }


def trust() -> Iterator[Row]:
    """Run all of `compare` on two thirds of the leaves and score the rest, three times over."""
    for name, target in TRAITS:
        spectra, shares = spectra_of(name), []
        rows = np.arange(len(spectra))
        for train, test in grouped_splits(rows, rows, 3, seed=0):
            found = compare(dataset_of(spectra.take(train), target), settings=Settings(papers=()))
            shares.append(evaluate(found.model, spectra.take(test)).figures)
        means = pd.DataFrame(shares)[["coverage", "outside_domain"]].mean()
        yield {"data": name, "target": target, **means}


def noise(seeds: int) -> Iterator[Row]:
    spectra = spectra_of("ely-crops-traits")
    for seed in range(seeds):
        meta = spectra.meta.assign(noise=np.random.default_rng(seed).normal(size=len(spectra)))
        data = dataset_of(replace(spectra, meta=meta), "noise")
        found = compare(data, settings=Settings(papers=()))
        yield {"seed": seed, "r2": found.row("stack")["r2"], "reports skill": found.has_skill}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {
        "shuffled": lambda seeds: gains(TRAITS, "id", seeds),
        "species": lambda seeds: gains(TRAITS, "species", seeds),
        "others": lambda seeds: gains(OTHERS, "id", seeds),
        "absorbance": absorbance,
        "classes": lambda _: classes(),
        "trust": lambda _: trust(),
        "noise": noise,
    }
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.only:
        if name == "absorbance" and "PHYTOSPEC_MIRROR" not in os.environ:
            print("absorbance: left out, as it needs PHYTOSPEC_MIRROR\n")
            continue
        table = pd.DataFrame(parts[name](arguments.seeds))
        print(name, table.to_string(index=False, float_format="{:.4g}".format), sep="\n")
        if "ratio" in table:
            print(f"ratio: median {table['ratio'].median():.3f}, worst {table['ratio'].max():.3f}")
        print(flush=True)


if __name__ == "__main__":
    main()
