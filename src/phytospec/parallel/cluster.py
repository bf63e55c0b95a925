"""Run tasks on a Dask cluster.

This uses Dask's own client. joblib's Dask backend scatters data, which is lost with the worker that
holds it, and keeps the work in the calling process while the cluster has only one thread.
"""

import hashlib
import pickle
import sys
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from distributed import Client, KilledWorker, Scheduler, WorkerPlugin, as_completed, get_worker
from distributed.client import FutureCancelledError

import phytospec
from phytospec.errors import InputError
from phytospec.parallel.task import Job, Numbered, run_task, thread_pools

_PLUGIN_PREFIX = "phytospec-job-"
_SAME_CODE = "install the same code on every machine and restart the workers"


def _code_digest() -> str:
    """Hash the package's source as it is on disk now."""
    root = Path(phytospec.__file__).parent
    sources = sorted(
        (path.relative_to(root).as_posix(), path.read_text(encoding="utf-8"))
        for path in root.rglob("*.py")
    )
    return hashlib.sha256(repr(sources).encode()).hexdigest()


# A worker outlives edits to its files, and goes on running the modules that it first imported.
_CODE_AT_IMPORT = _code_digest()


class _JobPlugin(WorkerPlugin):
    """Carries a job. The scheduler hands it once to each worker, even one that joins later."""

    def __init__(self, pickled_job: bytes) -> None:
        self.pickled_job = pickled_job
        self.callers_code = _CODE_AT_IMPORT

    @cached_property
    def job(self) -> Job:
        if {_CODE_AT_IMPORT, _code_digest()} != {self.callers_code}:
            raise InputError(
                f"the Dask worker at {get_worker().address} runs other phytospec code than this "
                f"process; {_SAME_CODE}"
            )
        # Never lifted: a task that restored the limit would do so under those on other threads.
        thread_pools().limit(limits=1)
        return pickle.loads(self.pickled_job)


def _run_task_from_plugin(name: str, task: Numbered) -> Numbered:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _JobPlugin)
    return run_task(plugin.job, task)


def _drop_abandoned_jobs(client: Client) -> None:
    """Free the data of callers that were killed before they could."""

    # Nested, so that it travels by value and the scheduler needs no phytospec.
    def abandoned(prefix: str, dask_scheduler: Scheduler) -> list[str]:
        return [
            name
            for name in dask_scheduler.worker_plugins
            if name.startswith(prefix) and name.removeprefix(prefix) not in dask_scheduler.clients
        ]

    for name in client.run_on_scheduler(abandoned, _PLUGIN_PREFIX):
        client.unregister_worker_plugin(name)


def _connect(address: str) -> Client:
    try:
        return Client(address)
    except (OSError, ValueError) as error:
        raise InputError(
            f"DASK_SCHEDULER_ADDRESS: no Dask scheduler answers at {address}; "
            "start one, or unset the variable to work on this machine"
        ) from error


def run_on_cluster(address: str, job: bytes, tasks: list[Numbered]) -> Generator[Numbered]:
    """Yield the results as they finish. Dask reruns the tasks of a worker that dies."""
    with _connect(address) as client:
        _drop_abandoned_jobs(client)
        name = _PLUGIN_PREFIX + client.id
        try:
            try:
                client.register_plugin(_JobPlugin(job), name=name)
            except (ImportError, AttributeError) as error:
                raise InputError(
                    f"the Dask workers at {address} cannot load phytospec ({error}); {_SAME_CODE}"
                ) from error
            if not client.nthreads():
                print(f"Waiting for a worker to join {address}", file=sys.stderr)
            futures = client.map(partial(_run_task_from_plugin, name), tasks, key=name, pure=False)
            for future in as_completed(futures):
                yield future.result()
                future.release()
        except KilledWorker as error:
            raise InputError(
                f"one task killed {error.allowed_failures + 1} Dask workers at {address} in turn, "
                "most often for lack of memory; raise their --memory-limit"
            ) from error
        except FutureCancelledError as error:
            raise InputError(
                f"lost the Dask scheduler at {address}; start it again and rerun"
            ) from error
        finally:
            with suppress(OSError):
                if client.status == "running":
                    client.unregister_worker_plugin(name)
