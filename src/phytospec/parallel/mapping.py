"""The parallel map."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import cloudpickle

from phytospec.errors import InputError
from phytospec.parallel import resuming
from phytospec.parallel.task import Numbered, inside_task, run_task, run_task_from_file

_QUIET_SECONDS = 5
_SECONDS_BETWEEN_LOG_LINES = 30


def worker_count() -> int:
    """Return the number of local workers: PHYTOSPEC_WORKERS, or else the usable cores."""
    from joblib import cpu_count

    setting = os.environ.get("PHYTOSPEC_WORKERS", "").strip()
    if not setting:
        return cpu_count()
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"PHYTOSPEC_WORKERS must be a whole number from 1 up, not {setting!r}")
    return int(setting)


def parallel_map[Returned](
    function: Callable[..., Returned],
    items: Iterable[Any],
    *,
    shared: Iterable[Any] = (),
    label: str | None = None,
) -> list[Returned]:
    """Return `[function(item, *shared) for item in items]`, computed in parallel.

    Tasks go to local processes, or to the Dask cluster at DASK_SCHEDULER_ADDRESS if that is set.
    Each has one BLAS and OpenMP thread and scikit-learn's metadata routing on, so the results do
    not depend on where they ran. A map inside a task is a plain loop. A task's exception is
    raised here as itself.

    Parameters
    ----------
    function : callable
        It works on copies, and must leave `shared` unchanged for the worker's next task.
    items : iterable
        Started in order, so put the slowest first.
    shared : tuple
        Further arguments, sent to each worker once. Put large data here.
    label : str, optional
        Names the progress bar, which appears on stderr after five seconds.
    """
    items, shared = list(items), tuple(shared)
    if inside_task.get():
        return [function(item, *shared) for item in items]

    job = (function, shared)
    store = resuming.active_store.get()
    paths = store.paths(job, items) if store else []
    results = {
        position: pickle.loads(saved)
        for position, path in enumerate(paths)
        if (saved := resuming.load_result(path))
    }
    tasks = [
        (position, cloudpickle.dumps(item))
        for position, item in enumerate(items)
        if position not in results
    ]
    if tasks:
        finishing = _run(cloudpickle.dumps(job), tasks)
        with closing(finishing), _progress(label, len(results), len(items)) as progress:
            for position, result in finishing:
                if store:
                    resuming.save_result(result, paths[position])
                results[position] = pickle.loads(result)
                progress.update()
    return [results[position] for position in range(len(items))]


def _run(job: bytes, tasks: list[Numbered]) -> Generator[Numbered]:
    """Yield the results as they finish."""
    address = os.environ.get("DASK_SCHEDULER_ADDRESS", "").strip()
    if len(tasks) > 1 and address:
        try:
            from phytospec.parallel.cluster import run_on_cluster
        except ModuleNotFoundError as error:
            raise InputError(
                "DASK_SCHEDULER_ADDRESS is set, but Dask is missing; install phytospec[dask]"
            ) from error
        yield from run_on_cluster(address, job, tasks)
    elif len(tasks) > 1 and worker_count() > 1:
        yield from _run_in_processes(job, tasks)
    else:
        loaded = pickle.loads(job)
        yield from (run_task(loaded, task) for task in tasks)


def _run_in_processes(job: bytes, tasks: list[Numbered]) -> Generator[Numbered]:
    # joblib's workers start with this process's sys.path, and so import the same source tree.
    from joblib import Parallel, delayed, parallel_config
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(worker_count(), batch_size=1, return_as="generator_unordered")
    with tempfile.TemporaryDirectory(prefix="phytospec-") as folder:
        job_path = Path(folder, "job")
        job_path.write_bytes(job)
        try:
            yield from pool(delayed(run_task_from_file)(job_path, task) for task in tasks)
        except TerminatedWorkerError as error:
            raise InputError(
                "a worker process died, most often for lack of memory; "
                f"set PHYTOSPEC_WORKERS under {worker_count()} and run again"
            ) from error


class _LogLines:
    """Turns a bar's redraws into whole lines."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)


def _progress(label: str | None, n_done: int, n_tasks: int) -> Any:
    """Return a bar that redraws in a terminal, and in a log adds a line now and then."""
    from tqdm import tqdm

    counts = "{desc}: {n}/{total} tasks, {elapsed} so far, about {remaining} left"
    in_terminal = sys.stderr.isatty()
    return tqdm(
        desc=label or "working",
        initial=n_done,
        total=n_tasks,
        delay=_QUIET_SECONDS,
        miniters=1,
        smoothing=0,
        file=sys.stderr if in_terminal else _LogLines(),
        mininterval=0.2 if in_terminal else _SECONDS_BETWEEN_LOG_LINES,
        bar_format=counts + " |{bar}|" if in_terminal else counts,
    )
