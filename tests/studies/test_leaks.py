"""The leak-free protocol does not leak, and the same tests catch the published one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from phytospec.evaluation.evaluator import evaluate_trials
from phytospec.evaluation.fitting import Fitter
from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.evaluation.scores import losses, no_skill_error
from phytospec.studies.catalogue import paper_names

ONE_DEPTH = {"eggplant.autoencoder.depths": [2], "eggplant.autoencoder.epochs": 2}


def with_other_rows(case, other, rows):
    """Replace the spectra, pixels and targets of some rows."""
    X, y, pixels = case.X.copy(), case.y.copy(), case.pixels.copy()
    X[rows] = 1.3 * other.X[rows]
    y[rows] = 1 - y[rows] if case.task == "classification" else other.y[rows]
    theirs = np.isin(case.pixel_rows, rows)
    pixels[theirs] = 1.3 * other.pixels[theirs]
    return replace(case, X=X, y=y, pixels=pixels)


def what_is_fitted(study, case, fold, rows):
    """By method: predictions for some rows, bands, choices, and the errors behind the choices."""
    fitter, found = Fitter(case, fold), {}
    for method in study.all_methods():
        fit = fitter.fit(method)
        predicted = (
            fitter.tested(fit)[rows]
            if fold.reports_cross_validation
            else fit.apply("predict", rows)
        )
        choices = {name: choice.value for name, choice in fit.details.choices.items()}
        bands = None if fit.bands is None else fit.bands.tolist()
        errors = [
            fit.details.inner_error,
            *(choice.margin for choice in fit.details.choices.values()),
        ]
        errors += [fitter.choice_error(fitter.fit(one)) for one in method.among.values()]
        found[method.name] = (predicted.tolist(), bands, choices), errors
    return found


# Users' steps must be held to the same rows as the papers' own.
PIPELINES = {
    "regression": {"mine": ["MSC", "VIP", "sklearn.linear_model.RidgeCV"]},
    "classification": {"mine": ["sklearn.preprocessing.StandardScaler", "sklearn.svm.SVC"]},
}


@pytest.mark.parametrize("protocol", [LEAK_FREE, PUBLISHED])
@pytest.mark.parametrize("name", paper_names())
def test_test_rows_reach_a_fit_only_under_the_published_protocol(
    name, protocol, small_study, make_case
):
    study = small_study(
        name, **{"pueraria.methods.sweep": [2, 10], "pueraria.validation.test_share": 0.3}
    )
    study = study.model_copy(update={"pipelines": PIPELINES[study.task]})
    case = make_case(study.task)
    fold = next(fold for fold in study.folds(case) if fold.protocol == protocol)
    other = with_other_rows(case, make_case(study.task, seed=1), fold.test)
    kept = fold.train
    if fold.reports_cross_validation:
        # The fit under test leaves out row 0. Row 0 keeps its spectrum, to show what that fit says.
        other, kept = replace(case, y=np.r_[case.y[0] + 50, case.y[1:]]), [0]
    before, after = (what_is_fitted(study, data, fold, kept) for data in (case, other))

    changed = [method for method in before if before[method][0] != after[method][0]]
    if protocol == LEAK_FREE:
        assert changed == []
        for method in before:
            np.testing.assert_array_equal(before[method][1], after[method][1])
    else:
        assert set(changed) - {"mine"}


def skill_in_noise(study, make_case, seeds):
    """By protocol and method, one less the loss over that of no skill, for each seed."""
    skills = []
    for seed in seeds:
        case = make_case(study.task, seed, n_groups=24, rows=3)
        by_group = case.y.reshape(24, 3)
        case = replace(case, y=np.random.default_rng(seed).permutation(by_group).ravel())
        rows = evaluate_trials(study.trials([case])).table("predictions")
        loss = pd.Series(losses(rows["measured"], rows["predicted"], case.task))
        no_skill = no_skill_error(case.y, case.task) ** (2 if case.task == "regression" else 1)
        skills.append(1 - loss.groupby([rows["protocol"], rows["method"]]).mean() / no_skill)
    return pd.concat(skills, axis=1)


@pytest.mark.parametrize("name", paper_names())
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
