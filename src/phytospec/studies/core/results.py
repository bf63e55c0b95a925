"""Run a study under both protocols, and keep what it found as plain tables."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from phytospec.parallel import parallel_map
from phytospec.studies.core.case import Case, Outcome, matrix_of
from phytospec.studies.core.study import Study
from phytospec.validation.protocol import Fold
from phytospec.validation.statistics import statistics


@dataclass(frozen=True, eq=False)
class Results:
    """Tables by name, each with the columns `case`, `protocol`, `fold` and `method`.

    `predictions` has the test rows, `fits` the sizes and training errors, `choices` the chosen
    settings and `bands` the chosen wavelengths. The others are the methods' traces, from the first
    fold of the published protocol.
    """

    tables: dict[str, pd.DataFrame]

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        """The rows of a table that have the given values."""
        table = self.tables[name]
        for column, value in where.items():
            table = table[table[column] == value]
        return table

    def of(self, case: Case) -> Self:
        return replace(
            self, tables={name: self.table(name, case=case.label) for name in self.tables}
        )

    def attach_encodings(self, case: Case) -> Case:
        """Give a case the autoencoder features that these results hold for it."""
        fits = self.table("encoded", case=case.label).groupby(["protocol", "fold", "method"])
        return replace(case, encodings={key: matrix_of(table) for key, table in fits})

    @classmethod
    def collect(
        cls, fits: Iterable[tuple[Case, Fold, str, Iterable[tuple[str, pd.DataFrame]]]]
    ) -> Self:
        """Stack the named tables of each (case, fold, method)."""
        pieces = defaultdict(list)
        for case, fold, method, tables in fits:
            keys = {"case": case.label, "protocol": fold.protocol, "fold": fold.number}
            for name, table in tables:
                pieces[name].append(table.assign(**keys, method=method))
        return cls({name: pd.concat(parts, ignore_index=True) for name, parts in pieces.items()})

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, table in self.tables.items():
            table.to_parquet(folder / f"{name}.parquet", index=False)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls({path.stem: pd.read_parquet(path) for path in sorted(folder.glob("*.parquet"))})


def run_study(study: Study, cases: Sequence[Case]) -> Results:
    """Fit every method on every fold of every case."""
    folds = [(position, fold) for position, case in enumerate(cases) for fold in study.folds(case)]
    jobs = study.jobs()
    items = [(number, job) for number in range(len(folds)) for job in jobs]
    shared = (study, [_with_class_codes(case) for case in cases], folds)
    parts = parallel_map(_fit, items, shared=shared, label=study.name)
    return Results.collect(
        (cases[position], fold, method, _tabulate(outcome, cases[position], fold))
        for number, (position, fold) in enumerate(folds)
        for method, outcome in study.gather(parts[number * len(jobs) :][: len(jobs)]).items()
    )


def _with_class_codes(case: Case) -> Case:
    """Thousands of fits each return a class for every row, and codes are smaller than names."""
    if case.task != "classification":
        return case
    names, codes = np.unique(case.y, return_inverse=True)
    return replace(case, y=codes.astype(np.min_scalar_type(len(names))))


def _fit(
    item: tuple[int, Hashable], study: Study, cases: list[Case], folds: list[tuple[int, Fold]]
) -> dict[str, Outcome]:
    number, job = item
    position, fold = folds[number]
    return study.fit(job, cases[position], fold)


def _tabulate(outcome: Outcome, case: Case, fold: Fold) -> Iterator[tuple[str, pd.DataFrame]]:
    predicted = outcome.predicted
    if case.task == "classification":
        predicted = np.unique(case.y)[predicted]
    tested = {"row": fold.test, "measured": case.y[fold.test], "predicted": predicted[fold.test]}
    yield "predictions", pd.DataFrame(tested).assign(group=case.groups[fold.test])
    trained = statistics(case.y[fold.train], predicted[fold.train], case.task)
    fit = {
        "features": outcome.n_features,
        "inner_error": outcome.inner_error,
        **{f"train_{name}": value for name, value in trained.items()},
    }
    yield "fits", pd.DataFrame([fit])
    for setting, choice in outcome.choices.items():
        row = {"setting": setting, "value": str(choice.value), "value_margin": choice.margin}
        yield "choices", pd.DataFrame([row])
    if outcome.bands is not None:
        yield "bands", pd.DataFrame({"wavelength": case.wavelengths[outcome.bands]})
    if fold.is_first_published:
        yield from outcome.traces.items()
