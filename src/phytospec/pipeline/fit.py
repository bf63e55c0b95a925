"""Fit a study's methods under the published and the leak-free protocol."""

from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import resumable
from phytospec.studies.core.results import Results, run_study


def run(name: str, dataset: str) -> None:
    study, _, cases = prepared(name, dataset)
    work = layout.work_folder(name, dataset)
    if (work / "encodings").exists():
        encodings = Results.read(work / "encodings")
        cases = [encodings.attach_encodings(case) for case in cases]
    with resumable(f"fit-{name}", dataset), replacing(work / "fits") as folder:
        run_study(study, cases).save(folder)
