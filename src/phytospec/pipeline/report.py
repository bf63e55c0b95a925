"""Write one result: its tables, figures, page and metrics."""

from phytospec.evaluation.evaluator import Results
from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import Fingerprints
from phytospec.reporting.metrics import write_metrics
from phytospec.studies.result import headline_metrics, write_result


def run(name: str, dataset: str) -> None:
    study, data, cases = prepared(name, dataset)
    work = layout.work_folder(name, dataset)
    results = Results.read(work / "fits", work / "encodings")
    with replacing(layout.result_folder(name, dataset)) as folder:
        write_result(
            folder, study, data, cases, results, masks=sorted(work.glob("data/masks/*.png"))
        )
        Fingerprints().write(name, dataset, folder)
        metrics = headline_metrics(study, data, cases, results)
        write_metrics(metrics, layout.metrics_folder(name, dataset))
