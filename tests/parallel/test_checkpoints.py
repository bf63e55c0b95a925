import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

from phytospec.parallel import checkpoints, parallel_map

STAGE = """
import sys, time
from pathlib import Path
import numpy as np
from phytospec.parallel import checkpoints, parallel_map

def fit(seed, X, names):
    while seed >= 4 and Path("hold").exists():
        time.sleep(0.05)
    with open("fitted", "a") as log:
        print(seed, file=log)
    return float(np.linalg.norm(X @ np.random.default_rng(seed).random(3)))

with checkpoints("saved", "key"):
    print(parallel_map(fit, range(8), shared=(np.eye(3), set("abcdefgh"))))
"""


def clock(*_):
    return time.perf_counter_ns()


def interrupted(folder, key="key", function=clock, items=(1, 2), value=0.0):
    """Run a map in a block that then fails. Equal results show that a task was reused."""
    with suppress(KeyboardInterrupt), checkpoints(folder, key):
        results = parallel_map(function, items, shared=(np.array([0, value]),))
        raise KeyboardInterrupt
    return results


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")


def test_a_killed_process_resumes_without_redoing_finished_tasks(tmp_path, monkeypatch):
    command = [sys.executable, "-c", STAGE]
    (tmp_path / "hold").touch()
    with subprocess.Popen(
        command, cwd=tmp_path, start_new_session=True, env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as stage:
        try:
            deadline = time.monotonic() + 120
            while sum(path.stat().st_size > 0 for path in tmp_path.glob("saved/*")) < 4:
                assert stage.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            os.killpg(stage.pid, signal.SIGKILL)
    (tmp_path / "hold").unlink()

    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    resumed = subprocess.check_output(command, cwd=tmp_path)
    assert sorted((tmp_path / "fitted").read_text().split()) == list("01234567")
    assert not (tmp_path / "saved").exists()
    assert resumed == subprocess.check_output(command, cwd=tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        {"key": "other"},
        {"function": lambda *_: clock()},
        {"items": (3, 4)},
        {"value": 1e-300},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_task_is_reused_only_if_nothing_has_changed(tmp_path, in_process, change):
    first = interrupted(tmp_path)
    assert not set(interrupted(tmp_path, **change)) & set(first)
    assert interrupted(tmp_path) == first


def test_closures_over_other_values_are_other_functions(tmp_path, in_process):
    def times(factor):
        return lambda item, _: factor * item

    assert interrupted(tmp_path, function=times(2)) == [2, 4]
    assert interrupted(tmp_path, function=times(3)) == [3, 6]


def test_a_checkpoint_cut_short_is_computed_again(tmp_path, in_process):
    first = interrupted(tmp_path)
    damaged = next(tmp_path.iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert len(set(interrupted(tmp_path)) & set(first)) == 1


def test_success_removes_old_checkpoints_but_no_other_file(tmp_path, in_process):
    (tmp_path / "notes.txt").touch()
    interrupted(tmp_path, key="old")
    with checkpoints(tmp_path, "new"):
        parallel_map(abs, range(3))
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
