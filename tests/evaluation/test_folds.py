import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phytospec.case import Case
from phytospec.evaluation.folds import holdout_fold, leak_free_folds, random_split


@given(st.integers(0, 1000), st.integers(4, 20), st.integers(2, 7), st.booleans())
def test_leak_free_folds_keep_groups_whole_and_test_each_row_once(seed, n_groups, folds, stratify):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), random.integers(2, 6, n_groups))
    y = random.integers(0, 2, len(groups)) if stratify else random.normal(size=len(groups))
    nested = leak_free_folds(Case.of(y[:, None], y, groups, None, stratify, seed), folds, folds)

    assert sorted(np.concatenate([fold.test for fold in nested])) == list(range(len(y)))
    for fold in nested:
        for seen in (fold.train, fold.prepare, fold.choose):
            assert not set(groups[seen]) & set(groups[fold.test])
        for rows, splits in ((fold.train, fold.inner), (fold.choose, fold.choice_splits)):
            for fitted, held_out in splits:
                assert not set(groups[rows[fitted]]) & set(groups[rows[held_out]])


def test_a_holdout_fold_chooses_on_its_test_rows_and_cross_validates_its_training_rows():
    train, test = random_split(np.zeros(30), 0.2, seed=1)
    fold = holdout_fold(train, test, inner_folds=4, seed=1)
    [(fitted, held_out)] = fold.choice_splits
    assert list(fold.choose[fitted]) == list(train)
    assert list(fold.choose[held_out]) == list(test)
    assert sorted(np.concatenate([rows for _, rows in fold.inner])) == list(range(24))


def test_random_split_holds_out_a_share_of_each_class():
    classes = np.repeat(["a", "b", "c"], [30, 60, 1])
    _, test = random_split(classes, 1 / 3, seed=0)
    assert [np.sum(classes[test] == name) for name in "abc"] == [10, 20, 0]
