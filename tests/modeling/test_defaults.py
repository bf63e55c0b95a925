"""Tables that mislead, through the command, Python and the DVC stage, with no option to help."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose
from sklearn.metrics import recall_score

from phytospec import pipeline, read_spectra
from phytospec.blueprint import BLUEPRINT
from phytospec.cli import main
from phytospec.datasets.load import load_dataset
from phytospec.errors import InputError
from phytospec.io import write_spectra
from phytospec.modeling import (
    SpectralClassifier,
    compare,
    dataset_of,
    evaluate,
    load_model,
    write_comparison,
)
from phytospec.project.init import create_project

TESTS = Path(__file__).parents[1]
QUICK = {"papers": (), "folds": 3}
every_way = pytest.mark.parametrize("way", ["command", "python", "stage"])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("defaults") / "project"
    create_project(root, ["pothos"])
    params = yaml.safe_load((root / "params.yaml").read_text(encoding="utf-8"))
    params["compare"]["papers"] = []
    params["compare"]["validation"]["outer_folds"] = 3
    (root / "params.yaml").write_text(yaml.safe_dump(params), encoding="utf-8")
    return root


@pytest.fixture
def compared(project, tmp_path, monkeypatch):
    """Compare in one of the ways. Gives the folder of results, and the saved model."""
    monkeypatch.chdir(project)
    monkeypatch.setattr("sys.argv", ["compare"])
    monkeypatch.setattr("sys.path", [*sys.path])

    def run(way, table, target, group=None, **reading):
        out = tmp_path / "out"
        if way == "command":
            options = {"target": target, "group": group, "folds": 3, "out": out, **reading}
            words = [f"--{key}={value}" for key, value in options.items() if value]
            assert main(["compare", str(table), *words, "--papers"]) == 0
        elif way == "python":
            found = compare(read_spectra(table, **reading), target, group=group, **QUICK)
            write_comparison(found, out)
        else:
            name = tmp_path.name
            (folder := project / "data/sets" / name).mkdir()
            (folder / "table.csv").write_bytes(table.read_bytes())
            keys = {"files": {"path": "table.csv", **reading}, "target": target, "group": group}
            (folder / "dataset.yaml").write_text(yaml.safe_dump(keys), encoding="utf-8")
            monkeypatch.setenv("DVC_STAGE", f"compare@{name}")
            pipeline.run_stage("compare")
            results = project / "reports/compare" / name / target.lower()
            return results, load_model(project / "models" / name / target.lower())
        return out, load_model(out)

    return run


@pytest.mark.parametrize(
    ("name", "target", "group"),
    [
        ("plant_leaf", "N", None),
        ("plot_plant", "N", None),
        ("plant_no", "disease", None),
        ("series", "disease", None),
        ("group_case", "N", "plant"),
    ],
)
def test_the_stage_finds_no_skill_in_nested_noise(compared, name, target, group):
    results, _ = compared("stage", TESTS / f"datasets/leaks/{name}.csv", target, group)
    board = pd.read_csv(results / "leaderboard.csv").set_index("method")
    assert board.loc["no skill", "versus_saved"] != "worse"
    assert "No skill" in (results / "report.html").read_text(encoding="utf-8")


@every_way
def test_bad_rows_and_groups_come_first(compared, leaves, tmp_path, capsys, way):
    spectra = leaves(30).take(np.arange(60) // 2)
    noise = np.random.default_rng(0).normal(0, 0.001, spectra.values.shape)
    meta = spectra.meta.reset_index(drop=True)
    meta = meta.assign(id=[f"scan{row}" for row in range(60)], bush=meta["id"])
    values = spectra.values + noise
    values[4], values[11] = 1 + noise[4], values[11] + 50 * noise[11]
    values[20, 5:] = np.nan
    meta.loc[[30, 31], "trait"] *= 10
    write_spectra(replace(spectra, values=values, meta=meta), tmp_path / "table.csv")

    results, model = compared(way, tmp_path / "table.csv", "trait")
    assert (model.validation["n_samples"], model.validation["n_groups"]) == (55, 29)
    assert model.validation["r2"] > 0.95
    openings = [(results / "report.html").read_text(encoding="utf-8").partition("Read 1 file")[0]]
    if way == "command":
        openings.append("\n".join(capsys.readouterr().out.splitlines()[:6]))
    for text in openings:
        for words in ("scan4.", "scan11.", "scan20.", "scan30, scan31.", "with them", "their bush"):
            assert words in text


@every_way
def test_a_model_corrects_splices_and_knows_its_training_rows(compared, leaves, tmp_path, way):
    spectra = leaves(40, grid=np.arange(500.0, 900, 8))
    spectra.values[:, :26] *= np.random.default_rng(0).uniform(0.8, 1.2, (40, 1))
    write_spectra(replace(spectra, values=100 * spectra.values), table := tmp_path / "table.csv")
    _, model = compared(way, table, "trait", splices=700 if way == "command" else [700])
    right = model.predict(read_spectra(table, splices=[700]))[0]["prediction"]
    scored = evaluate(model, read_spectra(table)).table
    assert_allclose(scored["prediction"], right)
    assert scored["in_training"].all()


def test_a_lot_that_explains_the_target_is_held_out(compared, leaves, tmp_path, capsys):
    spectra, lots = leaves(48), np.arange(48) % 4
    spectra.values[:] += 0.03 * np.sin(spectra.wavelengths / (10 + 7 * lots[:, None]))
    meta = spectra.meta.assign(
        oil=np.array([0, 9, 3, 6])[lots] + spectra.meta["trait"] / 20, lot=np.array([*"ABCD"])[lots]
    )
    write_spectra(replace(spectra, meta=meta), tmp_path / "table.csv")
    _, model = compared("command", tmp_path / "table.csv", "oil")
    assert model.validation["error, new lot"] > 5 * model.validation["error"]
    assert "For a new lot" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("spellings", "task", "classes"),
    [
        (["Rust", "Rust", " rust ", "RUST", "sound"], None, {"Rust", "sound"}),
        (["AA", "Aa", "aa", "Aa", "aa"], None, {"AA", "Aa", "aa"}),
        (["Y", "Y ", "N", "N", "N"], None, {"Y", "N"}),
        (["R", "r", "S", "S", "S"], "classification", {"R", "r", "S"}),
        (["No", "no", "Yes", "Yes", "Yes"], None, None),
    ],
)
def test_letter_case_makes_no_class_unseen(leaves, spellings, task, classes):
    spectra = leaves(20)
    spectra = replace(spectra, meta=spectra.meta.assign(state=spellings * 4))
    if classes is None:
        with pytest.raises(InputError, match=r"No, no.*--task classification"):
            dataset_of(spectra, "state")
        return
    data = dataset_of(spectra, "state", task=task)
    assert set(data.views["spectra"].meta["state"]) == classes
    is_said = any("alike" in note or "letter case" in note for note in data.notes[:-1])
    assert is_said == ("Y" not in classes)


@pytest.mark.parametrize(
    ("values", "task", "found"),
    [
        ([0, 1, 1, np.nan], None, "classification"),
        ([0, 1, 1, 0], "regression", "regression"),
        ([0, 1, 2, 0], None, "regression"),
    ],
)
def test_zeros_and_ones_are_classes(leaves, values, task, found):
    spectra = leaves(20)
    data = dataset_of(replace(spectra, meta=spectra.meta.assign(y=values * 5)), "y", task=task)
    assert data.targets["y"].task == found


def test_no_command_loses_a_file(regression, leaves, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_comparison(regression, "out")
    spectra = leaves(12, seed=1)
    for day in (1, 2):
        write_spectra(spectra.take(np.arange(6 * day - 6, 6 * day)), f"f/day{day}.csv")
    assert [main(["predict", "out", "f", "--out", "p.csv"]) for _ in range(2)] == [0, 0]
    pd.read_csv("p.csv").assign(remark="mine").to_csv("p.csv", index=False)
    Path("photo.png").write_bytes(b"mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for command in (
        "predict out f --out f/day1.csv --force",
        "evaluate out f --out f/../f/day2.csv --force",
        "convert f --out f/day1.csv --force",
        "predict out f --out p.csv",
        "compare f --target kind --out out",
        "inspect f --plot photo.png",
    ):
        assert main(command.split()) == 1
    assert before == {path: path.read_bytes() for path in before}
    for command in ("convert f --out f/all.csv", "predict out f --out f/p.csv") * 2:
        assert main(command.split()) == 0
    assert len(read_spectra("f")) == 12


def test_potatoes_of_which_a_tenth_are_infected(public_sets):
    spectra = load_dataset(BLUEPRINT / "data/sets/potato-virus").views["spectra"]
    X, y = spectra.values[:, ::2], spectra.meta["infection"].to_numpy(str)
    order = np.random.default_rng(0).permutation(len(y))
    train = np.r_[order[y[order] == "infected"][:30], order[y[order] == "healthy"][:270]]
    test = np.setdiff1d(order, train)
    model = SpectralClassifier().fit(X[train], y[train])
    assert recall_score(y[test], model.predict(X[test]), average=None).min() >= 0.75
