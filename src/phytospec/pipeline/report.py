"""Write one result: its tables, figures, page and metrics."""

import pandas as pd

from phytospec.case import Case
from phytospec.evaluation.evaluator import Results
from phytospec.evaluation.folds import LEAK_FREE, PROTOCOLS
from phytospec.io.wording import file_names
from phytospec.output import replacing
from phytospec.pipeline import layout
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import Fingerprints
from phytospec.reporting.metrics import Tracked, write_tracked
from phytospec.reporting.stored_page import read_table
from phytospec.studies.result import write_result
from phytospec.studies.study import Paper


def run(name: str, dataset: str) -> None:
    study, data, cases = prepared(name, dataset)
    work = layout.work_folder(name, dataset)
    results = Results.read(work / "fits", work / "encodings")
    names = file_names([case.label or case.target for case in cases])
    with replacing(layout.result_folder(name, dataset)) as folder:
        write_result(
            folder, study, data, cases, results, masks=sorted(work.glob("data/masks/*.png"))
        )
        Fingerprints().write(name, dataset, folder)
        write_tracked(
            [_tracked(study, *named, results) for named in zip(names, cases, strict=True)],
            data.origin,
            layout.tracked_folders(name, dataset),
            read_table(folder / "tables/claims.csv"),
        )


def _tracked(study: Paper, name: str, case: Case, results: Results) -> Tracked:
    method, errors = study.tracked or study.proposed, results.scores(case)["error"]
    return Tracked(
        name or "target",
        case,
        "RMSE" if case.task == "regression" else "error rate",
        method,
        study.baseline,
        pd.DataFrame({protocol: errors[protocol] for protocol in PROTOCOLS}),
        results.first_round(case=case.label, protocol=LEAK_FREE, method=method),
    )
