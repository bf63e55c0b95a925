"""Run a project's whole pipeline with every core busy."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from phytospec.parallel import worker_count
from phytospec.pipeline import layout
from phytospec.pipeline.workflow import Workflow
from phytospec.project.tools import dvc

# With fewer, the longest result would leave cores idle, so they share each stage's fits instead.
_RESULTS_A_WORKER = 4


def reproduce(root: Path) -> None:
    """`dvc repro`, which runs one stage at a time, after giving each core results of its own."""
    results, workers = layout.listed_results(root), worker_count()
    if workers > 1 and len(results) >= _RESULTS_A_WORKER * workers:
        workflow = Workflow(root)
        dvc(root, "repro", *(name for name in ("version", "steps") if name in workflow.stages))
        pool = ThreadPoolExecutor(workers)
        try:
            # The slow studies come last in params.yaml, and must start first.
            chains = (
                [f"{stage}@{dataset}" for stage in workflow.chain(name)]
                for name, dataset in reversed(results)
            )
            for done in as_completed(pool.submit(_run_alone, root, chain) for chain in chains):
                done.result()
        finally:
            pool.shutdown(cancel_futures=True)
    dvc(root, "repro")


def _run_alone(root: Path, stages: list[str]) -> None:
    dvc(root, "repro", "--single-item", *stages, PHYTOSPEC_WORKERS="1")
