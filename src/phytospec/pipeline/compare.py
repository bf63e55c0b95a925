"""Compare every method on each target of a data set, and save a model for each."""

from phytospec.datasets.load import load_dataset
from phytospec.datasets.sampling import Sampling
from phytospec.io.wording import file_names
from phytospec.output import replacing
from phytospec.parallel import checkpoints
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import dataset_folder
from phytospec.pipeline.provenance import Fingerprints
from phytospec.reporting.metrics import write_metrics
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import read_section
from phytospec.studies.compare.comparison import compare
from phytospec.studies.compare.folder import write_files
from phytospec.studies.compare.study import Compare


def run(dataset: str) -> None:
    params = read_yaml(layout.PARAMS)
    section = read_section(Compare, "compare", params)
    data = load_dataset(dataset_folder(dataset), Sampling(**section.data.model_dump()))
    cases = [(target, view) for target in data.targets for view in data.views]
    labels = [f"{target} {view * (len(data.views) > 1)}" for target, view in cases]
    names = [name or "target" for name in file_names(labels)]
    fingerprints = Fingerprints()
    metrics: dict[str, dict[str, str | float]] = {}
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
            (finding,) = comparison.findings
            # A model holds its training spectra, which do not belong in git.
            (folder / name / "model").rename(models / name)
            metrics[name] = {
                "data": data.origin,
                "method": finding.saved,
                "measure": "RMSE"
                if data.targets[target].task == "regression"
                else "balanced error rate",
                "leak_free": finding.row(finding.saved)["error"],
                "baseline": finding.row("baseline")["error"],
            }
        fingerprints.write("compare", dataset, folder)
        write_metrics(metrics, layout.metrics_folder("compare", dataset))
