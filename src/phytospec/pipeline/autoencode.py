"""Fit the slow steps of a study, its autoencoders, on the pixels that each fold may see."""

from phytospec.evaluation.evaluator import fit_ahead
from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import resumable


def run(name: str, dataset: str) -> None:
    study, _, cases = prepared(name, dataset)
    target = layout.work_folder(name, dataset) / "encodings"
    with resumable(f"autoencode-{name}", dataset), replacing(target) as folder:
        fit_ahead(study.trials(cases), "autoencoders").save(folder)
