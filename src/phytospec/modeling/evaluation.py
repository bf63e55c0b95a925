"""Score a saved model on spectra with known targets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.metadata import find_name
from phytospec.io.wording import named, spectra_count
from phytospec.modeling.model import Model
from phytospec.modeling.problem import dataset_of
from phytospec.spectra import Spectra
from phytospec.validation.statistics import recall_by_class, statistics


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The statistics by name, the table of `Model.predict` for the scored rows, and notes."""

    figures: dict[str, float]
    table: pd.DataFrame
    notes: list[str]


def evaluate(model: Model, spectra: Spectra, target: str | None = None) -> Evaluation:
    """Score `model` against a column of the metadata, by default the one it was trained on.

    Besides the usual statistics, `coverage` is the share of measured values inside their interval
    and `outside_domain` the share of flagged spectra, which are scored like the others.
    """
    table, notes = model.predict(spectra)
    # The target is read as for training. Bands play no part in that, so none may cost a row.
    blank = Spectra(table[["outside_domain"]].to_numpy(float), model.wavelengths[:1], spectra.meta)
    dataset = dataset_of(blank, target or model.target, "id", model.task)
    (name,), (view,) = dataset.targets, dataset.views.values()
    measured = view.meta[name]
    scored = measured.notna() & table["prediction"].notna()
    if not scored.any():
        raise InputError(f"no row has both a value of {name!r} and all of the model's bands")
    if (seen := _in_training(model, spectra) & scored).any():
        notes.append(
            f"The model was trained on {spectra_count(seen.sum())} here "
            f"({named(table['id'][seen])}), so these figures flatter it."
        )
    measured, table = measured[scored], table[scored]
    if model.classes:
        measured = measured.map(lambda label: find_name(label, model.classes) or label)

    figures = {"n_samples": len(table), **statistics(measured, table["prediction"], model.task)}
    if model.classes:
        if unknown := sorted(set(measured) - set(model.classes)):
            notes.append(f"Classes that the model does not know count as wrong: {named(unknown)}.")
        recalls = recall_by_class(measured, table["prediction"])
        figures |= {f"recall_{label}": recall for label, recall in recalls.items()}
    else:
        figures["coverage"] = float(measured.between(table["lower"], table["upper"]).mean())
    figures["outside_domain"] = float(table["outside_domain"].mean())
    return Evaluation(figures, table, [*dataset.notes, *notes])


def _in_training(model: Model, spectra: Spectra) -> NDArray[np.bool_]:
    """Which spectra are among those that the model keeps. A linear model keeps none."""
    if model.predictor.landmarks is None:
        return np.zeros(len(spectra), bool)
    inputs = model.predictor.inputs(model.on_grid(spectra.values, spectra.wavelengths))
    kept = {row.tobytes() for row in model.predictor.landmarks.astype(np.float32)}
    return np.array([row.tobytes() in kept for row in inputs.astype(np.float32)])
