"""The one evaluator: methods on folds, with what they found as plain tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.calls import call_classes, weighted_for
from phytospec.evaluation.details import long_table, matrix_of
from phytospec.evaluation.fitting import Fit, Fitter, Steps
from phytospec.evaluation.folds import PUBLISHED, Fold
from phytospec.evaluation.methods import Method
from phytospec.evaluation.scores import error, losses, statistics
from phytospec.evaluation.verdicts import resampled_interval
from phytospec.parallel import parallel_map
from phytospec.prediction.classes import Calling

_NamedTables = Iterable[tuple[str, pd.DataFrame]]


class Trial(NamedTuple):
    """Some methods on one fold of a case.

    With `calling`, classes are called by that rule; otherwise as each model itself calls them.
    """

    case: Case
    fold: Fold
    methods: Sequence[Method]
    calling: Calling | None = None


@dataclass(frozen=True, eq=False)
class Results:
    """Tables by name, each with the columns `case`, `protocol`, `fold` and `method`.

    `predictions` has the test rows, `fits` the sizes and training errors, `choices` the chosen
    settings, `bands` the chosen wavelengths and `refusals` the optional methods that could not
    run. The others are the steps' traces, from the first fold of the published protocol.
    `pipelines` has, by case and method, what was fitted on a fold without test rows.
    """

    tables: dict[str, pd.DataFrame]
    pipelines: dict[tuple[str, str], Pipeline] = field(default_factory=dict)

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        """The rows of a table that have the given values."""
        table = self.tables[name]
        for column, value in where.items():
            table = table[table[column] == value]
        return table

    def of(self, case: Case) -> Self:
        tables = {name: self.table(name, case=case.label) for name in self.tables}
        return replace(self, tables=tables)

    def scores(self, case: Case) -> pd.DataFrame:
        """Each method's statistics under each protocol, over the test rows of all its folds."""
        tested = self.table("predictions", case=case.label)
        return pd.DataFrame(
            {
                "protocol": protocol,
                "method": method,
                "error": error(rows["measured"], rows["predicted"], case.task),
                **statistics(rows["measured"], rows["predicted"], case.task),
            }
            for (protocol, method), rows in tested.groupby(["protocol", "method"], sort=False)
        ).set_index(["protocol", "method"])

    def error_bounds(self, case: Case) -> pd.DataFrame:
        """The 95% interval of each error in `scores`."""
        bounds = {}
        tested = self.table("predictions", case=case.label)
        for key, rows in tested.groupby(["protocol", "method"], sort=False):
            loss = losses(rows["measured"], rows["predicted"], case.task)
            mean = resampled_interval(loss, rows["group"], rows["fold"], len(case.y))
            bounds[key] = mean.of_error(case.task, rows["row"].nunique())
        index = pd.MultiIndex.from_tuples(bounds, names=["protocol", "method"])
        return pd.DataFrame(bounds.values(), index, ["error_low", "error_high"])

    def first_round(self, **where: Any) -> pd.DataFrame:
        """Some predictions, with each row once."""
        return self.table("predictions", **where).drop_duplicates("row")

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, table in self.tables.items():
            table.to_parquet(folder / f"{name}.parquet", index=False)

    @classmethod
    def read(cls, *folders: Path) -> Self:
        paths = (path for folder in folders for path in sorted(folder.glob("*.parquet")))
        return cls({path.stem: pd.read_parquet(path) for path in paths})


def evaluate_trials(
    trials: Sequence[Trial], ahead: Results | None = None, label: str = ""
) -> Results:
    """Fit every method of every trial, a family a task.

    Given `ahead`, from `fit_ahead`, the steps so marked are not fitted but taken from there.
    """
    return _run(_evaluate_family, trials, ahead, label)


def fit_ahead(trials: Sequence[Trial], label: str = "") -> Results:
    """Fit each method as far as its step marked `ahead`. The table `encoded` has the features."""
    slow = [t._replace(methods=[m for m in t.methods if _steps_ahead(m)]) for t in trials]
    return _run(_fit_family_ahead, slow, None, label)


def _run(task: Any, trials: Sequence[Trial], ahead: Results | None, label: str) -> Results:
    items = [
        (number, family)
        for number, trial in enumerate(trials)
        for family in dict.fromkeys(method.family for method in trial.methods)
    ]
    found: dict[tuple[int, str], Any] = {}
    done = parallel_map(task, items, shared=(trials, ahead), label=label)
    for (number, _), by_method in zip(items, done, strict=True):
        found |= {(number, name): result for name, result in by_method.items()}
    pieces, pipelines = defaultdict(list), {}
    for number, (case, fold, methods, _) in enumerate(trials):
        for method in methods:
            if isinstance(result := found[number, method.name], Pipeline):
                pipelines[case.label, method.name] = result
                continue
            keys = {"case": case.label, "protocol": fold.protocol, "fold": fold.number}
            for name, table in result:
                pieces[name].append((table, keys | {"method": method.name}))
    tables = {name: _joined(*zip(*parts, strict=True)) for name, parts in pieces.items()}
    return Results(tables, pipelines)


def _joined(tables: Sequence[pd.DataFrame], keys: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Join tables, each with its keys as further columns; adding those one by one is slow."""
    owners = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    columns = pd.DataFrame(keys).iloc[owners].reset_index(drop=True)
    return pd.concat(tables, ignore_index=True).assign(**columns)


def _steps_ahead(method: Method) -> Steps:
    ends = [number + 1 for number, step in enumerate(method.steps) if step.ahead]
    return method.steps[: max(ends, default=0)]


def _fit_family_ahead(
    item: tuple[int, str], trials: Sequence[Trial], _: None
) -> dict[str, _NamedTables]:
    case, fold, methods, _calling = trials[item[0]]
    fitter, found = Fitter(case, fold), {}
    for method in (method for method in methods if method.family == item[1]):
        fit = fitter.transformed(_steps_ahead(method))
        own = fit.details.traces.keys() - fitter.fits[fit.steps[:-1]].details.traces.keys()
        traces = [(name, fit.details.traces[name]) for name in sorted(own)]
        found[method.name] = [("encoded", long_table(fit.features.astype(float))), *traces]
    return dict(found)


def _evaluate_family(
    item: tuple[int, str], trials: Sequence[Trial], ahead: Results | None
) -> dict[str, _NamedTables | Pipeline]:
    case, fold, methods, calling = trials[item[0]]
    fitter, found = Fitter(case, fold), {}
    family = [method for method in methods if method.family == item[1]]
    if ahead is not None:
        for method in filter(_steps_ahead, family):
            _take_from_ahead(fitter, method, ahead)
    shown: dict[int, Any] = {}
    training = case.take(fold.train) if case.classes else case  # only classes are weighted
    for method in family:
        try:
            fit = fitter.fit(weighted_for(method, calling, training))
            tables = _tabulate(fit, fitter, calling, shown) if len(fold.test) else None
            found[method.name] = fit.pipeline if tables is None else list(tables)
        except InputError as refusal:
            if not method.optional:
                raise
            found[method.name] = [("refusals", pd.DataFrame({"cause": [str(refusal)]}))]
    return found


def _take_from_ahead(fitter: Fitter, method: Method, ahead: Results) -> None:
    keys = {"case": fitter.case.label, "protocol": fitter.fold.protocol, "fold": fitter.fold.number}
    stored = ahead.table("encoded", **keys, method=method.name) if ahead.tables else ()
    if not len(stored):
        raise InputError(f"{method.name} is not trained yet; run the autoencode stage first")
    steps = _steps_ahead(method)
    fitter.fits[steps] = Fit(matrix_of(stored), steps)


def _tabulate(
    fit: Fit, fitter: Fitter, calling: Calling | None, shown: dict[int, Any]
) -> Iterator[tuple[str, pd.DataFrame]]:
    case, fold = fitter.case, fitter.fold
    columns = {}
    if calling is not None and case.classes:
        predicted, scores = call_classes(fit, calling, case, fold)
        columns = {f"score_{number}": column for number, column in enumerate(scores.T)}
    else:
        predicted = fitter.tested(fit)
    if not np.isfinite(predicted).all():
        raise InputError(f"{fit.steps[-1].place or 'the model'}: it cannot predict every row")
    if hasattr(fit.estimators[-1], "dissent"):
        columns["dissent"] = fit.apply("dissent", fold.test)
    tested = {"measured": case.measured[fold.test], "predicted": case.named(predicted)}
    group = case.groups[fold.test]
    yield "predictions", pd.DataFrame({"row": fold.test, **tested, "group": group, **columns})

    sizes = {"features": fit.n_features, "inner_error": fit.details.inner_error}
    if fold.protocol == PUBLISHED:
        trained = statistics(
            case.y[fold.train], fit.apply("predict", fold.train).ravel(), case.task
        )
        sizes |= {f"train_{name}": value for name, value in trained.items()}
    yield "fits", pd.DataFrame([sizes])
    if choices := _unseen(fit.details.choices, shown):
        rows = [(name, str(value), margin) for name, (value, margin) in choices.items()]
        yield "choices", pd.DataFrame(rows, columns=["setting", "value", "value_margin"])
    if fit.bands is not None:
        yield "bands", pd.DataFrame({"wavelength": case.wavelengths[fit.bands]})
    if fold.is_first_published:
        yield from _unseen(fit.details.traces, shown).items()


def _unseen(details: dict[str, Any], shown: dict[int, Any]) -> dict[str, Any]:
    """What a shared step has to tell goes with the first method that has the step."""
    new = {name: detail for name, detail in details.items() if id(detail) not in shown}
    shown.update((id(detail), detail) for detail in new.values())
    return new
