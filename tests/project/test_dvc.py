"""The pipeline as DVC runs it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock, patch

import pandas as pd
from distributed import LocalCluster

from phytospec.parallel.task import run_task
from phytospec.pipeline import fit
from phytospec.pipeline.inputs import prepared
from phytospec.pipeline.provenance import Fingerprints
from phytospec.project import running
from phytospec.project.overrides import override_params
from phytospec.project.presets import run_preset


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def changed_stages(run, project):
    [line] = re.findall(r"^\{.*", run(project, "dvc", "status", "--json"), re.M)
    return set(json.loads(line)) - {"steps"}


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
    assert "unknown key 'ramie.methods.min_rum'; did you mean 'min_run'?" in output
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


def test_a_queued_run_says_how_to_track_its_data_and_then_runs(project, run):
    shutil.copytree(project / "data/sets/ramie-twin", project / "data/sets/mine")
    queued = ("dvc", "exp", "run", "--temp", "prepare-ramie", "-S", "ramie.datasets=[mine]")
    output = run(project, *queued, succeeds=False)
    [advice] = re.findall(r"run `(dvc add data/sets/mine.*)` and queue it again", output)
    run(project, "sh", "-c", advice)
    run(project, *queued)


def test_an_own_step_is_tracked_and_reruns_when_its_module_changes(project, run, edit):
    (project / "mine.py").write_text(
        "from sklearn.dummy import DummyClassifier as Model\n", encoding="utf-8"
    )
    override_params(project, {"ramie.pipelines.mine": ["SNV", "mine.Model"]})
    run(project, "dvc", "repro", "ramie")
    run(project, "git", "add", "--all")
    run(project, "git", "commit", "--message", "Mine")

    edit(project / "mine.py", "dummy import DummyClassifier", "naive_bayes import GaussianNB")
    assert Fingerprints(project).changed_stages("ramie", "ramie-twin") == ["fit-ramie"]
    run(project, "dvc", "repro", "ramie")
    changed = json.loads(run(project, "dvc", "metrics", "diff", "--json"))
    assert list(changed) == ["reports/methods/ramie/ramie-twin/mine.json"]

    plots = json.loads(run(project, "dvc", "plots", "diff", "--json"))["data"]
    [errors] = plots["reports/plots/ramie/ramie-twin/errors/health.csv"]
    points = errors["content"]["data"]["values"]
    assert {point["rev"] for point in points if point["method"] == "mine"} == {"HEAD", "workspace"}

    edit(project / "mine.py", "Model", "Modle")
    output = run(project, "dvc", "repro", "ramie", succeeds=False)
    assert "ramie.pipelines.mine, step 2: mine has no 'Model'; did you mean 'Modle'?" in output


def test_a_fresh_clone_runs_dry_and_gives_the_same_files(finished_project, run, tmp_path):
    run(tmp_path, "git", "clone", str(finished_project), ".")
    assert "stages.fit" not in run(tmp_path, "dvc", "repro", "--dry", "--allow-missing")
    assert "stages.fit" in run(tmp_path, "dvc", "repro", "ramie")
    assert run(tmp_path, "git", "status", "--porcelain") == ""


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
    with patch("phytospec.parallel.mapping.run_task", side_effect=run_task) as tasks:
        fit.run("pueraria", "pueraria-twin")
    study, _, cases = prepared("pueraria", "pueraria-twin")
    n_tasks = sum(len({one.family for one in trial.methods}) for trial in study.trials(cases))
    assert 0 < tasks.call_count <= n_tasks - n_saved + 1  # the kill may cut one checkpoint short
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


def test_a_preset_needs_no_links_and_leaves_the_workspace_alone(project, run, monkeypatch):
    for link in ("symlink_to", "hardlink_to"):
        monkeypatch.setattr(Path, link, Mock(side_effect=PermissionError))
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    (project / "presets.yaml").write_text("small:\n  ramie.data.twin_objects: 20\n")
    run_preset(project, "small")
    assert run(project, "git", "status", "--porcelain") == "?? presets.yaml\n"
    page = project / "exports/small/studies/ramie/ramie-twin/README.md"
    assert "40 spectra in 20 groups" in page.read_text()


def test_a_preset_of_other_data_runs_them_side_by_side_and_adds_their_results(
    project, run, public_sets, monkeypatch
):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "2")
    monkeypatch.setattr(running, "_RESULTS_A_WORKER", 1)
    (project / "presets.yaml").write_text("public:\n  ramie.datasets: [myrtle-rust, ramie-twin]\n")
    twin = contents(project / "reports/studies/ramie/ramie-twin")
    with patch.object(running, "dvc", side_effect=running.dvc) as calls:
        run_preset(project, "public")
    assert sum("--single-item" in call.args for call in calls.call_args_list) == 2
    assert contents(project / "reports/studies/ramie/ramie-twin") == twin
    claims = pd.read_csv(project / "reports/claims.csv")
    assert set(zip(claims["dataset"], claims["data"], strict=True)) == {
        ("ramie-twin", "simulated"),
        ("myrtle-rust", "real"),
    }
    assert "params.yaml" not in run(project, "git", "status", "--porcelain")
    assert "stale" not in (project / "reports/README.md").read_text()
    assert changed_stages(run, project) == set()
