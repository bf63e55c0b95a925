"""Fit a study's methods under the published and the leak-free protocol."""

from phytospec.evaluation.evaluator import Results, evaluate_trials
from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import resumable


def run(name: str, dataset: str) -> None:
    study, _, cases = prepared(name, dataset)
    work = layout.work_folder(name, dataset)
    with resumable(f"fit-{name}", dataset), replacing(work / "fits") as folder:
        evaluate_trials(study.trials(cases), Results.read(work / "encodings"), name).save(folder)
