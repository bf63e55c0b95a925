"""Score a saved model on spectra with known targets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phytospec.datasets.assemble import target_column
from phytospec.errors import InputError
from phytospec.evaluation.scores import class_statistics, statistics
from phytospec.io.metadata import find_name
from phytospec.io.wording import named, spectra_count
from phytospec.prediction.fingerprints import are_among
from phytospec.prediction.frames import beside, spectra_of
from phytospec.prediction.model import Model
from phytospec.spectra import Spectra


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How a model did.

    Attributes
    ----------
    by_rows : dict
        The statistics of the "new rows" and, apart from them, of any "training rows".
    table : DataFrame
        That of `Model.predict_table` for the scored rows, with a column `in_training`.
    tested : DataFrame
        The `measured` values and the results behind `figures`.
    """

    by_rows: dict[str, dict[str, float]]
    table: pd.DataFrame
    notes: list[str]
    tested: pd.DataFrame

    @property
    def figures(self) -> dict[str, float]:
        """The statistics of the new rows; of the training rows only if there are no others."""
        return next(iter(self.by_rows.values()))


def evaluate(
    model: Model, spectra: Spectra | pd.DataFrame, target: str | None = None
) -> Evaluation:
    """Score `model` against a column of the metadata, by default the one it was trained on.

    Besides the usual statistics, `coverage` is the share of measured values inside their interval
    and `outside_domain` the share of flagged spectra, which are scored like the others.
    """
    spectra = spectra_of(spectra, model.wavelengths, model.has_wavelengths)
    results, notes = model.results(spectra)
    meta = spectra.meta.reset_index(drop=True)
    measured, _ = target_column(meta, target or model.target, model.task)
    if not (scored := measured.notna() & results["prediction"].notna()).any():
        raise InputError(f"no row has both a measured {model.target!r} and the model's bands")
    if measured.hasnans:
        notes.append(
            f"Not scored, for lack of a measured value: {named(meta['id'][measured.isna()])}."
        )
    if model.classes:
        measured = measured.map(lambda name: find_name(name, model.classes) or name, "ignore")
        if unknown := sorted(set(measured[scored]) - set(model.classes)):
            notes.append(f"Classes that the model does not know count as wrong: {named(unknown)}.")
    seen = np.zeros(len(meta), bool)
    if model.fingerprints is not None:
        seen = are_among(model.inputs(model.as_trained(spectra)[0]), model.fingerprints)
    if (trained := seen & scored).any():
        rest = "They are scored apart" if (scored & ~seen).any() else "These figures are no test"
        notes.append(
            f"The model was trained on {spectra_count(trained.sum())} here "
            f"({named(meta['id'][trained])}). {rest}, as they flatter it."
        )
    by_rows = {
        name: _figures(model, measured[rows], results[rows])
        for name, rows in {"new rows": scored & ~seen, "training rows": trained}.items()
        if rows.any()
    }
    table = beside(meta, results.assign(in_training=seen))[scored]
    tested = scored & ~seen if "new rows" in by_rows else scored
    return Evaluation(by_rows, table, notes, results.assign(measured=measured)[tested])


def _figures(model: Model, measured: pd.Series, results: pd.DataFrame) -> dict[str, float]:
    predicted = results["prediction"]
    figures = {"n_samples": len(results), **statistics(measured, predicted, model.task)}
    if model.classes:
        positive = None if model.calling.positive is None else model.classes[model.calling.positive]
        scores = results.filter(regex="^probability_").to_numpy()
        figures |= class_statistics(
            measured.to_numpy(), predicted.to_numpy(), scores, model.classes, positive
        )
    else:
        figures["coverage"] = float(measured.between(results["lower"], results["upper"]).mean())
    return figures | {"outside_domain": float(results["outside_domain"].mean())}
