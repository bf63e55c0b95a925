"""The reproducibility check: are the results current, and does a fresh run give them again?"""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from phytospec.datasets.description import read_description
from phytospec.datasets.load import load_views
from phytospec.errors import InputError
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import Fingerprints
from phytospec.pipeline.version import version_record
from phytospec.project.differences import Tolerances, differences, method_tolerances
from phytospec.project.running import reproduce
from phytospec.project.scratch import copy_project
from phytospec.project.tools import require_project
from phytospec.schema import read_yaml

_StudyAndDataset = tuple[str, str]


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    n_files: int = 0


def check_project(root: Path) -> Findings:
    """Check the project as it stands, with any uncommitted edits. It is only read."""
    require_project(root)
    results = sorted({*layout.listed_results(root), *layout.stored_results(root)})
    findings = Findings(faults=list(stale_results(root, results)))
    if findings.faults:
        return findings
    available = [result for result in results if _has_data(root, result, findings)]
    with tempfile.TemporaryDirectory(prefix="phytospec-check-") as temporary:
        scratch = Path(temporary)
        lists: dict[str, list[str]] = {f"{name}.datasets": [] for name, _ in results}
        for name, dataset in available:
            lists[f"{name}.datasets"].append(dataset)
        copy_project(root, scratch, lists)
        reproduce(scratch)
        tolerances = method_tolerances(read_yaml(root / layout.PARAMS))
        studies = {
            file: name
            for name, dataset in available
            for file in _result_files(name, dataset, root, scratch)
        }
        if available == results:
            studies |= dict.fromkeys(_found(layout.REPORTS, "*.csv", root, scratch), "")
        for file, name in sorted(studies.items()):
            lines = _compare(file, root, scratch, tolerances, name)
            findings.faults += [f"{file.as_posix()}: {line}" for line in lines]
        findings.n_files = len(studies)
    return findings


def stale_results(root: Path, results: list[_StudyAndDataset]) -> Iterator[str]:
    """Yield a line for each result that is missing, or older than its code, parameters or data."""
    version = root / layout.VERSION
    if version.exists() and version.read_text(encoding="utf-8") != version_record():
        yield f"{layout.VERSION}: another version made the results; run dvc repro"
    fingerprints, listed = Fingerprints(root), layout.listed_results(root)
    for result in results:
        folder = layout.result_folder(*result).as_posix()
        remedy = "run dvc repro" if result in listed else "rerun it (make public) or delete it"
        if not (root / folder).exists():
            yield f"{folder}: missing; {remedy}"
        elif stages := fingerprints.changed_stages(*result):
            cause = f"older than the code, parameters or data of {', '.join(stages)}"
            yield f"{folder}: {cause}; {remedy}"
    if fingerprints.changed_stages("summary"):
        yield f"{layout.REPORTS}: the summary is older than the code or data; run dvc repro"


def _has_data(root: Path, result: _StudyAndDataset, findings: Findings) -> bool:
    description = root / layout.SETS / result[1] / "dataset.yaml"
    if not read_description(description).public:
        return True
    try:
        load_views(description)
    except InputError as error:
        # In CI or with a mirror the data are meant to be there, so their absence must not pass.
        is_due = os.environ.get("CI") or os.environ.get("PHYTOSPEC_MIRROR")
        said = findings.faults if is_due else findings.skipped
        said.append(
            f"{layout.result_folder(*result).as_posix()}: not rerun, for want of data: {error}"
        )
        return False
    return True


def _result_files(name: str, dataset: str, *roots: Path) -> set[Path]:
    """A result's tables and metrics. Verdicts are compared in the tables, beside their margins."""
    headlines, methods, _ = layout.tracked_folders(name, dataset)
    return (
        _found(layout.result_folder(name, dataset), "**/*.csv", *roots)
        | _found(headlines, "*.json", *roots)
        | _found(methods, "**/*.json", *roots) - _found(methods, "claims/*.json", *roots)
    )


def _found(folder: Path, pattern: str, *roots: Path) -> set[Path]:
    """The matching files in any copy of a folder."""
    return {file.relative_to(root) for root in roots for file in (root / folder).glob(pattern)}


def _compare(
    file: Path, root: Path, scratch: Path, tolerances: Tolerances, study: str
) -> Iterator[str]:
    if not (root / file).exists():
        yield "made by the rerun, but not among the results"
    elif not (scratch / file).exists():
        yield "among the results, but not made by the rerun"
    else:
        yield from differences(root / file, scratch / file, tolerances, study)
