"""Gather every result into the verdicts, the summary and one HTML report."""

from phytospec.pipeline import layout
from phytospec.pipeline.provenance import Fingerprints
from phytospec.reporting.summary import write_summary
from phytospec.studies.catalogue import paper_names


def run() -> None:
    fingerprints = Fingerprints()
    results = [
        result
        for study in paper_names()
        for result in layout.stored_results(fingerprints.root)
        if result[0] == study
    ]
    stale = {
        layout.result_folder(*result): bool(fingerprints.changed_stages(*result))
        for result in results
    }
    write_summary(stale, layout.REPORTS)
    fingerprints.write("summary", "", layout.REPORTS)
