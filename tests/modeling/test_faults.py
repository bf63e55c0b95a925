from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phytospec.case import Case
from phytospec.training.faults import find_faults
from phytospec.training.stack import fit_stack

GRID = np.arange(500.0, 900.0, 2)


def reflectance(amounts, random):
    peaks = np.exp(-(((GRID - np.array([[670], [560], [820]])) / 45) ** 2))
    values = random.uniform(0.5, 0.7, (len(amounts), 1)) * np.exp(-amounts @ peaks)
    return values + random.normal(0.02, 0.0005, values.shape)


def simulate(n, seed=0):
    random = np.random.default_rng(seed)
    amounts = random.uniform(0.6, 2, (n, 3))
    return reflectance(amounts, random), 20 * amounts[:, 0] + random.normal(0, 1, n)


def named(X, y, **options):
    return np.flatnonzero(find_faults(Case.of(X, y, **options))).tolist()


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


def sound(data):
    return data.take(np.flatnonzero(find_faults(data) == ""))


SCANS = {
    "noise": (lambda x, random: x + random.normal(0, 0.02, x.shape), "noisy"),
    "spike": (lambda x, random: x + 0.2 * (np.arange(len(GRID)) == 70), "spike"),
    "step": (lambda x, random: x + 0.05 * (GRID > 750), "step"),
    "percent": (lambda x, random: x * 100, "higher"),
    "fraction": (lambda x, random: x / 100, "lower"),
    "dead detector": (lambda x, random: x * (GRID < 820), "missing"),
    "grey panel": (lambda x, random: random.normal(0.3, 0.0005, x.shape), "flat"),
}


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("kind", SCANS)
def test_like_bad_scans_do_not_mask_each_other(kind, classify):
    X, y = simulate(80)
    spoil, word = SCANS[kind]
    X[:10] = spoil(X[:10], np.random.default_rng(0))
    reasons = find_faults(Case.of(X, y > 25 if classify else y, classify=classify))
    assert all(word in reason for reason in reasons[:10])
    assert not any(reasons[10:])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("factor", "word"), [(10, "high"), (1000, "high"), (0.1, "low")])
@pytest.mark.parametrize(("n", "slips"), [(25, 1), (100, 1), (100, 10), (3000, 30)])
def test_slipped_decimals_are_named(n, slips, factor, word, sign):
    X, y = simulate(n)
    y[:slips] *= factor
    reasons = find_faults(Case.of(X, sign * y))
    assert all(word in reason for reason in reasons[:slips])
    assert not any(reasons[slips:])


@pytest.mark.parametrize("code", [0, -1, -99, -9999, 999])
@pytest.mark.parametrize("has_skill", [True, False])
def test_codes_for_missing_are_named(code, has_skill):
    X, y = simulate(100)
    y = y if has_skill else np.random.default_rng(1).normal(25, 3, 100)
    y[:15] = code
    reasons = find_faults(Case.of(X, y))
    assert all("missing" in reason for reason in reasons[:15])
    assert not any(reasons[15:])


def test_a_slip_in_a_trait_that_crosses_zero_is_named():
    X, y = simulate(100)
    y -= 22
    y[y.argmax()] *= 10
    assert named(X, y) == [y.argmax()]


def test_the_scans_of_one_sample_do_not_vouch_for_its_slip():
    X, y = simulate(30)
    y[0] *= 10
    X = np.repeat(X, 4, axis=0) + np.random.default_rng(0).normal(0, 0.0005, (120, len(GRID)))
    assert named(X, np.repeat(y, 4), groups=np.arange(120) // 4) == [0, 1, 2, 3]


@pytest.mark.parametrize("healthy", [3, 10, 25, 70])
@pytest.mark.parametrize("mildest", [0.05, 1])
def test_true_zeros_stay(healthy, mildest):
    random = np.random.default_rng(healthy)
    amounts = random.uniform(mildest, 2, (100, 3))
    amounts[:healthy, 0] = 0
    severity = 40 * amounts[:, 0] * random.normal(1, 0.05, 100)
    assert named(reflectance(amounts, random), severity) == []


@pytest.mark.parametrize("n_rare", [1, 3, 8])
def test_a_rare_species_with_high_values_stays(n_rare):
    random = np.random.default_rng(n_rare)
    amounts = random.uniform(0.6, 1, (100, 3))
    amounts[:n_rare] = random.normal([3, 0.1, 2], 0.05, (n_rare, 3))
    y = 20 * amounts[:, 0] + random.normal(0, 0.5, 100)
    y[:n_rare] *= 2
    assert named(reflectance(amounts, random), y) == []


@pytest.mark.parametrize("classify", [False, True])
def test_a_sharp_line_that_goes_with_the_target_stays(classify):
    X, y = simulate(100)
    X[:6, 70] += 0.2
    y[:6] += 40
    assert named(X, np.arange(100) < 6 if classify else y, classify=classify) == []


def test_in_one_band_a_bright_sample_stays_and_a_percentage_goes():
    X = np.random.default_rng(0).normal(0.05, 0.005, (50, 1))
    X[:2] *= [[100], [10]]
    assert named(X, np.arange(50) % 2, classify=True) == [0]


def test_a_narrow_peak_is_no_spike():
    X, y = simulate(100)
    X[:2] += 0.3 * np.exp(-(((GRID - 740) / 3) ** 2) / 2)
    assert named(X, y) == []


@pytest.mark.parametrize(
    "draw",
    [
        lambda random, n: random.normal(0, 1, n),
        lambda random, n: random.lognormal(0, 1.5, n),
        lambda random, n: random.exponential(1, n),
        lambda random, n: random.poisson(2, n),
        lambda random, n: random.integers(0, 10, n),
        lambda random, n: random.integers(0, 100, n),
        lambda random, n: random.lognormal(0, 1, n) * (random.random(n) < 0.3),
        lambda random, n: (random.random(n) < 0.1) * 1.0,
        lambda random, n: (random.random(n) < 0.9) * 1.0,
        lambda random, n: np.where(random.random(n) < 0.85, 100, random.uniform(0, 100, n)),
        lambda random, n: np.where(random.random(n) < 0.85, 1, random.integers(2, 10, n)),
    ],
)
def test_values_that_are_only_hard_to_predict_stay(draw):
    count = 0
    for seed, n in enumerate([10, 20, 40, 80, 150] * 2):
        count += len(named(simulate(n, seed)[0], draw(np.random.default_rng(seed + 99), n)))
    assert count <= 1


@given(
    st.integers(10, 40),
    st.sampled_from([1, 2, 5, 16, 17, 60]),
    st.sampled_from(["normal", "constant", "zero", "counts"]),
    st.sampled_from([1e-9, 1, 1e9]),
    st.integers(0, 99),
)
def test_any_table_gets_an_answer_that_its_units_do_not_change(n, n_bands, kind, unit, seed):
    random = np.random.default_rng(seed)
    X = {
        "normal": random.normal(0, 1, (n, n_bands)),
        "constant": np.ones((n, n_bands)),
        "zero": np.zeros((n, n_bands)),
        "counts": random.poisson(3, (n, n_bands)) * 1.0,
    }[kind]
    y = random.normal(10, 1, n)
    y[0] *= 100
    assert named(X * unit, y * unit)[:1] == [0]
    assert named(X * unit, y * unit) == named(X, y)
    assert len(named(X, y)) <= 1 + n // 10


@pytest.mark.parametrize(("name", "code"), [("missing_m99", -99), ("missing_zeros", 0)])
def test_sheets_with_codes_give_the_clean_error(name, code):
    table = pd.read_csv(Path(__file__).parent / "sheets" / f"{name}.csv")
    data = Case.of(table.iloc[:, 2:].to_numpy(), table["N"].to_numpy())
    assert named(data.X, data.y) == np.flatnonzero(data.y == code).tolist()
    data = sound(data)
    errors = [rmse(fit_stack(data.take(a)), data.X[b], data.y[b]) for a, b in data.splits(5)]
    assert np.mean(errors) < 0.14


@pytest.fixture(scope="module")
def crops(mirror):
    table = pd.read_csv(mirror / "ely-crops/ely_plsr_data.csv")
    return table.filter(like="Wave").to_numpy(), table


@pytest.mark.parametrize("trait", ["N_g_m2", "LMA_g_m2", "H20_g_m2"])
def test_real_leaves_stay(crops, trait):
    X, table = crops
    assert named(X, table[trait].to_numpy()) == []


def test_real_leaves_with_faults_give_the_clean_error(crops):
    random = np.random.default_rng(0)
    order = random.permutation(len(crops[0]))
    X, y = crops[0][order, ::8], crops[1]["LMA_g_m2"].to_numpy()[order]
    clean = rmse(fit_stack(Case.of(X[:100], y[:100])), X[100:], y[100:])
    X[:3] += random.normal(0, 2, X[:3].shape)
    X[3:5] /= 100
    y[5] *= 10
    data = Case.of(X[:100], y[:100])
    assert named(data.X, data.y) == list(range(6))
    assert rmse(fit_stack(sound(data)), X[100:], y[100:]) < 1.2 * clean
    assert rmse(fit_stack(data), X[100:], y[100:]) > 1.2 * clean


def test_a_whole_batch_without_lab_values_is_named(crops):
    X, table = crops
    batch = np.flatnonzero(table["Species_Code"] == table["Species_Code"][0])[:20]
    y = table["H20_g_m2"].to_numpy().copy()
    y[batch] = 0
    assert named(X, y) == batch.tolist()
