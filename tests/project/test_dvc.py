"""The pipeline as DVC runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pandas as pd
from distributed import LocalCluster

from phytospec.pipeline import fit
from phytospec.project.overrides import override_params
from phytospec.studies.pueraria import Pueraria


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def changed_stages(run, project):
    return set(json.loads(run(project, "dvc", "status", "--json")))


def test_only_what_uses_a_change_goes_stale(project, run, edit):
    override_params(project, {"pothos.methods.max_components": 3, "ramie.validation.seed": 0})
    edit(project / "src/phytospec/selection/__init__.py", "__all__", "\n__all__")
    assert changed_stages(run, project) == set()
    override_params(project, {"ramie.methods.threshold": 0.05})
    assert changed_stages(run, project) == {"fit-ramie@ramie-twin"}


def test_a_bad_parameter_stops_in_one_line_and_keeps_the_results(project, run, edit):
    before = contents(project / "reports") | contents(project / "data/work")
    edit(project / "params.yaml", "min_run:", "min_rum:")
    output = run(project, "dvc", "repro", succeeds=False)
    assert "unknown key ramie.methods.min_rum; did you mean 'min_run'?" in output
    assert "Traceback" not in output
    assert contents(project / "reports") | contents(project / "data/work") == before


def test_a_queued_experiment_uses_the_code_that_it_was_queued_with(project, run, edit):
    source = project / "src/phytospec/studies/ramie/choices.py"
    edit(source, "int(rising.argmax()) + 1", "1")
    run(project, "dvc", "exp", "run", "--queue", "--name", "one", "-S", "ramie.methods.min_run=7")
    run(project, "git", "checkout", str(source))
    run(project, "dvc", "exp", "run", "--run-all")
    assert "leak_free" in run(project, "dvc", "exp", "show", "--csv")
    run(project, "dvc", "exp", "apply", "one")
    table = pd.read_csv(project / "reports/studies/ramie/ramie-twin/tables/turning-points.csv")
    assert set(table["components"].dropna()) == {1}
    assert "published" in run(project, "dvc", "metrics", "diff")


def test_a_killed_stage_resumes_and_a_dask_cluster_agrees(project, run, tmp_path, monkeypatch):
    """Both give the bytes of an unbroken local run, the cluster also when it loses a worker."""
    override_params(project, {"pueraria.datasets": ["pueraria-twin"]})
    run(project, "dvc", "repro", "fit-pueraria")
    work = project / "data/work/pueraria/pueraria-twin"
    unbroken = contents(work / "fits")
    stage = [sys.executable, "-m", "stages.fit", "pueraria", "--dataset", "pueraria-twin"]

    def wait_for_checkpoints(is_running):
        deadline = time.monotonic() + 120
        while len(list(work.glob("fit.checkpoints/*"))) < 5:
            assert is_running()
            assert time.monotonic() < deadline
            time.sleep(0.01)

    for path in unbroken:
        path.unlink()
    doomed = subprocess.Popen(stage, cwd=project, env=os.environ | {"PHYTOSPEC_WORKERS": "1"})
    wait_for_checkpoints(lambda: doomed.poll() is None)
    doomed.kill()
    assert doomed.wait() == -signal.SIGKILL
    n_saved = len(list(work.glob("fit.checkpoints/*")))
    monkeypatch.chdir(project)
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    with patch.object(Pueraria, "fit", autospec=True, side_effect=Pueraria.fit) as fits:
        fit.run("pueraria", "pueraria-twin")
    n_fits = (~pd.read_parquet(work / "fits/fits.parquet")["method"].str.contains("best")).sum()
    assert fits.call_count <= n_fits - n_saved + 1  # the kill may cut one checkpoint short
    assert contents(work / "fits") == unbroken
    assert not (work / "fit.checkpoints").exists()

    for path in unbroken:
        path.unlink()
    on_loopback = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            local_directory=tmp_path / "dask",
            **on_loopback,
        ) as cluster,
        ThreadPoolExecutor() as threads,
    ):
        running = threads.submit(
            run, project, *stage, DASK_SCHEDULER_ADDRESS=cluster.scheduler_address
        )
        wait_for_checkpoints(lambda: not running.done())
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        running.result()
    assert contents(work / "fits") == unbroken


def test_a_preset_leaves_the_workspace_alone(project, run):
    (project / "presets.yaml").write_text("small:\n  ramie.data.twin_objects: 20\n")
    run(project, "phytospec", "preset", "small")
    assert run(project, "git", "status", "--porcelain") == "?? presets.yaml\n"
    page = project / "exports/small/studies/ramie/ramie-twin/README.md"
    assert "40 spectra in 20 groups" in page.read_text()


def test_a_preset_of_other_data_adds_its_results_beside_the_others(project, run, public_sets):
    (project / "presets.yaml").write_text("public:\n  ramie.datasets: [myrtle-rust]\n")
    run(project, "phytospec", "preset", "public")
    claims = pd.read_csv(project / "reports/claims.csv")
    assert set(zip(claims["dataset"], claims["data"], strict=True)) == {
        ("ramie-twin", "simulated"),
        ("myrtle-rust", "real"),
    }
    assert "params.yaml" not in run(project, "git", "status", "--porcelain")
    assert "behind" not in (project / "reports/README.md").read_text()
    assert changed_stages(run, project) == set()
