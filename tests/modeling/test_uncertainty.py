import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phytospec.case import Case
from phytospec.datasets.public.spectra_db import Recipe, load
from phytospec.datasets.sampling import Sampling
from phytospec.prediction.uncertainty import Domain, ErrorBand
from phytospec.training.stack import fit_stack

GRID = np.arange(500.0, 900.0, 2)
PEAKS = np.exp(-(((GRID - np.array([[670], [560], [820]])) / 45) ** 2))


def simulate(n, seed=0):
    random = np.random.default_rng(seed)
    return 0.6 - random.uniform(0.1, 0.4, (n, 3)) @ PEAKS + random.normal(0, 0.001, (n, len(GRID)))


def domain_of(X):
    return Domain.calibrate(X, np.zeros(len(X)), np.array_split(np.arange(len(X)), 5))


def flagged(domain, X):
    return np.mean(domain.distance(X, np.zeros(len(X))) > 1)


def test_intervals_cover_inside_widen_outside_and_end():
    random = np.random.default_rng(0)
    predicted = random.uniform(10, 50, 4000)
    measured = predicted * random.normal(1, 0.1, 4000)
    band = ErrorBand.calibrate(measured[:1000], predicted[:1000])
    covered = np.abs(measured - predicted) <= band.half_widths(predicted, random.random(4000))
    assert 0.88 < covered[1000:].mean() < 0.93
    widths = band.half_widths(np.full(5, 30.0), np.array([0, 1, 1.5, 50, 1000]))
    assert widths[0] == widths[1] < widths[2] / 2 < widths[3] / 2
    assert np.isnan(widths[4])


def test_a_band_saved_without_widening_keeps_its_width():
    band = ErrorBand(coverage=0.9, intercept=1, slope=0.5, floor=0)
    assert band.half_widths(np.full(3, 2.0), np.array([0, 5, 1e6])).tolist() == [2, 2, 2]


def test_each_limit_gives_its_own_reason():
    X = simulate(100)
    domain, _ = Domain.calibrate(X, np.ones(100), np.array_split(np.arange(100), 5))
    usual = X.mean(axis=0)
    noisy = usual + 0.003 * (-1) ** np.arange(len(GRID))
    rippled = usual + 0.0015 * np.sin(GRID / 8)
    new = np.array([usual, usual - 0.6 * PEAKS[0], noisy, usual, rippled])
    dissent = np.array([1, 1, 1, 9, 1.0])
    reasons = domain.model_copy(update={"detail": None}).reasons(new, dissent)
    assert reasons[0] == reasons[4] == ""
    assert "extreme" in reasons[1]
    assert "shaped" in reasons[2]
    assert "disagree" in reasons[3]
    assert "detail" in domain.reasons(new, dissent)[4]
    assert np.array_equal(domain.reasons(new, dissent) != "", domain.distance(new, dissent) > 1)


@pytest.mark.parametrize("kind", ["noise", "spike", "percent", "drift"])
def test_bad_scans_do_not_stretch_the_domain(kind):
    random = np.random.default_rng(1)
    X = simulate(100)
    for row in range(0, 100, 13):
        X[row] += {
            "noise": random.normal(0, 0.03, len(GRID)),
            "spike": np.arange(len(GRID)) == row,
            "percent": 99 * X[row],
            "drift": np.cumsum(random.normal(0, 0.005, len(GRID))),
        }[kind]
    domain, distances = domain_of(X)
    assert (distances[::13] > 1).all()
    assert flagged(domain, simulate(200, 1)) < 0.05
    assert flagged(domain, simulate(200, 2) + 0.003 * np.sin(GRID / 12)) > 0.9


def test_a_rare_kind_that_was_trained_on_is_inside():
    X, new = simulate(200), simulate(50, 1)
    mark = 0.1 * np.exp(-(((GRID - 740) / 15) ** 2))
    X[::10] += mark
    assert flagged(domain_of(X)[0], new + mark) < 0.1


@given(st.integers(10, 40), st.sampled_from([1, 3, 16, 120]), st.integers(1, 40), st.booleans())
def test_any_table_gets_a_domain_that_survives_saving(n, n_bands, n_distinct, uneven):
    X = np.random.default_rng(n).random((n_distinct, n_bands))[np.arange(n) % n_distinct]
    folds = np.split(np.arange(n), [1, 2, 3] if uneven else [n // 2])
    domain, distances = Domain.calibrate(X, np.zeros(n), folds)
    assert np.isfinite(distances).all()
    again = Domain.model_validate_json(domain.model_dump_json())
    assert np.array_equal(again.distance(X, np.zeros(n)), domain.distance(X, np.zeros(n)))


def test_a_damaged_detail_is_refused():
    content = domain_of(simulate(30))[0].model_dump()
    content["detail"]["scale"].pop()
    with pytest.raises(ValueError, match="scale has shape"):
        Domain.model_validate(content)


def test_another_campaign_is_flagged_and_covered(mirror):
    bands = np.arange(500, 2401, 10)
    crops = pd.read_csv(mirror / "ely-crops/ely_plsr_data.csv")
    data = Case.of(
        crops[[f"Wave_{band}" for band in bands]].to_numpy() / 100, crops["H20_g_m2"].to_numpy()
    )
    trees = pd.read_csv(mirror / "angers/metadata.csvy", comment="#")[::3]
    files = [mirror / f"angers/spectra/{name}.csvy" for name in trees["observation_id"]]
    new = np.array([pd.read_csv(f, comment="#", index_col=0).loc[bands].iloc[:, 0] for f in files])

    held_out = np.zeros((2, len(data.y)))
    for train, test in data.splits(3):
        held_out[:, test] = fit_stack(data.take(train)).predict_with_dissent(data.X[test])
    domain, own = Domain.calibrate(data.X, held_out[1], [test for _, test in data.splits(3)])
    predicted, dissent = fit_stack(data).predict_with_dissent(new)
    distances = domain.distance(new, dissent)
    assert np.mean(own > 1) < 0.08
    assert np.mean(distances > 1) > 0.9
    widths = ErrorBand.calibrate(data.y, held_out[0]).half_widths(predicted, distances)
    errors = np.abs(predicted - 1e4 * trees["leaf_water_thickness"].to_numpy())
    assert np.mean((errors <= widths)[np.isfinite(widths)]) > 0.85


def test_a_few_slightly_noisy_real_scans_do_not_hide_another_campaign(public_sets):
    bands = np.arange(500, 2401, 10)
    own, foreign = (
        spectra.values[:, np.isin(spectra.wavelengths, bands)]
        for campaign in ("angers", "nasa_fft")
        for spectra in load(Recipe(campaign=campaign, rows=100), Sampling()).views.values()
    )
    clean = flagged(domain_of(own)[0], foreign)
    own[::21] += np.random.default_rng(0).normal(0, 0.003, own[::21].shape)
    assert flagged(domain_of(own)[0], foreign) > 0.8 * clean > 0.6
