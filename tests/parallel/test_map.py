import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from sklearn import get_config
from threadpoolctl import threadpool_info

import phytospec
from phytospec.errors import InputError
from phytospec.parallel import mapping, parallel_map


@pytest.fixture(params=["1", "2"])
def any_workers(request, monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", request.param)


def test_results_are_identical_for_any_worker_count(monkeypatch, score, data):
    in_workers = parallel_map(score, range(6), shared=data)
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    assert parallel_map(score, range(6), shared=data) == in_workers
    assert in_workers[4][0] == pytest.approx(score(4, *data)[0])


def test_results_keep_the_order_of_the_items(any_workers):
    delays = [0.3, 0.0, 0.01, 0.0]
    assert parallel_map(lambda delay: time.sleep(delay) or delay, iter(delays)) == delays
    assert parallel_map(abs, []) == []


def test_one_item_and_nested_maps_stay_in_their_process():
    assert parallel_map(lambda _: os.getpid(), [0]) == [os.getpid()]
    nested = parallel_map(lambda _: (os.getpid(), parallel_map(lambda _: os.getpid(), "ab")), "ab")
    for outer, inner in nested:
        assert inner == [outer, outer]
        assert outer != os.getpid()


def test_tasks_have_one_thread_and_metadata_routing(any_workers):
    def settings(_):
        threads = {pool["num_threads"] for pool in threadpool_info()}
        return threads, get_config()["enable_metadata_routing"]

    before = get_config()
    assert parallel_map(settings, range(2)) == [({1}, True)] * 2
    assert get_config() == before


def test_shared_data_reach_each_worker_once(tmp_path):
    def note_arrival():
        with (tmp_path / "arrivals").open("a") as log:
            print(os.getpid(), file=log)

    class Traced:
        def __reduce__(self):
            return note_arrival, ()

    workers = parallel_map(lambda *_: str(os.getpid()), range(20), shared=(Traced(),))
    assert sorted((tmp_path / "arrivals").read_text().split()) == sorted(set(workers))


def test_an_input_error_reaches_the_caller_as_itself(any_workers):
    def refuse(item):
        if item == 2:
            raise InputError("leaf 2: no bands")

    with pytest.raises(InputError) as caught:
        parallel_map(refuse, range(4))
    assert str(caught.value) == "leaf 2: no bands"


@pytest.mark.parametrize("setting", ["0", "-1", "two"])
def test_a_bad_worker_count_is_named(monkeypatch, setting):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", setting)
    with pytest.raises(InputError, match="PHYTOSPEC_WORKERS"):
        parallel_map(abs, range(2))


def test_progress_is_silent_when_quick_and_plain_lines_in_a_log(monkeypatch, capsys):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    parallel_map(abs, range(3), label="folds")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(mapping, "_QUIET_SECONDS", 0)
    parallel_map(abs, range(3), label="folds")
    log = capsys.readouterr().err
    assert "\r" not in log
    assert log.splitlines()[-1].startswith("folds: 3/3")


def test_workers_import_the_callers_source_tree_and_the_import_is_light(tmp_path):
    shutil.copytree(Path(phytospec.__file__).parent, tmp_path / "phytospec")
    code = (
        "import sys\n"
        "sys.path.insert(0, sys.argv[1])\n"
        "import phytospec.parallel\n"
        "assert 'numpy' not in sys.modules\n"
        "print(*phytospec.parallel.parallel_map(lambda _: phytospec.__file__, 'ab'), sep='\\n')"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
    assert printed.splitlines() == [str(tmp_path / "phytospec" / "__init__.py")] * 2


def test_a_worker_that_dies_is_reported_in_one_line():
    with pytest.raises(InputError, match="a worker process died"):
        parallel_map(os._exit, [1, 1])
