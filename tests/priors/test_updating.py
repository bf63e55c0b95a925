from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.errors import InputError
from phytospec.modeling import compare, dataset_of, load_model, save_model
from phytospec.pipeline.workflow import named_files
from phytospec.priors import leaves as leaf_file
from phytospec.priors import process, update

TRAIT = "chlorophyll"


def on_another_instrument(spectra):
    tilt = np.linspace(0.8, 1.1, len(spectra.wavelengths))
    return replace(spectra, values=spectra.values * tilt + 0.02)


def errors(comparison):
    return comparison.leaderboard.set_index("method")["error"]


@pytest.fixture(scope="module")
def earlier(leaves):
    return compare(leaves(60), TRAIT, papers=(), folds=2).model


def test_five_values_carry_a_model_to_another_instrument(leaves, earlier):
    new = on_another_instrument(leaves(65, seed=2))
    new.meta[TRAIT] = 1.2 * new.meta[TRAIT] + 5  # and another lab
    found = compare(new.take(np.arange(5)), TRAIT, prior=earlier)
    assert {"prior", "stack", "earlier model"} <= set(errors(found).index)
    X, y = new.values[5:], new.meta[TRAIT].to_numpy()[5:]
    ours, unchanged = (np.mean((m.predict(X) - y) ** 2) for m in (found.model, earlier))
    assert ours < 0.5 * unchanged


@pytest.mark.parametrize(("known_by", "start"), [("id", None), ("value", None), ("id", TRAIT)])
def test_rescanned_samples_do_not_leak_through_the_earlier_model(leaves, known_by, start):
    old = leaves(24)
    # Only a model that has seen a sample can know this target, and this one can read it back.
    rng = np.random.default_rng(0)
    old.meta[TRAIT] = rng.uniform(10, 50, 24)
    old.values[:] += rng.normal(0, 0.02, old.values.shape)
    model = compare(old, TRAIT, papers=(), folds=2, prior=start).model
    again = replace(old, values=1.02 * old.values, meta=old.meta.copy())
    if known_by == "id":
        again.meta[TRAIT] += rng.normal(0, 0.3, 24)
    else:
        again.meta["id"] = [f"again {row}" for row in range(24)]
    assert np.corrcoef(model.predict(again.values), again.meta[TRAIT])[0, 1] > 0.8
    found = compare(again, TRAIT, prior=model, folds=3)
    assert any("trained on the samples of 24 rows" in note for note in found.notes)
    assert errors(found)[["prior", "earlier model"]].min() > 0.8 * errors(found)["no skill"]


def test_ids_that_repeat_in_a_new_season_are_no_rescans(leaves, earlier):
    new = leaves(12, seed=3)
    new.meta["id"] = earlier.ids[:12]
    notes = compare(new, TRAIT, prior=earlier, folds=2).notes
    assert not any("trained on the samples" in note for note in notes)


def test_a_saved_model_needs_nothing_of_the_release_that_made_it(leaves, tmp_path, monkeypatch):
    first = compare(leaves(12), TRAIT, group="id", prior=TRAIT, folds=2).model
    second = compare(leaves(10, seed=4), TRAIT, group="id", prior=first, folds=2).model
    assert second.predictor.trait == TRAIT
    X = leaves(20, seed=5).values
    expected = [model.outputs(X) for model in (first, second)]
    monkeypatch.setattr(leaf_file, "shipped", None)
    monkeypatch.setattr(process, "kernel", None)
    for model, outputs in zip((first, second), expected, strict=True):
        save_model(model, tmp_path / "model")
        assert_array_equal(load_model(tmp_path / "model").outputs(X), outputs)


def test_a_model_of_format_1_is_a_prior(request):
    from phytospec import read_spectra

    saved = request.config.rootpath / "tests/modeling/saved"
    model, spectra = load_model(saved / "format-1-stack"), read_spectra(saved / "spectra.csv")
    mixed = np.random.default_rng(0).dirichlet(np.ones(len(spectra)), 12) @ spectra.values
    spectra = replace(spectra, values=mixed, meta=pd.DataFrame({"id": list("abcdefghijkl")}))
    spectra.meta["new"] = 5 + model.predict(spectra)[0]["prediction"]
    found = compare(dataset_of(spectra, "new", independent=True), prior=model, folds=3)
    assert errors(found)["prior"] < errors(found)["earlier model"]


def test_a_prior_is_refused_for_classes(leaves):
    data = leaves(20)
    data.meta["kind"] = ["pale", "dark"] * 10
    with pytest.raises(InputError, match="numeric target"):
        compare(data, "kind", prior=TRAIT)


@pytest.mark.parametrize("seed", range(3))
def test_conditioning_agrees_with_the_textbook(seed):
    from scipy.stats import multivariate_normal

    rng = np.random.default_rng(seed)
    y, line = rng.normal(size=9), rng.normal(size=(9, 2))
    vectors, variances = np.linalg.qr(rng.normal(size=(9, 9)))[0], rng.uniform(0.1, 2, (1, 9))
    covariance = line @ line.T + (vectors * variances) @ vectors.T
    evidence, shifts, duals = update._condition(y, line, vectors, variances)[:3]
    assert_allclose(
        evidence - 4.5 * np.log(2 * np.pi), multivariate_normal(cov=covariance).logpdf(y)
    )
    assert_allclose(duals[0], np.linalg.solve(covariance, y))
    assert_allclose(shifts[0], line.T @ duals[0])


def test_params_name_a_prior_by_target_and_dvc_watches_its_file(leaves, earlier, tmp_path):
    save_model(earlier, tmp_path / "old" / "model")
    section = {"prior": {TRAIT: str(tmp_path / "old")}}
    found = compare(leaves(8, seed=6), TRAIT, group="id", folds=2, params={"compare": section})
    assert found.model.method == "prior"
    assert list(named_files(section, tmp_path).values()) == [tmp_path / "old" / "model"]
