"""Record what dvc.yaml cannot list. It always runs, so it loads no heavy library unasked."""

import sys

from phytospec.pipeline import layout
from phytospec.pipeline.queued import queued_from, untracked
from phytospec.pipeline.workflow import Workflow


def run() -> None:
    workflow = Workflow()
    workflow.require_watched()
    layout.STEPS.mkdir(parents=True, exist_ok=True)
    for name in workflow.record_names():
        (layout.STEPS / f"{name}.json").write_bytes(workflow.record(name).encode())
    # It never changes, and only puts this stage ahead of those that read data.
    (layout.STEPS / "done").write_bytes(b"done\n")
    if workspace := queued_from():
        # DVC stops at a folder that is missing before its stage could say why.
        for section in workflow.sections.values():
            for folder in (layout.SETS / str(name) for name in section.get("datasets") or []):
                is_tracked = folder.exists() or folder.with_name(f"{folder.name}.dvc").exists()
                if not is_tracked and (workspace / folder).exists():
                    print(f"phytospec: {untracked(folder, 'dvc')}", file=sys.stderr)
