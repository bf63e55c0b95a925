"""Any method can be saved, and a saved model carries how its data were read."""

import json
import sys
import zipfile
from copy import deepcopy
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import phytospec
from phytospec.blueprint import BLUEPRINT
from phytospec.cli import main
from phytospec.errors import InputError
from phytospec.io import write_spectra
from phytospec.modeling import CompareRegressor, compare, evaluate, load_model, save_model
from phytospec.prediction.stored_steps import dump_steps, load_steps
from phytospec.schema import read_yaml

QUICK = {"papers": (), "folds": 2}


@pytest.fixture(scope="module")
def small_params():
    params = read_yaml(BLUEPRINT / "params.yaml")
    for key, value in read_yaml(BLUEPRINT / "presets.yaml")["quick"].items():
        *sections, last = key.split(".")
        section = params
        for part in sections:
            section = section[part]
        section[last] = value
    return params


@pytest.mark.parametrize(
    ("target", "method"),
    [
        ("trait", "pothos: BiPLS-SPA"),
        ("trait", "pothos: SIMPLISMA"),
        ("trait", "imisomap: ImISOMAP"),
        ("trait", "eggplant: CAE"),
        ("trait", "index: NDVI"),
        ("kind", "ramie: Chosen sub-band"),
        ("kind", "pueraria: RF PCA 30%"),
        ("kind", "pueraria: MLP all bands"),
    ],
)
def test_a_papers_method_is_saved_and_predicts_as_it_was_fitted(
    leaves, small_params, tmp_path, target, method
):
    paper = method.partition(":")[0]
    papers, autoencoder = [paper] * (paper != "index"), paper == "eggplant"
    found = compare(
        leaves(40), target, save=method, papers=papers, params=small_params, autoencoder=autoencoder
    )
    save_model(found.model, tmp_path / "model")
    loaded, new = load_model(tmp_path), leaves(20, seed=1)
    pd.testing.assert_frame_equal(loaded.predict(new)[0], found.model.predict(new)[0])
    assert loaded.validation["error"] == found.findings[0].row(method)["error"]
    if target == "trait":
        assert_allclose(
            loaded.predict(new.values), found.findings[0].fitted(method).predict(new.values)
        )
    assert list(evaluate(loaded, leaves(40)).by_rows) == ["training rows"]


def test_the_same_steps_give_the_same_bytes(leaves, tmp_path):
    for name in "ab":
        found = compare(leaves(30), "trait", pipelines={"m": ["SNV", "PLSCV"]}, save="m", **QUICK)
        save_model(found.model, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_users_own_code_runs_only_if_trusted(leaves, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "own_steps.py").write_text(
        "from pathlib import Path\nfrom phytospec.preprocessing import SNV\n"
        "Path('imported').touch()\nclass Mine(SNV): pass\n"
    )
    (tmp_path / "params.yaml").write_text(
        "compare:\n  pipelines:\n    mine: [own_steps.Mine, PLSCV]\n"
    )
    write_spectra(leaves(30), "a.csv")
    command = "compare a.csv --target trait --papers --params params.yaml --save mine --out o"
    assert main(command.split()) == 0
    monkeypatch.delitem(sys.modules, "own_steps")
    (tmp_path / "imported").unlink()
    assert main(["predict", "o", "a.csv", "--out", "p.csv"]) == 1
    assert "own_steps.Mine" in capsys.readouterr().err
    assert not (tmp_path / "imported").exists()
    assert main(["predict", "o", "a.csv", "--out", "p.csv", "--trust"]) == 0


def test_a_tree_that_points_outside_itself_is_refused(leaves, tmp_path):
    pipelines = {"tree": ["sklearn.tree.DecisionTreeRegressor"]}
    model = compare(leaves(30), "trait", pipelines=pipelines, save="tree", **QUICK).model
    model.pipeline[-1].tree_.children_left[0] = 10**6
    save_model(model, tmp_path / "model")
    with pytest.raises(InputError, match="points outside"):
        load_model(tmp_path)


def test_so_is_one_that_only_a_mapping_holds(leaves, tmp_path):
    members = {"estimators": {"tree": "sklearn.tree.DecisionTreeRegressor"}}
    pipelines = {"vote": [{"sklearn.ensemble.VotingRegressor": members}]}
    model = compare(leaves(30), "trait", pipelines=pipelines, save="vote", **QUICK).model
    by_name = model.pipeline[-1].named_estimators_
    by_name["tree"] = deepcopy(by_name["tree"])
    by_name["tree"].tree_.children_left[0] = 10**6
    save_model(model, tmp_path / "model")
    with pytest.raises(InputError, match="points outside"):
        load_model(tmp_path)


def test_steps_that_this_scikit_learn_cannot_build_are_refused_as_such(leaves):
    pipelines = {"tree": ["sklearn.tree.DecisionTreeRegressor"]}
    model = compare(leaves(30), "trait", pipelines=pipelines, save="tree", **QUICK).model
    with zipfile.ZipFile(BytesIO(dump_steps(model.pipeline))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def as_before_1_10(node):
        if node.get("__loader__") == "TreeNode":
            node["__reduce__"]["args"]["content"].pop()
        return node

    parts["schema.json"] = json.dumps(json.loads(parts["schema.json"], object_hook=as_before_1_10))
    with zipfile.ZipFile(older := BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    with pytest.raises(InputError, match="another version"):
        load_steps(older.getvalue(), trust=False)


def test_preprocessing_goes_into_the_saved_stack(leaves, tmp_path):
    save_model(
        compare(leaves(40), "trait", preprocessing=["SNV"], **QUICK).model, tmp_path / "model"
    )
    model, X = load_model(tmp_path), leaves(5, seed=1).values
    assert_allclose(model.predict(1.2 * X + 0.01), model.predict(X))


def test_several_targets_give_one_model_and_the_figures_of_separate_runs(
    leaves, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_spectra(leaves(40), "a.csv")
    for targets, out in (("trait --target kind", "both"), ("trait", "one")):
        assert main(f"compare a.csv --target {targets} --papers --folds 2 --out {out}".split()) == 0
        assert main(f"predict {out} a.csv --out {out}.csv".split()) == 0
    both, one = (pd.read_csv(f"{out}/leaderboard.csv") for out in ("both", "one"))
    assert_allclose(both.loc[both["target"] == "trait", "error"], one["error"])
    table = pd.read_csv("both.csv")
    assert_allclose(
        table[["trait", "trait_lower"]], pd.read_csv("one.csv")[["prediction", "lower"]]
    )
    assert (table["kind"] == table["input_kind"]).mean() > 0.9
    assert list(phytospec.load_model("both").predict(leaves(3).values)) == ["trait", "kind"]
    assert main(["evaluate", "both", "a.csv", "--out", "scored.csv"]) == 0

    before = (tmp_path / "one/model").read_bytes()
    again = "compare a.csv --papers --folds 2 --out one --target"
    assert main([*again.split(), "kind"]) == 1
    assert (tmp_path / "one/model").read_bytes() == before
    assert main([*again.split(), "trait"]) == 0


def test_arrays_and_data_frames_are_predicted_like_spectra(regression, leaves):
    model, new = regression.model, leaves(6, seed=1)
    expected = model.predict(new)[0]["prediction"]
    frame = pd.DataFrame(new.values, columns=[f"R{nm:g}" for nm in new.wavelengths])
    for data in (
        new.values,
        new.values.tolist(),
        100 * new.values,
        frame.iloc[:, ::-1].assign(plot=1),
    ):
        assert_allclose(model.predict(data), expected)
    assert model.predict_table(frame.assign(plot=7))[0]["plot"].eq(7).all()
    with pytest.raises(InputError, match="40 bands"):
        model.predict(new.values[:, 1:])


@pytest.mark.parametrize("method", ["stack", "baseline", "ten-band"])
def test_evaluate_scores_training_rows_apart(leaves, method):
    spectra = leaves(60)
    model = compare(spectra.take(np.arange(40)), "trait", save=method, **QUICK).model
    scored = evaluate(model, replace(spectra, values=spectra.values.round(5)))
    assert list(scored.table["in_training"]) == [True] * 40 + [False] * 20
    assert scored.figures["n_samples"] == 20


def test_evaluate_knows_the_rows_of_the_model_that_was_updated(leaves):
    spectra = leaves(50)
    first = compare(spectra.take(np.arange(30)), "trait", **QUICK).model
    model = compare(spectra.take(np.arange(30, 40)), "trait", prior=first, **QUICK).model
    assert list(evaluate(model, spectra).table["in_training"]) == [True] * 40 + [False] * 10


def test_a_model_fitted_on_percent_predicts_files(leaves, tmp_path):
    train, new = leaves(50), leaves(30, seed=1)
    found = CompareRegressor(wavelengths=train.wavelengths, papers=(), n_folds=2)
    found.fit(100 * train.values, train.meta["trait"])
    write_spectra(replace(new, values=100 * new.values), tmp_path / "percent.csv")
    table, _ = found.model_.predict(phytospec.read_spectra(tmp_path / "percent.csv"))
    assert_allclose(table["prediction"], found.predict(100 * new.values), rtol=1e-6)


@pytest.mark.parametrize("made", ["command", "data set", "arrays"])
def test_splice_correction_is_kept_however_the_model_was_made(leaves, tmp_path, monkeypatch, made):
    monkeypatch.chdir(tmp_path)
    spectra = leaves(80, grid=np.arange(500.0, 900, 4))
    spectra.values[:, spectra.wavelengths <= 700] *= np.random.default_rng(0).uniform(
        0.8, 1.2, (80, 1)
    )
    write_spectra(spectra.take(np.arange(50)), "train.csv")
    write_spectra(spectra.take(np.arange(50, 80)), "new.csv")
    if made == "command":
        command = "compare train.csv --target trait --splices 700 --papers --folds 2 --out ."
        assert main(command.split()) == 0
    elif made == "data set":
        (tmp_path / "set.yaml").write_text(
            "files: {path: train.csv, splices: [700]}\ntarget: trait\n"
        )
        save_model(compare("set.yaml", **QUICK).model, "model")
    else:
        read = phytospec.read_spectra("train.csv", splices=[700])
        found = CompareRegressor(wavelengths=read.wavelengths, papers=(), n_folds=2)
        save_model(found.fit(read.values, read.meta["trait"]).model_, "model")
    model = load_model("model")
    right = model.predict(phytospec.read_spectra("new.csv", splices=[700]))[0]["prediction"]
    assert main(["predict", "model", "new.csv", "--out", "p.csv"]) == 0
    assert_allclose(pd.read_csv("p.csv")["prediction"], right, rtol=1e-6)
    assert_allclose(model.predict(phytospec.read_spectra("new.csv"))[0]["prediction"], right)


def test_a_saved_step_that_writes_into_its_input_harms_nothing(leaves):
    steps = [{"sklearn.preprocessing.StandardScaler": {"copy": False}}, "PLSCV"]
    model = compare(leaves(40), "trait", pipelines={"m": steps}, save="m", **QUICK).model
    new = leaves(20, seed=1)
    table, _ = model.predict_table(new)
    assert_allclose(new.values, leaves(20, seed=1).values)
    assert table["outside_domain"].mean() < 0.5


def test_results_line_up_with_a_data_frames_index_and_a_row_of_it(leaves):
    spectra = leaves(40)
    models = compare(spectra, ["trait", "kind"], save="baseline", **QUICK).model
    frame = pd.DataFrame(spectra.values, columns=spectra.wavelengths)
    expected = models.predict(frame)
    some = frame.iloc[[7, 3, 3, 20]]
    pd.testing.assert_frame_equal(models.predict(some), expected.loc[some.index])
    assert models.models[0].predict(frame.iloc[7, ::-1]) == pytest.approx(expected["trait"][7])


def test_pairwise_margins_do_not_spoil_the_auc(leaves):
    spectra = leaves(60)
    thirds = pd.qcut(spectra.meta["trait"], 3, labels=list("abc")).astype(str)
    shapes = {s: [{"sklearn.svm.SVC": {"decision_function_shape": s}}] for s in ("ovo", "ovr")}
    found = compare(
        replace(spectra, meta=spectra.meta.assign(third=thirds)), "third", pipelines=shapes, **QUICK
    )
    assert found.findings[0].row("ovo")["auc"] == found.findings[0].row("ovr")["auc"]


def test_saving_a_regressor_for_classes_names_the_cause(leaves):
    with pytest.raises(InputError, match=r"pipelines\.m: its model does not suit"):
        compare(leaves(40), "kind", pipelines={"m": ["PLSCV"]}, save="m", **QUICK)


def test_a_file_and_its_data_frame_give_one_comparison(leaves, tmp_path):
    write_spectra(leaves(30), path := tmp_path / "a.csv")
    frame = pd.read_csv(path, index_col="id")
    plain, *others = (
        compare(data, "trait", **QUICK) for data in (phytospec.read_spectra(path), path, frame)
    )
    for found in others:
        pd.testing.assert_frame_equal(found.leaderboard, plain.leaderboard)
        assert found.model.ids == tuple(frame.index)
    scored = evaluate(plain.model, frame)
    assert scored.figures == pytest.approx(evaluate(plain.model, leaves(30)).figures, abs=1e-5)
    assert list(scored.table["id"]) == list(frame.index)
    assert len(repr(plain)) < 200
    with pytest.raises(InputError, match="CompareRegressor takes arrays"):
        compare(leaves(30).values, frame["trait"].to_numpy())


def test_a_data_frame_with_two_sets_of_bands_is_refused(leaves):
    spectra = leaves(30)
    model = compare(spectra, "trait", save="baseline", **QUICK).model
    frame = pd.DataFrame(spectra.values, columns=[f"R{nm:g}_mean" for nm in spectra.wavelengths])
    assert_allclose(model.predict(frame.iloc[:, ::-1]), model.predict(spectra.values))
    with pytest.raises(InputError, match="two sets of bands"):
        model.predict(frame.join(frame.rename(columns=lambda name: f"A{name[1:]}")))
