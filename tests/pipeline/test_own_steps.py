"""Steps from params.yaml: the manual's examples, and the files that the steps stage watches."""

import re
import shutil

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from phytospec.blueprint import BLUEPRINT
from phytospec.case import Case
from phytospec.evaluation.fitting import Fitter
from phytospec.pipeline.workflow import Workflow
from phytospec.project.overrides import override_params
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import load_paper

MANUAL = (BLUEPRINT / "docs/pipeline.md").read_text(encoding="utf-8")


@pytest.fixture
def root(tmp_path):
    """A project with the manual's example in it."""
    for language, name in (("python", "edge.py"), ("yaml", "example.yaml")):
        [text] = re.findall(rf"```{language}\n(.+?)```", MANUAL, re.S)
        (tmp_path / name).write_text(text)
    for name in ("dvc.yaml", "params.yaml"):
        shutil.copy(BLUEPRINT / name, tmp_path)
    keys = read_yaml(tmp_path / "example.yaml")["pothos"]
    override_params(tmp_path, {f"pothos.{key}": value for key, value in keys.items()})
    return tmp_path


def test_the_manuals_examples_do_what_they_say(root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    wavelengths = np.arange(600.0, 800, 5)
    X = np.random.default_rng(0).random((40, len(wavelengths)))
    case = Case.of(X, X[:, 20] - X[:, 25], None, wavelengths, False)
    study = load_paper("pothos", read_yaml(root / "params.yaml"))
    methods = {method.name: method for method in study.all_methods()}
    fold = study.nested_folds(case)[0]
    fitter = Fitter(case, fold)

    snv = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, ddof=1, keepdims=True)
    powers = np.vander(np.arange(len(wavelengths)), 3)
    detrended = snv - (powers @ np.linalg.lstsq(powers, snv.T)[0]).T
    np.testing.assert_allclose(fitter.fit(methods["All bands"]).features, detrended, atol=1e-8)

    fit, edge = fitter.fit(methods["edge"]), snv[:, (wavelengths >= 690) & (wavelengths <= 760)]
    pls = PLSRegression(fit.estimators[-1].n_components_, scale=False)
    expected = pls.fit(edge[fold.train], case.y[fold.train]).predict(edge[fold.test])
    np.testing.assert_allclose(fitter.tested(fit), expected, atol=1e-6)


def test_a_record_follows_what_a_step_imports_and_nothing_else(root):
    def changed_by(name, text):
        project = Workflow(root)
        before = {record: project.record(record) for record in project.record_names()}
        with (root / name).open("a") as file:
            file.write(text)
        return [record for record, old in before.items() if project.record(record) != old]

    assert changed_by("limits.py", "STOP = 760\n") == []
    assert changed_by("edge.py", "from limits import STOP\n") == ["pothos"]
    assert changed_by("limits.py", "STOP = 750\n") == ["pothos"]
