"""dvc.yaml lists what each stage really uses, and no other study's code."""

import ast
from functools import cache
from pathlib import Path

import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.pipeline.workflow import Workflow
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import paper_names

STUDIES = paper_names()
SOURCE = BLUEPRINT / "src"
PACKAGE = SOURCE / "phytospec"
STAGES = {
    name: stage.get("do", stage)
    for name, stage in read_yaml(BLUEPRINT / "dvc.yaml")["stages"].items()
}
# Code that moves results about and cannot change them.
PLUMBING = [
    PACKAGE / name
    for name in (
        *("__init__.py", "arrays.py", "blueprint.py", "errors.py", "output.py", "schema.py"),
        *("settings.py", "parallel", "io/wording.py", "datasets/dataset.py", "datasets/store.py"),
        *("quantity.py", "spectra.py", "version.py", "prediction/record.py"),
        *("studies/catalogue.py", "studies/params.py", "pipeline/__init__.py"),
        *("pipeline/inputs.py", "pipeline/layout.py", "pipeline/provenance.py"),
    )
]


def file_of(module):
    path = SOURCE / module.replace(".", "/")
    return next((p for p in (path.with_suffix(".py"), path / "__init__.py") if p.exists()), None)


@cache
def imports_of(path):
    return [
        (node.module, alias.name)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("phytospec")
        for alias in node.names
    ]


def home_of(module, name):
    """The file that defines a name, looking through a subpackage's list of exports."""
    if submodule := file_of(f"{module}.{name}"):
        return submodule
    path = file_of(module)
    if path.name == "__init__.py":
        for origin, exported in imports_of(path):
            if exported == name:
                return home_of(origin, name)
    return path


def used_by(*paths):
    used, queue = set(), list(paths)
    while queue:
        path = queue.pop()
        if path not in used and not any(map(path.is_relative_to, PLUMBING)):
            used.add(path)
            queue += [home_of(*imported) for imported in imports_of(path)]
    return used


def not_listed(used, *stages):
    deps = [BLUEPRINT / dep for stage in stages for dep in STAGES[stage]["deps"]]
    return sorted(str(p.relative_to(PACKAGE)) for p in used if not any(map(p.is_relative_to, deps)))


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_depends_on_all_the_code_that_it_runs(study):
    chain = [stage for stage in STAGES if stage.endswith(study)]
    upstream = [stage for stage in chain if stage.startswith(("fit", "autoencode"))]
    fitting = used_by(PACKAGE / "pipeline/fit.py", PACKAGE / f"studies/{study}/study.py")
    # A study declares its sampling, which reaches the fit only through the prepared data.
    assert not_listed(fitting - {PACKAGE / "datasets/sampling.py"}, *upstream) == []
    loading = used_by(PACKAGE / "pipeline/prepare.py", *PACKAGE.glob("datasets/**/*.py"))
    assert not_listed(loading - {PACKAGE / "drawing.py"}, f"prepare-{study}") == []
    reporting = used_by(PACKAGE / "pipeline/report.py", PACKAGE / f"studies/{study}/exhibits.py")
    assert not_listed(reporting, *chain) == []


def test_compare_depends_on_all_the_code_that_it_runs():
    used = used_by(PACKAGE / "pipeline/compare.py", *PACKAGE.glob("studies/*/study.py"))
    assert not_listed(used, "compare") == []


def test_the_summary_depends_on_all_the_code_that_it_runs():
    """What the studies run reaches it through their results."""
    reports = [stage for stage in STAGES if stage.endswith(STUDIES[0])]
    assert not_listed(used_by(PACKAGE / "pipeline/summarize.py"), "summary", *reports) == []


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_depends_on_no_other_study(study):
    for stage in (stage for name, stage in STAGES.items() if name.endswith(study)):
        named = " ".join([*stage["deps"], *stage["params"]])
        assert [other for other in STUDIES if other in named] == [study]


@pytest.mark.parametrize("name", [*STUDIES, "compare"])
def test_every_parameter_is_watched(name):
    """By name, or else through the record that the steps stage makes."""
    project = Workflow(BLUEPRINT)
    project.sections[name] |= {"preprocessing": ["SNV"], "pipelines": {"mine": ["PLSCV"]}}
    project.require_watched()
    assert {"preprocessing", "pipelines"} <= project.settings(name).keys()


def test_every_source_dependency_exists():
    paths = {
        dep
        for stage in STAGES.values()
        for dep in stage.get("deps", [])
        if dep.startswith(("src", "stages"))
    }
    assert [path for path in paths if not Path(BLUEPRINT, path).exists()] == []
