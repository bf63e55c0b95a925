"""Try every method on shared leak-free folds, and fit the model to save."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec import __version__
from phytospec.datasets.dataset import Dataset
from phytospec.errors import InputError, suggestion
from phytospec.io.wording import band_runs, named
from phytospec.modeling.baseline import Baseline, fit_baseline
from phytospec.modeling.leaderboard import NO_SKILL, HeldOut, leaderboard, no_skill
from phytospec.modeling.methods import FITTERS, INDEX_FAMILY, Run, run
from phytospec.modeling.model import Method, Model
from phytospec.modeling.predictor import Predictor
from phytospec.modeling.problem import case_of, narrowed
from phytospec.modeling.record import Floats
from phytospec.modeling.training import Training
from phytospec.modeling.uncertainty import Domain, ErrorBand
from phytospec.parallel import parallel_map
from phytospec.studies.catalogue import STUDIES, Methods, paper_methods
from phytospec.studies.core.case import Case
from phytospec.validation.protocol import Fold, leak_free_folds
from phytospec.validation.statistics import statistics

# Several of the papers' methods take hours on many rows, so unless named they train on a sample.
PAPER_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to compare.

    Attributes
    ----------
    save : {"stack", "baseline", "ten-band"}
        The method to save. It is named beforehand, so that its error is not the luckiest of many.
    inner_folds : int
        For the choices of the papers' methods.
    papers : tuple of str or None
        The studies whose methods to run. None is all that suit the task, each trained on at
        most 1,000 rows a fold.
    params : mapping or None
        The studies' sections of `params.yaml`; None is the packaged ones.
    guess_replicates : bool
        Whether, without groups, to group the rows whose names, targets or spectra are alike.
    correct_splices, splices
        How the spectra were read, for the model to read new ones alike.
    """

    save: Method = "stack"
    outer_folds: int = 5
    inner_folds: int = 5
    seed: int = 0
    papers: tuple[str, ...] | None = None
    params: Mapping[str, Any] | None = None
    autoencoder: bool = False
    guess_replicates: bool = True
    correct_splices: bool = False
    splices: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.save not in FITTERS:
            raise InputError(f"the method must be one of {named(FITTERS)}, not {self.save!r}")
        if min(self.outer_folds, self.inner_folds) < 2:
            raise InputError("there must be at least 2 folds")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        for name in self.papers or ():
            if name not in STUDIES:
                hint = suggestion(name, STUDIES) or f"; there are {named(STUDIES)}"
                raise InputError(f"there is no study {name!r}{hint}")


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`. Arrays have a row for each row of `case`.

    Attributes
    ----------
    held_out : dict
        Each method's out-of-fold predictions.
    outputs : (n_samples,) or (n_samples, n_classes)
        The saved method's out-of-fold values or probabilities.
    distances : (n_samples,)
        Out-of-fold distances, on the scale where the model's domain ends at 1.
    baseline : Baseline
        Fitted on all rows.
    seconds : dict
        CPU time by family of methods, over all folds. No file holds it.
    """

    dataset: Dataset
    case: Case
    fold_numbers: NDArray[np.intp]
    leaderboard: pd.DataFrame
    model: Model
    held_out: dict[str, HeldOut]
    outputs: Floats
    distances: Floats
    baseline: Baseline
    filter_centres: Floats
    notes: tuple[str, ...]
    seconds: dict[str, float]

    def row(self, method: str) -> pd.Series:
        """A method's row of the leaderboard."""
        return self.leaderboard.set_index("method").loc[method]

    @property
    def has_skill(self) -> bool:
        """Whether the saved method is significantly better than a constant."""
        return bool(self.row(NO_SKILL)["versus_saved"] == "worse")


def compare(
    dataset: Dataset,
    target: str | None = None,
    view: str | None = None,
    settings: Settings | None = None,
) -> Comparison:
    """Score the stack, the baseline, the papers' methods and vegetation indices, and fit a model.

    Parameters
    ----------
    dataset : Dataset
        From `load_dataset`, or from `dataset_of(spectra, target)`.
    target, view : str, optional
        By default the only target and the first view.
    """
    settings = settings or Settings()
    dataset = narrowed(dataset, target, view)
    (spectra,) = dataset.views.values()
    case, notes = case_of(dataset, settings.guess_replicates)
    data = Training.of(
        case.X,
        case.y,
        case.groups,
        case.wavelengths if spectra.has_wavelengths else None,
        case.task == "classification",
        settings.seed,
    )
    folds = _folds(case, settings)
    papers = _papers(case, settings, notes)
    families = [*papers, *FITTERS]
    if spectra.has_wavelengths and spectra.quantity == "reflectance":
        families.append(INDEX_FAMILY)

    final = [(name, None) for name in dict.fromkeys([settings.save, "ten-band"])]
    folds_of = dict.fromkeys(families, folds)
    if settings.papers is None and max(len(fold.train) for fold in folds) > PAPER_ROWS:
        thinned = [_thinned(fold, data, settings.inner_folds) for fold in folds]
        folds_of |= dict.fromkeys(papers, thinned)
        notes.append(
            f"To save time, the papers' methods train on {PAPER_ROWS:,} rows of each fold, which "
            f"puts them at a disadvantage; --papers {' '.join(papers)} gives them all rows."
        )
    jobs = [*final, *((family, fold) for family in families for fold in folds_of[family])]
    results: list[Any] = parallel_map(run, jobs, shared=(case, data, papers), label="compare")
    fitted: dict[str, Predictor] = {name: results.pop(0) for name, _ in final}
    runs: dict[str, list[Run]] = {family: [results.pop(0) for _ in folds] for family in families}

    rows = np.argsort(np.concatenate([fold.test for fold in folds]))
    held_out = _held_out(runs, folds, rows, notes) | {NO_SKILL: no_skill(case)}
    outputs = np.concatenate([np.asarray(one.outputs) for one in runs[settings.save]])[rows]
    dissent = np.concatenate([np.asarray(one.dissent) for one in runs[settings.save]])[rows]
    centres = fitted["ten-band"].inputs(case.wavelengths)
    bands = {name: _bands(case.wavelengths, held) for name, held in held_out.items()}
    bands["ten-band"] = ", ".join(f"{centre:.0f}" for centre in centres)

    predictor, wavelengths = _without_unused_bands(fitted[settings.save], case.wavelengths)
    domain, distances = Domain.calibrate(
        fitted[settings.save].inputs(case.X), dissent, [fold.test for fold in folds]
    )
    all_notes = tuple(dict.fromkeys([*dataset.notes, *notes]))
    model = Model(
        version=__version__,
        method=settings.save,
        target=case.target,
        unit=case.unit,
        classes=tuple(np.unique(case.y).tolist()) if data.n_classes else (),
        quantity=spectra.quantity,
        has_wavelengths=spectra.has_wavelengths,
        wavelengths=wavelengths,
        correct_splices=settings.correct_splices,
        splices=settings.splices,
        validation=_validation(case, held_out[settings.save], len(folds)),
        notes=all_notes,
        intervals=None if data.n_classes else ErrorBand.calibrate(case.y, outputs),
        domain=domain,
        predictor=predictor,
    )
    return Comparison(
        dataset=dataset,
        case=case,
        fold_numbers=np.concatenate([np.full(len(f.test), f.number) for f in folds])[rows],
        leaderboard=leaderboard(case, held_out, settings.save, bands),
        model=model,
        held_out=held_out,
        outputs=outputs,
        distances=distances,
        baseline=fit_baseline(data),
        filter_centres=centres,
        notes=all_notes,
        seconds={family: sum(one.seconds for one in runs[family]) for family in families},
    )


def _folds(case: Case, settings: Settings) -> list[Fold]:
    stratify = case.task == "classification"
    folds = leak_free_folds(
        case.y, case.groups, settings.outer_folds, settings.inner_folds, settings.seed, stratify
    )
    if any(not fold.inner or min(len(rows) for rows, _ in fold.inner) < 2 for fold in folds):
        raise InputError("a fold leaves too few rows to train on; add samples, groups or folds")
    return folds


def _papers(case: Case, settings: Settings, notes: list[str]) -> dict[str, Methods]:
    if settings.papers == ():
        return {}
    papers = paper_methods(case.task, settings.params, settings.autoencoder)
    if settings.papers is not None:
        if unsuited := [name for name in settings.papers if name not in papers]:
            notes.append(f"Left out, as not for {case.task}: {named(unsuited)}.")
        return {name: methods for name, methods in papers.items() if name in settings.papers}
    return papers


def _thinned(fold: Fold, data: Training, inner_folds: int) -> Fold:
    """The fold with a sample of its training rows."""
    train = fold.train[data.take(fold.train).sample(PAPER_ROWS)]
    inner = data.take(train).splits(inner_folds)
    return replace(fold, train=train, prepare=train, judged=train, inner=inner, judge=inner)


def _held_out(
    runs: dict[str, list[Run]], folds: list[Fold], rows: NDArray[np.intp], notes: list[str]
) -> dict[str, HeldOut]:
    held_out = {}
    for family, by_fold in runs.items():
        if refusal := next((one.refusal for one in by_fold if one.refusal), None):
            notes.append(f"The {family} methods are left out: {refusal.rstrip('.')}.")
            continue
        for name in by_fold[0].outcomes:
            outcomes = [one.outcomes[name] for one in by_fold]
            parts = [one.predicted[fold.test] for one, fold in zip(outcomes, folds, strict=True)]
            predicted = np.concatenate(parts)[rows]
            if predicted.dtype.kind == "f" and not np.isfinite(predicted).all():
                notes.append(f"{name} is left out: it could not predict every row.")
                continue
            masks = [one.bands for one in outcomes if one.bands is not None]
            n_features = float(np.median([one.n_features for one in outcomes]))
            held_out[name] = HeldOut(predicted, n_features, np.mean(masks, 0) if masks else None)
    return held_out


def _bands(wavelengths: Floats, held: HeldOut) -> str:
    """The bands that a method used in most folds."""
    if held.band_shares is None:
        return "all" if held.n_features else "none"
    if held.band_shares.all():
        return "all"
    return band_runs(wavelengths, held.band_shares > 0.5) or "differ from fold to fold"


def _without_unused_bands(predictor: Predictor, wavelengths: Floats) -> tuple[Predictor, Floats]:
    if predictor.filters is None:
        return predictor, wavelengths
    used = predictor.filters.any(axis=1)
    return predictor.model_copy(update={"filters": predictor.filters[used]}), wavelengths[used]


def _validation(case: Case, held: HeldOut, n_folds: int) -> dict[str, int | float | None]:
    figures = statistics(case.y, held.predicted, case.task)
    sizes = {"n_samples": len(case.y), "n_groups": len(np.unique(case.groups)), "n_folds": n_folds}
    return {**sizes, **{name: None if np.isnan(v) else v for name, v in figures.items()}}
