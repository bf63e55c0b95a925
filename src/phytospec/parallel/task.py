"""Run one task the same way wherever it lands.

A job is a function with its shared arguments. Jobs, items and results are pickled even when they
stay in this process: that settles the memory layout of arrays, which sways the last digits.
"""

import pickle
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

Job = tuple[Callable[..., Any], tuple[Any, ...]]
# A position in the list of items, with the pickled item or its pickled result.
Numbered = tuple[int, bytes]

inside_task = ContextVar("inside_task", default=False)


@cache
def thread_pools() -> Any:
    """Return the controller of the BLAS and OpenMP thread pools."""
    # Only libraries that are already loaded can be limited.
    import scipy.linalg  # noqa: F401
    import sklearn  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def run_task(job: Job, task: Numbered) -> Numbered:
    """Call the job on one item, on one thread and with metadata routing on."""
    from sklearn import config_context

    function, shared = job
    position, item = task
    outside = inside_task.set(True)
    try:
        with thread_pools().limit(limits=1), config_context(enable_metadata_routing=True):
            return position, cloudpickle.dumps(function(pickle.loads(item), *shared))
    finally:
        inside_task.reset(outside)


@lru_cache(maxsize=1)
def _read_job(path: Path) -> Job:
    return pickle.loads(path.read_bytes())


def run_task_from_file(job_path: Path, task: Numbered) -> Numbered:
    """Run a task in a local worker, which reads each job once."""
    return run_task(_read_job(job_path), task)
