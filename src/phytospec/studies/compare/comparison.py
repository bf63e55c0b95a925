"""Try every method on shared leak-free folds, and fit the model to save."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec.case import Case
from phytospec.datasets.cases import cases_of
from phytospec.datasets.dataset import Dataset
from phytospec.datasets.description import description_at
from phytospec.datasets.load import dataset_of, load_dataset
from phytospec.errors import InputError
from phytospec.evaluation.evaluator import Trial, evaluate_trials
from phytospec.evaluation.methods import Method
from phytospec.io.metadata import choose_name
from phytospec.io.reader import read_spectra
from phytospec.io.wording import named
from phytospec.prediction.model import Model, ModelSet
from phytospec.schema import validated
from phytospec.spectra import Spectra
from phytospec.studies.compare.finding import Finding, Plan
from phytospec.studies.compare.saving import model_of
from phytospec.studies.compare.study import Compare, target_notes
from phytospec.training.faults import find_faults
from phytospec.validation.splits import Rows

# Several of the papers' methods take hours on many rows, so unless named they train on a sample.
PAPER_ROWS = 1000
_FOLDS_A_FACTOR = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`: a `Finding` for each target, and their model.

    `params` and `read_with`, a command's reading options, are kept for the methods text.
    """

    dataset: Dataset
    findings: tuple[Finding, ...]
    model: Model | ModelSet
    study: Compare
    params: Mapping[str, Any]
    read_with: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Comparison on {self.dataset.name}: {self.model!r}>"

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.stacked([finding.leaderboard for finding in self.findings])

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for model in self.model.models for note in model.notes))

    def stacked(self, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """Join a table for each finding. Several targets get a first column, `target`."""
        if len(tables) == 1:
            return tables[0]
        targets = [finding.case.target for finding in self.findings]
        joined = pd.concat(tables, keys=targets, names=["target", None])
        return joined.reset_index(level="target").reset_index(drop=True)


def compare(
    data: Dataset | Spectra | pd.DataFrame | str | Path,
    target: str | Sequence[str] | None = None,
    view: str | None = None,
    *,
    group: str | None = None,
    folds: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    **options: Any,
) -> Comparison:
    """Score the stack, the baseline, the papers' methods and vegetation indices, and fit a model.

    Parameters
    ----------
    data : Dataset, Spectra, DataFrame or path
        The path of a dataset.yaml or its folder, or of what `read_spectra` reads without options.
    target : str or sequence of str, optional
        By default all of a data set's targets.
    view : str, optional
        By default the first.
    group : str, optional
        The column whose rows stay together. A Dataset has its groups already.
    folds, seed : int, optional
        The outer folds: by default 5, from seed 0.
    params : mapping, optional
        The content of a `params.yaml`, for the papers' settings and those under `compare`.
    **options
        Keys of that section: `prior`, `save`, `papers`, `autoencoder`, `preprocessing`,
        `pipelines`, `positive`, `threshold` and `prevalence`. A step may also be an estimator.
    """
    study = _study(params, {"outer_folds": folds, "seed": seed}, options)
    dataset, targets = _dataset(data, target, group)
    view = choose_name("view", view or next(iter(dataset.views)), dataset.views)
    cases = cases_of(dataset, list(dict.fromkeys(targets or dataset.targets)), [view])
    plans = [_plan(study, replace(c, seed=study.validation.seed), dataset, params) for c in cases]
    _require_uses(study, plans)

    results = evaluate_trials([trial for plan in plans for trial in plan.trials], label="compare")
    findings = tuple(Finding(plan, results.of(plan.case)) for plan in plans)
    models = tuple(model_of(finding, dataset) for finding in findings)
    saved = models[0] if len(models) == 1 else ModelSet(models=models)
    return Comparison(dataset, findings, saved, study, params or {})


def _dataset(data: Any, target: Any, group: str | None) -> tuple[Dataset, list[str]]:
    """The data set, and the targets to keep if not all of its own."""
    if not isinstance(data, Dataset | Spectra | pd.DataFrame | str | PathLike):
        raise InputError("give a path, a data frame or Spectra; CompareRegressor takes arrays")
    targets = [target] if isinstance(target, str) else list(target or ())
    if isinstance(data, Dataset):
        if group:
            raise InputError("a Dataset has its groups; give group to load_dataset or dataset_of")
        return data, [choose_name("target", name, data.targets) for name in targets]
    if isinstance(data, str | PathLike) and (described := description_at(Path(data))):
        return load_dataset(described, targets=targets, group=group), []
    spectra = data if isinstance(data, Spectra) else read_spectra(data)
    return dataset_of(spectra, targets, group), []


def _study(params: Any, validation: dict[str, int | None], options: dict[str, Any]) -> Compare:
    keys = dict((params or {}).get("compare") or {})
    keys |= {name: value for name, value in options.items() if value is not None}
    keys |= {name: list(value) for name, value in keys.items() if isinstance(value, tuple)}
    given = {name: int(value) for name, value in validation.items() if value is not None}
    if given.get("outer_folds", 2) < 2:
        raise InputError("there must be at least 2 folds")
    usual = {"seed": 0, "outer_folds": 5, "inner_folds": 5}
    keys["validation"] = usual | keys.get("validation", {}) | given
    return validated(Compare, keys, within="compare")


def _plan(study: Compare, case: Case, dataset: Dataset, params: Any) -> Plan:
    """Every fit for one target. Faulty rows are predicted, but nothing is trained on them."""
    study.check(case)
    notes = target_notes(case)
    if len(dataset.views) > 1:
        notes.append(f"Of the views {named(dataset.views)}, this is {case.view}.")
    faults = find_faults(case)
    sound = np.flatnonzero(faults == "")

    def fold(number: int, train: Rows, test: Rows) -> Any:
        return study.fold_of(case, np.intersect1d(train, sound), test, number)

    splits = case.splits(study.validation.outer_folds)
    folds = [fold(number, *split) for number, split in enumerate(splits, start=1)]
    prior = study.prior_for(case.target)
    methods = study.methods_for(case, folds, params, prior, notes)
    saved, calling = study.saved_among(methods), study.calling_for(case)
    methods = [saved if method.name == saved.name else method for method in methods]
    sampled: list[Method] = []
    if study.papers is None and max(len(one.train) for one in folds) > PAPER_ROWS:
        sampled = [method for method in methods if method.optional]
        notes.append(
            f"To save time, the papers' methods train on {PAPER_ROWS:,} rows of each fold, which "
            "puts them at a disadvantage; naming them with --papers gives them all rows."
        )
    trials = []
    for one in folds:
        trials.append(Trial(case, one, [m for m in methods if m not in sampled], calling))
        if sampled:
            some = one.train[case.take(one.train).sample(PAPER_ROWS)]
            trials.append(Trial(case, fold(one.number, some, one.test), sampled, calling))
    reported = [method for method in methods if method.name in (saved.name, "baseline")]
    for factor in dataset.targets[case.target].factors:
        levels = replace(case, groups=case.meta[factor].to_numpy(str), classes=())
        try:
            held_out = [fold(n, *split) for n, split in enumerate(levels.splits(_FOLDS_A_FACTOR))]
        except InputError as refusal:
            notes.append(f"There is no error for a new {factor}: {refusal}.")
            continue
        trials += [
            Trial(case, replace(f, protocol=f"new {factor}"), reported, calling) for f in held_out
        ]
    final = dict.fromkeys([*reported, *(m for m in methods if m.name == "ten-band")])
    trials.append(Trial(case, fold(0, sound, sound[:0]), list(final), calling))
    return Plan(case, faults, saved.name, calling, trials, notes, prior)


def _require_uses(study: Compare, plans: list[Plan]) -> None:
    """Refuse settings that would be passed over in silence."""
    tried = {method.name for plan in plans for trial in plan.trials for method in trial.methods}
    for name in study.pipelines or ():
        if name not in tried:
            raise InputError(f"compare.pipelines.{name}: it is no {plans[0].case.task} model")
    if (study.positive or study.threshold or study.prevalence) and not any(
        plan.case.classes for plan in plans
    ):
        raise InputError("--positive, --threshold and --prevalence need --task classification")
