"""What a prior is worth on real campaigns. The leaf prior always lacks the campaign under test."""

import io
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from phytospec import drawing
from phytospec.cli import main
from phytospec.datasets.download import public_file
from phytospec.datasets.load import load_views
from phytospec.grid import resample
from phytospec.io import write_spectra
from phytospec.modeling import SpectralRegressor, choose, compare, dataset_of, estimate
from phytospec.parallel import parallel_map
from phytospec.prediction.predictor import Predictor
from phytospec.priors.building import CREDITS, campaign_leaves
from phytospec.priors.leaves import prior_without
from phytospec.priors.traits import UNITS
from phytospec.spectra import Spectra

SETS = Path(__file__).parents[1] / "data" / "sets"
KEPT_ASIDE = ("ngee_arctic", "wu_brazil")
INSTRUMENTS = [
    ("MicroNIR", "NIRscan"),
    ("NIRscan", "MicroNIR"),
    ("MicroNIR", "MicroNIR-2"),
    ("F750", "SCiO"),
]
CAMPAIGNS = [
    ("angers", "ely-crops", "lma"),
    ("angers", "wu_brazil", "water"),
    ("angers", "ngee_arctic", "chlorophyll"),
    ("ely-crops", "angers", "lma"),
    ("ely-crops", "nasa_fft", "nitrogen"),
    ("nasa_fft", "ecosis_californiatraits", "water"),
    ("nasa_fft", "ngee_arctic", "nitrogen"),
    ("ecosis_californiatraits", "nasa_hyspiri", "nitrogen"),
]
LABELS = {
    "baseline": "PLS",
    "preprocessed-pls": "PLS, preprocessing tuned",
    "stack": "phytospec",
    "prior": "phytospec with its leaf prior",
}

Task = tuple[str, str]
Row = dict[str, Any]

campaign = cache(campaign_leaves)


def measured(name: str, trait: str, up_to: float = np.inf) -> Spectra:
    leaves = campaign(name)
    leaves = leaves.take(np.flatnonzero(leaves.meta[trait].notna()))
    return leaves.take_bands(leaves.wavelengths <= up_to)


def tasks() -> list[Task]:
    return [task for task in product(CREDITS, UNITS) if campaign(task[0]).meta[task[1]].count()]


def split(n_rows: int, size: int, draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Training rows, and at most 200 others to test on."""
    order = np.random.default_rng([n_rows, draw]).permutation(n_rows)
    return order[:size], order[size:][-200:]


def rmse(predicted: Any, y: Any) -> float:
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def gathered(function: Callable[..., list[Row]], items: list[Any], *shared: Any) -> pd.DataFrame:
    return pd.DataFrame([r for rows in parallel_map(function, items, shared=shared) for r in rows])


def with_and_without(prior: Any, data: Spectra, y: Any, train: Any, test: Any) -> Row:
    """The RMSE with a prior, and that of the stack inside that model, which is fitted without."""
    fit = SpectralRegressor(wavelengths=data.wavelengths, prior=prior)
    both = fit.fit(data.values[train], y[train]).predictor_
    own = Predictor(**{name: getattr(both, name) for name in Predictor.model_fields})
    models = {"stack": own, "prior": both}
    return {name: rmse(one.predict(data.values[test]), y[test]) for name, one in models.items()}


def _curve(task: Task, draws: int, sizes: tuple[int, ...], up_to: float) -> list[Row]:
    (name, trait), rows = task, []
    data = measured(name, trait, up_to)
    X, y = data.values, data.meta[trait].to_numpy()
    for size, draw in product(sizes, range(draws)):
        train, test = split(len(y), size, draw)
        if len(test) < 50:
            continue
        row = {"size": size, "campaign": name, "trait": trait}
        for method in ("baseline", "preprocessed-pls"):
            pls = SpectralRegressor(method, data.wavelengths).fit(X[train], y[train])
            row[method] = rmse(pls.predict(X[test]), y[test])
        rows.append(row | with_and_without(prior_without(trait, (name,)), data, y, train, test))
    return rows


def _curves(draws: int, sizes: tuple[int, ...], up_to: float = np.inf) -> pd.DataFrame:
    errors = gathered(_curve, tasks(), draws, sizes, up_to)
    return errors.groupby(["size", "campaign", "trait"]).mean()


def _ratios(errors: pd.DataFrame) -> pd.DataFrame:
    pairs = product(("prior", "stack"), ("preprocessed-pls", "baseline"))
    ratios = pd.DataFrame({f"{a} / {b}": errors[a] / errors[b] for a, b in pairs}).groupby("size")
    worst = (errors["prior"] / errors["stack"]).groupby("size").max()
    return ratios.median().assign(**{"worst prior / stack": worst, "tasks": ratios.size()})


def prior(arguments: Namespace) -> Iterator[Any]:
    """median RMSE ratios by the number of lab values"""
    errors = _curves(arguments.draws, (10, 20, 50, 100))
    yield errors
    yield _ratios(errors)
    yield f"Of these, {' and '.join(KEPT_ASIDE)}:"
    yield _ratios(errors[errors.index.isin(KEPT_ASIDE, level="campaign")])
    yield "Against the prior with 10 values:"
    relative = errors.div(errors.loc[10, "prior"], axis=0).groupby("size").median()
    yield relative
    for method in ("preprocessed-pls", "baseline"):
        curve = relative[method].cummin()[::-1]
        needed = np.exp(np.interp(0, np.log(curve), np.log(curve.index)))
        yield f"To match it, {method} needs {needed:.0f} values."
    if arguments.figure:
        _draw(errors, arguments.figure)


def _draw(errors: pd.DataFrame, path: Path) -> None:
    whole = errors.unstack("size").dropna().stack().reorder_levels(errors.index.names).sort_index()
    curves = whole.div(whole.loc[10, "baseline"], axis=0).groupby("size").median()
    colours = (drawing.GREY, drawing.BLACK, drawing.ORANGE, drawing.BLUE)
    with drawing.figure(path, 5.6, 3.3) as figure:
        axes = figure.subplots()
        for (method, label), colour, marker in zip(LABELS.items(), colours, "s^Do", strict=True):
            axes.plot(curves[method], color=colour, marker=marker, label=label)
        axes.set(xscale="log", xlabel="Lab values", ylabel="RMSE, as a share of PLS's with 10")
        axes.set_xticks(curves.index, curves.index)
        axes.minorticks_off()
        axes.set_ylim(0)
        axes.set_title(f"Real leaves: median of {len(whole.loc[10])} pairs of campaign and trait")
        axes.legend(loc="lower left")


def cameras(arguments: Namespace) -> Iterator[Any]:
    """the same on the bands up to 1000 nm"""
    yield _ratios(_curves(arguments.draws, (10, 20), 1000))


def _harm(task: Task, draws: int) -> list[Row]:
    name, trait = task
    data, rows = measured(name, trait), []
    data = data.take_bands(np.arange(0, len(data.wavelengths), 5))
    y, wrong = data.meta[trait].to_numpy(), "chlorophyll" if trait == "lma" else "lma"
    for draw in range(draws):
        shuffled = np.random.default_rng(draw).permutation(y)
        for fault, start, values in (("wrong prior", wrong, y), ("shuffled", trait, shuffled)):
            train, test = split(len(y), 10, draw)
            found = with_and_without(prior_without(start, (name,)), data, values, train, test)
            rows.append({"fault": fault, "task": task, "spread": values[test].std()} | found)
    return rows


def harm(arguments: Namespace) -> Iterator[Any]:
    """10 values with another trait's prior, or shuffled"""
    errors = gathered(_harm, tasks(), arguments.draws).groupby(["fault", "task"]).mean()
    ratios = {f"prior / {other}": errors["prior"] / errors[other] for other in ("stack", "spread")}
    yield pd.DataFrame(ratios).groupby("fault").agg(["min", "median", "max"])


def _chosen(task: Task, draws: int) -> list[Row]:
    name, trait = task
    data, start, rows = measured(name, trait), prior_without(trait, (name,)), []
    data = data.take_bands(np.arange(0, len(data.wavelengths), 5))
    y = data.meta[trait].to_numpy()
    for draw in range(draws):
        pool, test = split(len(y), len(y) // 2, draw)
        best = pool[choose(data.take(pool), 10, prior=start)[0].index]
        for how, train in (("chosen", best), ("random", pool[:10])):
            rows.append({"how": how, "task": task} | with_and_without(start, data, y, train, test))
    return rows


def choice(arguments: Namespace) -> Iterator[Any]:
    """RMSE on one half of a campaign, from 10 chosen leaves of the other against 10 at random"""
    errors = gathered(_chosen, tasks(), arguments.draws).groupby(["how", "task"])["prior"].mean()
    yield (errors["chosen"] / errors["random"]).agg(["min", "median", "max"])


def _covered(task: Task, draws: int) -> list[Row]:
    name, trait = task
    data, rows = measured(name, trait), []
    data = data.take_bands(np.arange(0, len(data.wavelengths), 10))
    for size, draw in product((10, 30), range(max(draws // 4, 1))):
        train, test = map(data.take, split(len(data), size, draw + 10 * list(UNITS).index(trait)))
        table = compare(train, trait, prior=trait).model.predict(test)[0]
        covered = table[trait].between(table["lower"], table["upper"]).mean()
        rows.append({"size": size, "covered": covered, "flagged": table["outside_domain"].mean()})
    return rows


def coverage(arguments: Namespace) -> Iterator[Any]:
    """how often the 90% intervals of `compare --prior` hold other leaves of the campaign"""
    yield gathered(_covered, tasks(), arguments.draws).groupby("size").mean()


def estimates(_: Namespace) -> Iterator[Any]:
    """`estimate` beside the published LMA model of Serbin et al. (2019)"""
    serbin = pd.read_csv(public_file("serbin-lma/coefficients.csv")).iloc[:, 1].to_numpy()
    tables, rows = {name: estimate(campaign(name))[0] for name in CREDITS}, []
    for name, trait in tasks():
        y, table = campaign(name).meta[trait], tables[name]
        known = y.notna()
        found = table[trait][known]
        inside = y.between(table[f"{trait}_lower"], table[f"{trait}_upper"])
        row = {"trait": trait, "campaign": name, "rmse": rmse(found, y[known])}
        row |= {"bias": (found - y).mean(), "spread": y.std(), "covered": inside[known].mean()}
        row["upper / estimate"] = (table[f"{trait}_upper"] / found).median()
        if trait == "lma":
            X = campaign(name).values[known][:, campaign(name).wavelengths >= 500]
            row["against Serbin"] = row["rmse"] / rmse((serbin[0] + X @ serbin[1:]) ** 2, y[known])
        rows.append(row)
    table = pd.DataFrame(rows).set_index(["trait", "campaign"]).sort_index()
    yield table
    yield table["covered"].groupby("trait").mean()


def _pair(pair: tuple[str, str, str]) -> tuple[Spectra, Spectra]:
    """The earlier model's samples, on the bands that both sides have, and other samples."""
    first, second, trait = pair
    if first in CREDITS:
        old, new = measured(first, trait), measured(second, trait)
        old = old.take(split(len(old), 150, 0)[0])
        old = old.take_bands(old.wavelengths % 5 == 0)
    else:
        views = load_views(SETS / "sugarcane" / "dataset.yaml")
        rows = split(60, 30, 0)
        known = np.flatnonzero(views[first].meta[trait].notna())
        old, new = (
            views[v].take(np.intersect1d(r, known)) for v, r in zip(pair, rows, strict=False)
        )
    low, high = new.wavelengths[[0, -1]]
    return old.take_bands((old.wavelengths >= low) & (old.wavelengths <= high)), new


def _carried(pair: tuple[str, str, str], draws: int) -> list[Row]:
    (old, new), trait, rows = _pair(pair), pair[2], []
    model = compare(dataset_of(old, trait, independent=True), papers=(), folds=2).model
    y, X = new.meta[trait].to_numpy(), resample(new.values, new.wavelengths, old.wavelengths)
    rivals = {
        method: SpectralRegressor(method, old.wavelengths)
        .fit(old.values, old.meta[trait])
        .predict(X)
        for method in ("baseline", "preprocessed-pls")
    }
    for draw in range(draws):
        train, test = split(len(y), 10, draw)
        row = {"kind": "campaigns" if pair[0] in CREDITS else "instruments", "pair": " ".join(pair)}
        for method, predicted in rivals.items():
            line = np.polyfit(predicted[train], y[train], 1)
            row[method] = rmse(np.polyval(line, predicted[test]), y[test])
        rows.append(row | with_and_without(model, new, y, train, test))
    return rows


def transfer(arguments: Namespace) -> Iterator[Any]:
    """an earlier model and 10 new values, against a slope and offset on each kind of PLS"""
    traits = ("sugar", "protein", "fibre", "digestibility")
    pairs = [*CAMPAIGNS, *((*views, trait) for views in INSTRUMENTS for trait in traits)]
    errors = gathered(_carried, pairs, arguments.draws).groupby(["kind", "pair"]).mean()
    ratios = errors.drop(columns="prior").rdiv(errors["prior"], axis=0).add_prefix("prior / ")
    yield ratios
    yield ratios.groupby("kind").agg(["median", "max"])
    yield ratios.median()


def seasons(_: Namespace) -> Iterator[Any]:
    """the manual's walk-through on Arctic nitrogen: RMSE on the leaves that the lab did not get"""
    leaves = measured("ngee_arctic", "nitrogen")
    is_later = leaves.meta["id"].str.endswith("2016").to_numpy()
    rows: dict[tuple[int, str], Row] = {}
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
        for season, start in ((1, "nitrogen"), (2, "season1")):
            pool = leaves.take(np.flatnonzero(is_later == (season == 2)))
            pool = pool.take(np.sort(split(len(pool), 200, 0)[0]))
            write_spectra(replace(pool, meta=pool.meta[["id"]]), "scans.csv")
            _run("estimate scans.csv --out estimate.csv")
            _run(f"choose scans.csv --count 10 --prior {start} --out chosen.csv")
            sent = pool.meta["id"].isin(pd.read_csv("chosen.csv")["id"]).to_numpy()
            pool.meta.loc[sent, ["id", "nitrogen"]].to_csv("lab.csv", index=False)
            options = f"--labels lab.csv --target nitrogen --prior {start}"
            _run(f"compare scans.csv {options} --out season{season}")
            X, y = pool.values, pool.meta["nitrogen"].to_numpy()
            found = {"estimate": pd.read_csv("estimate.csv")["nitrogen"]}
            for model in range(1, season + 1):
                _run(f"predict season{model} scans.csv --out predicted.csv")
                found[f"season{model}"] = pd.read_csv("predicted.csv")["prediction"]
            for method in ("preprocessed-pls", "stack"):
                fit = SpectralRegressor(method, pool.wavelengths).fit(X[sent], y[sent])
                found[method] = fit.predict(X)
            errors = {name: rmse(some[~sent], y[~sent]) for name, some in found.items()}
            rows[season, f"{len(pool)} scans"] = errors | {"spread": y.std()}
    yield pd.DataFrame(rows).T


def _run(command: str) -> None:
    if main(command.split()):
        raise SystemExit(f"failed: phytospec {command}")


PARTS = {
    part.__name__: part
    for part in (prior, cameras, harm, choice, coverage, estimates, transfer, seasons)
}
