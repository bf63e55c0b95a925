from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_rel

from phytospec.errors import InputError
from phytospec.modeling import compare, dataset_of, write_comparison
from phytospec.selection import CARS
from phytospec.studies.catalogue import packaged_params
from phytospec.studies.compare import comparison
from phytospec.studies.compare.folder import FILES
from phytospec.studies.compare.tables import coefficients, out_of_fold
from phytospec.studies.compare.wording import summary

QUICK = {"papers": (), "folds": 3}


def with_columns(spectra, **columns):
    return replace(spectra, meta=spectra.meta.assign(**columns))


def test_leaderboard_follows_from_the_predictions(regression):
    (found,) = regression.findings
    table, row = out_of_fold(found, regression.model), found.row("stack")
    ours, theirs = ((table[name] - table["measured"]) ** 2 for name in ("stack", "baseline"))
    assert row["rmse"] == pytest.approx(np.sqrt(ours.mean()))
    assert row["difference"] == pytest.approx(np.sqrt(ours.mean()) - np.sqrt(theirs.mean()))
    bounds = np.array(ttest_rel(ours, theirs).confidence_interval())
    scale = np.sqrt(ours.mean()) + np.sqrt(theirs.mean())
    assert_allclose([row["difference_low"], row["difference_high"]], bounds / scale)
    assert (row["versus_baseline"], found.has_skill) == ("better", True)
    assert regression.model.validation["rmse"] == row["rmse"]
    assert found.row("index: NDVI")["bands"] == "670, 800"


def test_coefficients_give_the_baseline(regression):
    (found,) = regression.findings
    table, X = coefficients(found, regression.model), found.case.X
    by_hand = X @ table["coefficient"] + table["intercept"][0]
    assert_allclose(by_hand, found.fitted("baseline").predict(X))


def test_held_out_targets_reach_no_method(leaves):
    spectra = leaves(40)
    (before,) = compare(spectra, "trait", **QUICK).findings
    held = (before.held_out["stack"]["fold"] == 1).to_numpy()
    trait = spectra.meta["trait"] + np.random.default_rng(0).normal(0, 0.5, 40) * held
    (after,) = compare(with_columns(spectra, trait=trait), "trait", **QUICK).findings
    for name in before.held_out:
        old, new = (found.held_out[name]["predicted"] for found in (before, after))
        assert_allclose(new[held], old[held])
        assert not np.allclose(new[~held], old[~held])


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_replicated_noise_shows_no_skill_unless_replicates_are_split(leaves, task):
    random = np.random.default_rng(0)
    objects = np.repeat(np.arange(30), 3)
    spectra = leaves(30).take(objects)
    values = spectra.values + random.normal(0, 1e-5, spectra.values.shape)
    noise = random.normal(size=30)[objects]
    spectra = with_columns(
        replace(spectra, values=values),
        id=[f"scan{n}" for n in range(90)],
        noise=noise if task == "regression" else np.where(noise > 0, "a", "b"),
    )
    data = dataset_of(spectra, "noise")
    assert not compare(data, **QUICK).findings[0].has_skill
    split = dataset_of(spectra, "noise", group="id", independent=True)
    assert compare(split, **QUICK).findings[0].has_skill


@pytest.mark.parametrize("lab_values", [(21.4, 33.9), (21, 34, 27)])
def test_recognising_a_few_plots_is_no_skill(leaves, lab_values):
    spectra, plots = leaves(36), np.random.default_rng(0).permutation(36) % len(lab_values)
    marks = np.random.default_rng(1).normal(0, 0.02, (3, spectra.values.shape[1]))
    meta = spectra.meta[["id"]].assign(plot=plots, n=np.take(lab_values, plots))
    data = dataset_of(replace(spectra, values=spectra.values + marks[plots], meta=meta), "n")
    (found,) = compare(data, **QUICK).findings
    assert found.row("no skill")["versus_saved"] == "worse"
    assert not found.has_skill
    assert "need only recognise the plot" in summary(found)[1]


def test_a_wrong_lab_value_is_suspect(leaves):
    spectra = leaves(60)
    spectra.meta.loc[7, "trait"] += 40
    found = compare(spectra, "trait", **QUICK)
    table = out_of_fold(found.findings[0], found.model)
    assert table.loc[table["suspect"].str.contains("far"), "id"].tolist() == ["s7"]


def test_a_refusal_is_named_but_a_fault_is_raised(leaves, monkeypatch):
    def run(failure):
        def fit(self, X, y, groups=None):
            raise failure

        monkeypatch.setattr(CARS, "fit", fit)
        return compare(leaves(30), "trait", papers=["eggplant"], folds=2)

    found = run(InputError("there are too many rows"))
    assert "Left out, as there are too many rows: eggplant: CARS." in found.notes
    assert "eggplant: Random Frog" in set(found.leaderboard["method"])
    with pytest.raises(ValueError, match="a slip"):
        run(ValueError("a slip"))


def test_on_large_data_the_papers_methods_train_on_a_sample(leaves, monkeypatch):
    monkeypatch.setattr(comparison, "PAPER_ROWS", 15)
    params = {"eggplant": packaged_params()["eggplant"]}
    found = compare(leaves(40), "trait", folds=2, params=params, save="eggplant: All bands")
    sizes = {
        m.name: len(t.fold.train) for t in found.findings[0].plan.trials[:4] for m in t.methods
    }
    assert (sizes["eggplant: CARS"], sizes["eggplant: All bands"], sizes["stack"]) == (15, 20, 20)
    assert any("train on 15 rows" in note for note in found.notes)


def test_missing_targets_and_ambiguous_ones_are_noted(leaves):
    ages = np.tile([1, 2, 3.0], 10)
    ages[4] = np.nan
    found = compare(dataset_of(with_columns(leaves(30), age=ages), "age"), **QUICK)
    notes = " ".join(found.notes)
    assert (len(found.findings[0].case.y), found.model.task) == (29, "regression")
    assert "s4" in notes
    assert "--task classification" in notes


@pytest.mark.parametrize(
    ("n", "columns", "group", "message"),
    [
        (9, {}, None, "at least 10"),
        (20, {"trait": 1.0}, None, "only one value"),
        (20, {"site": ["a", "b"] * 10}, "site", "2 groups"),
        (20, {"trait": list("abcdefghijklmnopqrst")}, None, "20 classes"),
        (20, {"trait": list("abcde") * 4, "site": list("abcde") * 4}, "site", "two groups or more"),
    ],
)
def test_data_that_cannot_serve_are_refused(leaves, n, columns, group, message):
    with pytest.raises(InputError, match=message):
        compare(dataset_of(with_columns(leaves(n), **columns), "trait", group))


def test_results_are_repeatable_and_names_stay_text(leaves, tmp_path):
    spectra = leaves(30)
    spectra = with_columns(spectra, kind=np.where(spectra.meta["trait"] > 27, "<b>叶$", "=1+1"))
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "mine.txt").write_text("kept")
    for name in "ab":
        write_comparison(compare(dataset_of(spectra, "kind"), **QUICK), tmp_path / name)
    for file in FILES:
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()
    assert (tmp_path / "a" / "mine.txt").read_text() == "kept"
    page = (tmp_path / "a" / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;叶" in page
    assert "<b>" not in page
    assert "'=1+1" in set(pd.read_csv(tmp_path / "a" / "out_of_fold.csv")["measured"])


def test_a_strangers_file_is_not_replaced(regression, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        write_comparison(regression, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
