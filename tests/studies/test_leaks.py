"""The leak-free protocol does not leak, and the same tests catch the published one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from phytospec.studies.core.results import run_study

from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.evaluation.scores import losses, no_skill_error
from phytospec.studies.catalogue import STUDIES

ONE_DEPTH = {"eggplant.autoencoder.depths": [2], "eggplant.autoencoder.epochs": 2}


def with_other_rows(case, other, rows):
    """Replace the spectra, pixels and targets of some rows."""
    X, y, pixels = case.X.copy(), case.y.copy(), case.pixels.copy()
    X[rows] = 1.3 * other.X[rows]
    y[rows] = np.where(y[rows] == "a", "b", "a") if case.task == "classification" else other.y[rows]
    theirs = np.isin(case.pixel_rows, rows)
    pixels[theirs] = 1.3 * other.pixels[theirs]
    return replace(case, X=X, y=y, pixels=pixels)


def same_fit(one, other, rows):
    return (
        np.array_equal(one.predicted[rows], other.predicted[rows])
        and np.array_equal(one.bands, other.bands)
        and {name: choice.value for name, choice in one.choices.items()}
        == {name: choice.value for name, choice in other.choices.items()}
    )


@pytest.mark.parametrize("protocol", [LEAK_FREE, PUBLISHED])
@pytest.mark.parametrize("name", STUDIES)
def test_test_rows_reach_a_fit_only_under_the_published_protocol(
    name, protocol, small_study, make_case
):
    study = small_study(
        name, **{"pueraria.methods.sweep": [2, 10], "pueraria.validation.test_share": 0.3}
    )
    case = make_case(study.task)
    fold = next(fold for fold in study.folds(case) if fold.protocol == protocol)
    other = with_other_rows(case, make_case(study.task, seed=1), fold.test)
    kept = fold.train
    if fold.reports_cross_validation:
        # The fit under test leaves out row 0. Row 0 keeps its spectrum, to show what that fit says.
        other, kept = replace(case, y=np.r_[case.y[0] + 50, case.y[1:]]), [0]
    before, after = study.fit_all(case, fold), study.fit_all(other, fold)

    changed = [method for method in before if not same_fit(before[method], after[method], kept)]
    if protocol == LEAK_FREE:
        assert changed == []
        errors = [
            [(fit.inner_error, fit.judged_error) for fit in fits.values()]
            for fits in (before, after)
        ]
        np.testing.assert_array_equal(*errors)
    else:
        assert changed


def skill_in_noise(study, make_case, seeds):
    """By protocol and method, one less the loss over that of no skill, for each seed."""
    skills = []
    for seed in seeds:
        case = make_case(study.task, seed, n_groups=24, rows=3)
        by_group = case.y.reshape(24, 3)
        case = replace(case, y=np.random.default_rng(seed).permutation(by_group).ravel())
        rows = run_study(study, [case]).table("predictions")
        loss = pd.Series(losses(rows["measured"], rows["predicted"], case.task))
        no_skill = no_skill_error(case.y, case.task) ** (2 if case.task == "regression" else 1)
        skills.append(1 - loss.groupby([rows["protocol"], rows["method"]]).mean() / no_skill)
    return pd.concat(skills, axis=1)


@pytest.mark.parametrize("name", STUDIES)
def test_shuffled_targets_show_skill_only_under_a_published_protocol(
    name, small_study, make_case, monkeypatch
):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "1")
    study = small_study(name, **ONE_DEPTH, **{"pueraria.validation.repeats": 2})
    skill = skill_in_noise(study, make_case, seeds=range(6)).mean(axis=1)
    # With 24 groups and six seeds, chance moves a classifier's mean skill by about 0.08.
    chance = 0.2 if study.task == "classification" else 0.05
    assert skill[LEAK_FREE].max() < chance
    if name in ("pothos", "pueraria"):
        assert skill[PUBLISHED, study.proposed] > 2 * chance
