import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest
from distributed import LocalCluster, get_worker

from phytospec.errors import InputError
from phytospec.parallel import cluster as on_cluster
from phytospec.parallel import parallel_map


def loopback_cluster(n_workers, folder):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # else its status pages take 8787
        local_directory=folder,
    )


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with loopback_cluster(2, tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", running_cluster.scheduler_address)
    return running_cluster


def jobs_held(cluster):
    return [name for name in cluster.scheduler.worker_plugins if name.startswith("phytospec")]


@pytest.fixture
def local_results(score, data, monkeypatch):
    with monkeypatch.context() as local:
        local.delenv("DASK_SCHEDULER_ADDRESS", raising=False)
        local.setenv("PHYTOSPEC_WORKERS", "1")
        return parallel_map(score, range(10), shared=data)


def test_a_cluster_gives_the_local_results(cluster, score, data, local_results):
    assert parallel_map(score, range(10), shared=data) == local_results
    assert set(parallel_map(lambda _: get_worker().address, "abc")) <= set(
        cluster.scheduler.workers
    )
    assert not jobs_held(cluster)


def test_shared_data_are_loaded_once_a_worker(cluster):
    def count_visits(_, visits):
        visits.append(None)
        return os.getpid(), len(visits)

    assert len(set(parallel_map(count_visits, range(12), shared=([],)))) == 12


def test_an_input_error_reaches_the_caller_as_itself(cluster):
    def refuse(item):
        raise InputError("leaf 2: no bands")

    with pytest.raises(InputError) as caught:
        parallel_map(refuse, range(4))
    assert str(caught.value) == "leaf 2: no bands"
    assert not jobs_held(cluster)


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(on_cluster, "_CODE_AT_IMPORT", "the digest of an edited package")
    with pytest.raises(InputError, match=r"worker at tcp://127.* runs other phytospec code"):
        parallel_map(abs, range(2))


def test_the_data_of_a_killed_caller_are_freed(cluster):
    with cluster.get_client() as client:
        client.register_plugin(on_cluster._JobPlugin(b"data"), name=f"phytospec-job-{client.id}")
    assert jobs_held(cluster)
    parallel_map(abs, range(2))
    assert not jobs_held(cluster)


def test_a_worker_killed_midway_changes_no_result(cluster, score, data, local_results, tmp_path):
    def score_or_die(seed, *data):
        if seed == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            assert get_worker()
            os.kill(os.getpid(), signal.SIGKILL)
        return score(seed, *data)

    before = set(cluster.scheduler.workers)
    assert parallel_map(score_or_die, range(10), shared=data) == local_results
    assert before - set(cluster.scheduler.workers)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            parallel_map(abs, range(2))


def test_a_task_that_keeps_killing_workers_is_reported_in_one_line(cluster, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(InputError, match="lack of memory"):
        parallel_map(lambda fatal: fatal and os._exit(1), [False, True])


def test_a_scheduler_lost_midway_is_named(monkeypatch, tmp_path):
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        loopback_cluster(0, tmp_path) as cluster,
        ThreadPoolExecutor() as background,
    ):
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler_address)
        waiting = background.submit(parallel_map, abs, range(2))
        while not (cluster.scheduler.tasks or waiting.done()):
            time.sleep(0.05)
        cluster.sync(cluster.scheduler.close)
        with pytest.raises(InputError, match="lost the Dask scheduler"):
            waiting.result()
