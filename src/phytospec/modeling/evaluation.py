"""Score a saved model on spectra with known targets."""

from dataclasses import dataclass

import pandas as pd

from phytospec.errors import InputError
from phytospec.io.wording import named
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
    measured, table = measured[scored], table[scored]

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
