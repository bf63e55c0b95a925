"""Targets and groups as users name and fill them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from phytospec.modeling.evaluation import evaluate
from phytospec.modeling.problem import narrowed

from phytospec.errors import InputError
from phytospec.modeling import Settings, compare, dataset_of, write_comparison
from phytospec.spectra import Spectra


def with_columns(spectra, **columns):
    return replace(spectra, meta=spectra.meta.assign(**columns))


def groups_of(dataset):
    (view,) = dataset.views.values()
    return view.meta["group"].nunique()


def test_a_target_in_another_case_is_not_taken_for_the_group(leaves):
    spectra = with_columns(leaves(30), Plant=list("abcdef") * 5)
    assert groups_of(dataset_of(spectra, "plant")) == 30
    assert groups_of(dataset_of(spectra, "trait")) == 6


@pytest.mark.parametrize("name", ["group", "Group", "GROUP"])
def test_a_group_column_counts_in_any_case(leaves, name):
    spectra = with_columns(leaves(20), **{name: list("abcd") * 5})
    assert groups_of(dataset_of(spectra, "trait")) == 4
    assert groups_of(dataset_of(spectra, "group")) == 20


def test_a_data_sets_target_is_found_in_any_case(leaves):
    assert list(narrowed(dataset_of(leaves(12), "trait"), "TRAIT", None).targets) == ["trait"]


def test_one_word_among_decimal_commas_makes_no_classes(leaves):
    spectra = with_columns(leaves(12), n=["1,5", "2,5", "3,5"] * 3 + ["1,5", "<0,5", None])
    with pytest.raises(InputError, match="'s10' is '<0,5', not a number"):
        dataset_of(spectra, "n")


def test_classes_are_scored_in_any_case(classification, leaves):
    spectra = leaves(20, seed=1)
    loud = with_columns(spectra, kind=spectra.meta["kind"].str.upper())
    model = classification.model
    assert evaluate(model, loud).figures == evaluate(model, spectra).figures


def test_scoring_on_training_spectra_is_pointed_out(regression, leaves):
    old, new = leaves(100).take(np.arange(3)), leaves(10, seed=1)
    meta = pd.concat([old.meta, new.meta.assign(id="new" + new.meta["id"])], ignore_index=True)
    both = Spectra(np.vstack([old.values, new.values]), old.wavelengths, meta)
    assert "trained on 3 spectra here (s0, s1, s2)" in " ".join(
        evaluate(regression.model, both).notes
    )


def test_an_empty_row_does_not_hide_the_missing_bands(regression, leaves):
    spectra = leaves(5)
    spectra.values[0], spectra.values[:, 2:4] = np.nan, np.nan
    with pytest.raises(InputError, match=r"lacks 520-530$"):
        regression.model.predict(spectra)


def test_more_numbered_bands_than_the_model_has_are_pointed_out(regression):
    numbers = np.arange(1.0, 81)
    model = regression.model.model_copy(
        update={"has_wavelengths": False, "wavelengths": numbers[:40]}
    )
    assert "40 more" in model.check(numbers, False, "reflectance")[0]
    assert not model.check(numbers[:40], False, "reflectance")


def test_the_report_lists_numbered_classes_by_value(leaves, tmp_path):
    spectra = leaves(24)
    ages = spectra.meta["kind"].map({"low": 2, "mid": 7, "high": 12})
    dataset = dataset_of(with_columns(spectra, age=ages), "age", task="classification")
    write_comparison(compare(dataset, settings=Settings(papers=(), outer_folds=2)), tmp_path)
    recalls = (tmp_path / "report.html").read_text("utf-8").partition("Recall by class")[2]
    assert re.findall(r">\s*(2|7|12)\s*<", recalls)[:3] == ["2", "7", "12"]
