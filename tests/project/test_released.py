"""`released/` is what version 0.1.0's `phytospec init` made, less its Makefile and dotfiles."""

import json
import shutil
from pathlib import Path

import pytest

from phytospec.datasets.description import read_description
from phytospec.errors import InputError
from phytospec.pipeline.workflow import Workflow
from phytospec.project.init import create_project
from phytospec.project.overrides import override_params, read_preset
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import load_paper, read_section
from phytospec.studies.compare.study import Compare

RELEASED = Path(__file__).with_name("released")
STUDIES = ["pothos", "imisomap", "ramie", "eggplant", "pueraria"]


@pytest.fixture
def released(tmp_path):
    root = Path(shutil.copytree(RELEASED, tmp_path / "project"))
    # Under its own name, DVC would take it for a part of this repository's pipeline.
    (root / "dvc.yaml.txt").rename(root / "dvc.yaml")
    return root


@pytest.mark.parametrize("preset", [None, "quick", "paper", "public"])
def test_its_parameters_give_every_method(released, preset):
    override_params(released, read_preset(released, preset) if preset else {})
    params = read_yaml(released / "params.yaml")
    for name in STUDIES:
        study = load_paper(name, params)
        assert {study.proposed, study.baseline} <= {one.name for one in study.all_methods()}
    assert read_section(Compare, "compare", params).validation.inner_folds == 5


@pytest.mark.parametrize("path", sorted(RELEASED.glob("data/sets/*")), ids=lambda path: path.name)
def test_its_data_sets_are_read(path):
    assert read_description(path / "dataset.yaml").all_targets


def test_its_pipeline_runs(released, run):
    lists = {f"{name}.datasets": [] for name in [*STUDIES, "compare"] if name != "ramie"}
    override_params(released, read_preset(released, "quick") | lists)
    run(released, "git", "init")
    run(released, "dvc", "init")
    run(released, "dvc", "repro")
    [path] = released.glob("reports/metrics/ramie/ramie-twin/*.json")
    keys = {"data", "method", "measure", "published", "leak_free", "baseline"}
    assert keys <= json.loads(path.read_text()).keys()
    assert "Ramie brown spot" in (released / "reports/index.html").read_text()
    assert "0.1.0" not in (released / "phytospec-version.txt").read_text()


def test_a_new_key_that_its_stages_would_miss_is_refused_until_they_are_replaced(released):
    override_params(released, {"pothos.preprocessing": ["SNV"]})
    with pytest.raises(InputError, match=r"watches pothos\.preprocessing.*phytospec init"):
        Workflow(released).require_watched()
    create_project(released.with_name("new"))
    shutil.copy(released.with_name("new") / "dvc.yaml", released)
    Workflow(released).require_watched()
