import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.errors import InputError
from phytospec.pipeline.inputs import dataset_folder
from phytospec.project.init import create_project
from phytospec.project.overrides import override_params
from phytospec.project.tools import git
from phytospec.schema import read_yaml

NAME = "Bob's $(touch owned) leaves"
CLASSES = ["=1+1", "<b>健康</b> | x"]


def test_a_project_has_only_the_chosen_studies_and_no_source(tmp_path, run):
    create_project(tmp_path, ["ramie", "eggplant"])
    stages = read_yaml(tmp_path / "dvc.yaml")["stages"]
    assert {name.rpartition("-")[2] for name in stages} == {
        *("version", "steps", "ramie", "eggplant", "compare", "summary")
    }
    assert "src/" not in (tmp_path / "dvc.yaml").read_text()
    assert list(read_yaml(tmp_path / "params.yaml")) == ["ramie", "eggplant", "compare"]
    assert "# least coefficient of variation" in (tmp_path / "params.yaml").read_text()
    assert run(tmp_path, "git", "status", "--porcelain") == ""


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"params\.yaml exists"):
        create_project(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["params.yaml"]
    assert (tmp_path / "params.yaml").read_text() == "mine"


def test_an_unknown_study_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="did you mean 'ramie'"):
        create_project(tmp_path, ["rami"])


def write_leaves(path, seed):
    random = np.random.default_rng(seed)
    sick = np.arange(40) % 2
    values = 0.3 + 0.1 * np.outer(sick, np.arange(30) > 15) + random.normal(0, 0.05, (40, 30))
    table = pd.DataFrame(values, columns=range(500, 800, 10))
    table.insert(0, "state", np.array(CLASSES)[sick])
    table.rename(index="leaf{}".format).to_csv(path, index_label="id")


def test_a_users_data_run_travel_through_a_remote_and_rerun_when_edited(tmp_path, run):
    project, clone = tmp_path / "project", tmp_path / "clone"
    run(tmp_path, "phytospec", "init", "project", "--studies", "ramie", "--preset", "quick")
    folder = project / "data/sets" / NAME
    folder.mkdir()
    write_leaves(folder / "leaves.csv", seed=0)
    (folder / "dataset.yaml").write_text("files:\n  path: leaves.csv\ntarget: state\n")
    override_params(project, {"ramie.datasets": [NAME], "compare.datasets": []})
    run(project, "dvc", "add", str(folder / "leaves.csv"))
    run(project, "dvc", "repro")

    assert not list(project.rglob("owned"))
    assert "<b>" not in (project / "reports/index.html").read_text()
    assert set(pd.read_csv(project / "reports/claims.csv")["data"]) == {"real"}
    assert "The check passed" in run(project, "phytospec", "check")

    run(project, "dvc", "remote", "add", "--default", "store", str(tmp_path / "store"))
    run(project, "git", "add", "--all")
    run(project, "git", "commit", "--message", "My leaves")
    run(project, "dvc", "push")
    run(tmp_path, "git", "clone", "project", "clone")
    run(clone, "dvc", "pull")
    assert "stages.fit" not in run(clone, "dvc", "repro")
    assert run(clone, "git", "status", "--porcelain") == ""

    metrics = clone / "reports/metrics/ramie" / NAME / "state.json"
    before = json.loads(metrics.read_text())
    write_leaves(clone / "data/sets" / NAME / "leaves.csv", seed=1)
    run(clone, "dvc", "repro")
    assert json.loads(metrics.read_text()) != before

    # As if the results came from another installed version.
    (clone / "phytospec-version.txt").write_text("phytospec 0.0.1\n")
    run(clone, "dvc", "commit", "--force")
    assert "stages.fit" in run(clone, "dvc", "repro")


def test_data_that_cannot_serve_a_study_are_refused_in_its_first_stage(tmp_path, run):
    create_project(tmp_path, ["pothos"])
    override_params(tmp_path, {"pothos.datasets": ["mine"]})
    (tmp_path / "data/sets/mine").mkdir()
    write_leaves(tmp_path / "data/sets/mine/leaves.csv", seed=0)
    (tmp_path / "data/sets/mine/dataset.yaml").write_text(
        "files:\n  path: leaves.csv\ntarget: state\n"
    )
    output = run(tmp_path, "dvc", "repro", "pothos", succeeds=False)
    assert "pothos is a regression and needs numbers, but 'state' holds classes" in output
    assert "stages.fit" not in output


def test_a_linked_folder_is_refused_as_dvc_would_miss_its_edits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/sets/mine").mkdir(parents=True)
    (tmp_path / "data/sets/mine/spectra").symlink_to(tmp_path / "data")
    with pytest.raises(InputError, match="mine/spectra: DVC does not see changes"):
        dataset_folder("mine")


def test_the_wheel_carries_every_file_of_a_new_project(tmp_path):
    settings = tomllib.loads((BLUEPRINT / "pyproject.toml").read_text(encoding="utf-8"))
    carried = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    create_project(tmp_path)
    written = {"README.md", "Makefile", "phytospec-version.txt"}
    for file in set(git(tmp_path, "ls-files").splitlines()) - written:
        assert any(map(Path(file).is_relative_to, carried)), file
