"""What the report of `compare` shows, against planted truth."""

import json
import re
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from phytospec import compare, read_spectra
from phytospec.cli import main
from phytospec.prediction.sensitivity import sensitivity
from phytospec.reporting.fit import class_curves
from phytospec.spectra import Spectra
from phytospec.studies.catalogue import packaged_params
from phytospec.studies.compare import tables
from phytospec.studies.compare.methods_text import methods_text

GRID = np.arange(400, 1000, 4.0)
PLANTED = (560, 860)


def planted(n=90, seed=0):
    """Ten equally varied peaks, of which two make the target."""
    random = np.random.default_rng(seed)
    centres = np.arange(440, 1000, 60)
    amounts = random.uniform(0, 0.1, (n, len(centres)))
    X = 0.3 + amounts @ np.exp(-(((GRID - centres[:, None]) / 12) ** 2))
    y = 20 + 100 * amounts[:, np.isin(centres, PLANTED)] @ [1, -1] + random.normal(0, 0.2, n)
    meta = pd.DataFrame({"id": [f"s{i}" for i in range(n)], "y": y})
    meta["kind"] = np.where(y > 20, "high", "low")
    return Spectra(X + random.normal(0, 0.002, X.shape), GRID, meta)


@pytest.mark.parametrize(
    ("target", "options", "lead"),
    [
        ("y", {}, 2),
        ("kind", {}, 1),
        ("y", {"save": "trees", "pipelines": {"trees": ["sklearn.tree.DecisionTreeRegressor"]}}, 1),
    ],
)
def test_the_sensitivity_finds_planted_bands(target, options, lead):
    spectra = planted()
    model = compare(spectra, target, papers=[], folds=2, **options).model
    found = sensitivity(model, spectra.values, GRID).set_index("wavelength")["sensitivity"]
    near = [np.abs(found.index - centre) <= 25 for centre in PLANTED]
    assert min(found[one].max() for one in near) > lead * found[~np.any(near, axis=0)].max()


def test_coefficient_intervals_exclude_zero_at_planted_bands_and_seldom_elsewhere():
    found = compare(planted(), "y", papers=[], folds=2, save="baseline")
    table = tables.coefficients(found.findings[0], found.model).set_index("wavelength")
    signs = (table["interval_low"] > 0).astype(int) - (table["interval_high"] < 0)
    assert list(signs[list(PLANTED)]) == [1, -1]
    assert signs[np.abs(GRID[:, None] - PLANTED).min(axis=1) > 30].abs().mean() < 0.15


def test_class_curves_match_scikit_learn_and_true_probabilities():
    random = np.random.default_rng(0)
    stated = random.uniform(size=4000)
    measured = np.where(random.uniform(size=4000) < stated, "a", "b")
    curves = class_curves(pd.DataFrame({"measured": measured, "probability_a": stated}), ["a"])
    roc, calibration = (curves[curves["curve"] == name] for name in ("ROC", "calibration"))
    assert np.trapezoid(roc["y"], roc["x"]) == pytest.approx(roc_auc_score(measured == "a", stated))
    assert np.abs(calibration["x"] - calibration["y"]).max() < 0.06


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder, spectra = tmp_path_factory.mktemp("report"), planted(40)
    spectra.values[7] += 0.2 * np.exp(-(((GRID - 650) / 20) ** 2))
    table = spectra.meta.join(pd.DataFrame(spectra.values, columns=GRID))
    table.to_csv(folder / "leaves.csv", index=False)
    options = "--target y --target kind --folds 3 --seed 4 --range 420 980 --papers"
    assert (
        main(
            ["compare", str(folder / "leaves.csv"), "--out", str(folder / "out"), *options.split()]
        )
        == 0
    )
    return folder


def test_every_figure_is_a_vector_file_with_its_table(written):
    figures = sorted((written / "out/figures").glob("*.svg"))
    assert len(figures) == (written / "out/report.html").read_text("utf-8").count("<img") == 13
    assert all(len(pd.read_csv(figure.with_suffix(".csv"))) for figure in figures)


def test_a_planted_outlier_is_named(written):
    rows = pd.read_csv(written / "out/figures/outliers-y.csv").set_index("id")
    assert rows["q"].idxmax() == "s7"
    assert "<!-- s7 -->" in (written / "out/figures/outliers-y.svg").read_text("utf-8")


def test_the_methods_text_is_enough_to_repeat_the_analysis(written):
    text = (written / "out/methods.txt").read_text("utf-8")

    def settings(pattern):
        pairs = re.findall(r"(\w+)=(\[.*?\]|[^,]+)", re.search(pattern, text)[1])
        return {key: json.loads(value) for key, value in pairs}

    spectra = read_spectra(written / "leaves.csv", **settings(r"the options (.+?)\. "))
    again = compare(spectra, **settings("as compare with (.+), and otherwise"))
    first = pd.read_csv(written / "out/leaderboard.csv")
    assert list(again.leaderboard["error"]) == pytest.approx(list(first["error"]), rel=1e-5)


def test_the_methods_text_names_the_papers_and_their_changed_settings(leaves):
    params = deepcopy({name: packaged_params()[name] for name in ("imisomap", "compare")})
    params["imisomap"]["methods"] |= {"neighbours": [5], "dimensions": [2], "tuning": None}
    params["imisomap"]["validation"]["seed"] = 3  # the study's, which compare does not use
    text = " ".join(methods_text(compare(leaves(24), "trait", folds=2, params=params)))
    assert "those of the studies imisomap." in text
    assert " in imisomap.methods.neighbours=[5], imisomap.methods.dimensions=[2]." in text


def test_evaluate_draws_beside_its_table_and_spares_another_file(written, capsys):
    command = ["evaluate", str(written / "out/model"), str(written / "leaves.csv")]
    assert main([*command, "--out", str(written / "scored.csv")]) == 0
    assert "Sensitivity" in (written / "scored.svg").read_text("utf-8")
    (written / "mine.svg").write_text("mine")
    assert main([*command, "--out", str(written / "mine.csv")]) != 0
    assert "mine.svg: exists already" in capsys.readouterr().err
