import numpy as np
import pandas as pd
import pytest

from phytospec.modeling.replicates import group_replicates, neighbours_are_related

OBJECTS = np.repeat(np.arange(20), 3)
PLAIN = [f"scan{n:04}" for n in range(60)]


def found(X, y, ids=PLAIN, classify=False, guess=True):
    ids = pd.Series(ids)
    groups, notes = group_replicates(X, y, ids, np.arange(len(y)), classify, guess)
    assert bool(notes) == (len(set(groups)) < len(y))
    return pd.factorize(groups)[0]


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(60, 30))


@pytest.mark.parametrize("form", ["leaf{}_{}", "p-{}-rep{}", "leaf {} ({})", "L{}x0000{}"])
@pytest.mark.parametrize("classify", [False, True])
def test_id_stems(X, form, classify):
    ids = [form.format(leaf, n % 3) for n, leaf in enumerate(OBJECTS)]
    y = OBJECTS % 2 if classify else X[:, 0]
    assert (found(X, y, ids, classify) == OBJECTS).all()


def test_stems_that_name_classes_are_not_objects(X):
    y = np.arange(60) // 10
    ids = [f"species{label}_{n}" for n, label in enumerate(y)]
    assert found(X, y, ids, classify=True).max() == 59


def test_repeated_lab_values_in_consecutive_rows(X):
    assert (found(X, X[:20, 0][OBJECTS]) == OBJECTS).all()


@pytest.mark.parametrize("classify", [False, True])
def test_near_copies_in_any_order(X, classify):
    objects = np.random.default_rng(1).permutation(OBJECTS)
    y = objects % 2 if classify else X[:20, 0][objects]
    groups = found(X[objects] + 0.02 * X, y, classify=classify)
    assert (groups == pd.factorize(objects)[0]).all()


def test_rounded_values_are_not_replicates(leaves):
    spectra = leaves(200)
    y = spectra.meta["trait"].round().to_numpy()
    assert found(spectra.values, y, spectra.meta["id"]).max() >= 195


def test_ids_and_exact_copies_are_grouped_without_guessing(X):
    X[5] = X[50]
    groups = found(X, X[:, 0], ["twin", "twin", *PLAIN[2:]], guess=False)
    assert (groups[0], groups[5], groups.max()) == (groups[1], groups[50], 57)


def test_related_neighbours_are_noticed_unless_grouped(X):
    related, rows, y = X[OBJECTS] + X, np.arange(60), X[:, 0]
    assert neighbours_are_related(related, y, rows)
    assert not neighbours_are_related(related, y, OBJECTS)
    assert not neighbours_are_related(X, y, rows)
