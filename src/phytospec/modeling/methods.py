"""Every method that `compare` tries, run on one fold."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phytospec.modeling.baseline import fit_baseline
from phytospec.modeling.indices import INDICES, predict_from_index
from phytospec.modeling.predictor import Predictor
from phytospec.modeling.record import Floats
from phytospec.modeling.stack import fit_stack
from phytospec.modeling.ten_bands import fit_ten_bands
from phytospec.modeling.training import Training
from phytospec.studies.catalogue import Methods
from phytospec.studies.core.case import Case, Outcome
from phytospec.validation.protocol import Fold

# The methods that can be saved.
FITTERS: dict[str, Callable[[Training], Predictor]] = {
    "stack": fit_stack,
    "baseline": lambda data: fit_baseline(data).predictor,
    "ten-band": fit_ten_bands,
}
INDEX_FAMILY = "index"


@dataclass(frozen=True, eq=False)
class Run:
    """One family of methods on one fold.

    Our methods also give `Predictor.predict_with_dissent` for the test rows. `refusal` says why
    there are no outcomes.
    """

    outcomes: dict[str, Outcome]
    seconds: float
    outputs: Floats | None = None
    dissent: Floats | None = None
    refusal: str = ""


def run(
    job: tuple[str, Fold | None],
    case: Case,
    data: Training,
    papers: dict[str, Methods],
) -> Run | Predictor:
    """Run a family on a fold or, without a fold, fit a method of ours on all rows."""
    family, fold = job
    if fold is None:
        return FITTERS[family](data)
    start = time.process_time()
    if family in FITTERS:
        predictor = FITTERS[family](data.take(fold.train))
        outputs, dissent = predictor.predict_with_dissent(case.X[fold.test])
        predicted = case.y.copy()
        predicted[fold.test] = (
            np.unique(case.y)[outputs.argmax(axis=1)] if data.n_classes else outputs
        )
        bands = None if predictor.filters is None else predictor.filters.sum(axis=1) > 0
        outcome = Outcome(predicted, len(predictor.coef), bands)
        return Run({family: outcome}, time.process_time() - start, outputs, dissent)
    try:
        outcomes = _indices(case, fold) if family == INDEX_FAMILY else papers[family](case, fold)
    except ValueError as error:
        return Run({}, time.process_time() - start, refusal=" ".join(str(error).split()))
    named = {
        f"{family}: {name}": Outcome(outcome.predicted, outcome.n_features, outcome.bands)
        for name, outcome in outcomes.items()
    }
    return Run(named, time.process_time() - start)


def _indices(case: Case, fold: Fold) -> dict[str, Outcome]:
    outcomes = {}
    for name, index in INDICES.items():
        if (bands := index.bands(case.wavelengths)) is not None:
            predicted = predict_from_index(
                index, case.X[:, bands], case.y, fold.train, case.task == "classification"
            )
            used = np.isin(np.arange(len(case.wavelengths)), bands)
            outcomes[name] = Outcome(predicted, len(bands), used)
    return outcomes
