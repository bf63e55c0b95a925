"""The model that a finding saves."""

from typing import Any

import numpy as np

from phytospec.arrays import Floats
from phytospec.datasets.dataset import Dataset
from phytospec.evaluation.calls import learnt_shares
from phytospec.evaluation.leaderboard import figures_of
from phytospec.io.splices import corrected_splices
from phytospec.io.wording import named
from phytospec.prediction.fingerprints import fingerprints_of
from phytospec.prediction.model import Model
from phytospec.prediction.uncertainty import ErrorBand
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.priors import WITH_PRIOR
from phytospec.training.pixels import fit_pixel_model
from phytospec.version import __version__


def model_of(finding: Finding, dataset: Dataset) -> Model:
    """The saved method fitted on all sound rows, with limits from its held-out predictions."""
    case, pipeline = finding.case.take(finding.sound), finding.fitted(finding.saved)
    held_out = finding.held_out[finding.saved].iloc[finding.sound]
    parts: dict[str, Any] = {"pipeline": pipeline, "predictor": None}
    inputs, wavelengths = finding.case.X, case.wavelengths
    # Our own methods are plain arrays, which predict without scikit-learn.
    if (predictor := getattr(pipeline[-1], "predictor_", None)) is not None:
        parts = {"pipeline": pipeline[:-1] if len(pipeline) > 1 else None, "predictor": predictor}
    if finding.saved == "ten-band" and predictor is not None:
        used = predictor.filters.any(axis=1)
        inputs, wavelengths = predictor.inputs(inputs), wavelengths[used]
        parts["predictor"] = predictor.model_copy(update={"filters": predictor.filters[used]})

    elif case.pixel_rows is not None and case.pixels is not None and dataset.pixels is not None:
        mask = dataset.pixels.reading.get("mask", "auto")
        parts["pixels"] = fit_pixel_model(case, case.pixels, case.pixel_rows, finding.folds, mask)

    if not case.classes:
        parts |= _samples(finding)

    figures = figures_of(held_out, case, finding.positive)
    for protocol, by_method in finding.by_factor.items():
        figures[f"error, {protocol}"] = by_method[finding.saved]["error"]
    sizes = {"n_samples": len(case.y), "n_groups": case.n_groups, "n_folds": len(finding.folds)}
    reading = dataset.views[case.view].reading
    splices = reading.get("splices") or (
        corrected_splices(case.X, case.wavelengths) if case.has_wavelengths else ()
    )
    return Model(
        version=__version__,
        method=finding.saved,
        target=case.target,
        unit=case.unit,
        classes=case.classes,
        quantity=case.quantity,
        has_wavelengths=case.has_wavelengths,
        wavelengths=wavelengths,
        reading=reading,
        splices=splices,
        validation=sizes | {name: None if np.isnan(v) else v for name, v in figures.items()},
        notes=tuple(dict.fromkeys([*dataset.notes, *finding.plan.notes, *_refusals(finding)])),
        intervals=None
        if case.classes
        else ErrorBand.calibrate(case.y, held_out["predicted"].to_numpy(float)),
        domain=finding.domain[0],
        calling=finding.plan.calling,
        shares=learnt_shares(pipeline[-1], case) if case.classes else None,
        fingerprints=_fingerprints(finding, inputs),
        **parts,
    )


def _samples(finding: Finding) -> dict[str, Any]:
    """The ids and lab values that the model has learnt from, through its prior too."""
    ids, values, prior = tuple(finding.case.meta["id"]), finding.case.y, finding.plan.prior
    if finding.saved == WITH_PRIOR and isinstance(prior, Model) and prior.values is not None:
        ids, values = ids + prior.ids, np.append(values, prior.values)
    return {"ids": ids, "values": values}


def _fingerprints(finding: Finding, inputs: Floats) -> Floats:
    """Of the training spectra, then of an earlier model's if it was on the same bands."""
    case, prior, own = finding.case, finding.plan.prior, fingerprints_of(inputs)
    if (
        finding.saved != WITH_PRIOR
        or not isinstance(prior, Model)
        or prior.fingerprints is None
        or prior.values is None
        or prior.filters is not None
        or not np.array_equal(prior.wavelengths, case.wavelengths)
    ):
        return own
    return np.vstack([own, prior.fingerprints / prior.percent_factor(case.X, case.quantity)])


def _refusals(finding: Finding) -> list[str]:
    causes = finding.refusals
    return [
        f"Left out, as {cause}: {named(name for name in causes if causes[name] == cause)}."
        for cause in dict.fromkeys(causes.values())
    ]
