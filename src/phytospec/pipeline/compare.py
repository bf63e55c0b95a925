"""Compare every method on each target of a data set, and save a model for each."""

import shutil

from phytospec.datasets.load import load_dataset
from phytospec.evaluation.folds import LEAK_FREE
from phytospec.io.wording import file_names
from phytospec.output import replacing
from phytospec.parallel import checkpoints
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import dataset_folder, require_modules
from phytospec.pipeline.provenance import Fingerprints
from phytospec.reporting.metrics import Tracked, write_tracked
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import read_section
from phytospec.studies.compare.comparison import compare
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.folder import write_files
from phytospec.studies.compare.study import Compare


def run(dataset: str) -> None:
    params = read_yaml(layout.PARAMS)
    section = read_section(Compare, "compare", params)
    require_modules(section)
    # A bad step stops the stage before any data are read.
    section.preprocessing_or()
    section.with_pipelines([])
    masks = layout.work_folder("compare", dataset) / "masks"
    shutil.rmtree(masks, ignore_errors=True)
    data = load_dataset(dataset_folder(dataset), section.data, masks)
    cases = [(target, view) for target in data.targets for view in data.views]
    labels = [f"{target} {view * (len(data.views) > 1)}" for target, view in cases]
    names = [name or "target" for name in file_names(labels)]
    fingerprints = Fingerprints()
    tracked = []
    with (
        checkpoints(
            layout.work_folder("compare", dataset) / "checkpoints",
            fingerprints.of_stage("compare", dataset),
        ),
        replacing(layout.result_folder("compare", dataset)) as folder,
        replacing(layout.MODELS / dataset) as models,
    ):
        models.mkdir()
        for name, (target, view) in zip(names, cases, strict=True):
            comparison = compare(data, target, view, params=params)
            write_files(comparison, folder / name)
            # A model holds its training spectra, which do not belong in git.
            (folder / name / "model").rename(models / name)
            tracked.append(_tracked(name, *comparison.findings))
        fingerprints.write("compare", dataset, folder)
        write_tracked(tracked, data.origin, layout.tracked_folders("compare", dataset))


def _tracked(name: str, finding: Finding) -> Tracked:
    columns = {"error": LEAK_FREE, "versus_baseline": "verdict"}
    return Tracked(
        name,
        finding.case,
        "balanced error rate" if finding.case.classes else "RMSE",
        finding.saved,
        "baseline",
        finding.leaderboard.set_index("method")[list(columns)].rename(columns=columns),
        finding.held_out[finding.saved].iloc[finding.sound],
    )
