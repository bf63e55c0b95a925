"""Groups and factors of tables whose design is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from phytospec.datasets.assemble import assemble
from phytospec.datasets.description import Description, TargetKeys
from phytospec.datasets.groups.likeness import within_levels
from phytospec.datasets.load import dataset_of
from phytospec.datasets.source import Measurements
from phytospec.errors import InputError
from phytospec.io import read_spectra

ROWS = np.arange(120)
PLANTS = ROWS // 4


def labels(dataset, view="spectra"):
    return pd.factorize(dataset.views[view].meta["group"])[0]


def with_columns(spectra, **columns):
    return replace(spectra, meta=spectra.meta.assign(**columns))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def plants(make_leaves, random):
    """Thirty plants of four leaves each, which are alike but no near copies."""
    amounts = random.normal(size=(30, 8))[PLANTS] + 0.6 * random.normal(size=(120, 8))
    kind = random.permutation(["rust", "healthy"] * 15)
    return make_leaves(amounts, N=random.normal(30, 5, 30).round(3)[PLANTS], kind=kind[PLANTS])


@pytest.fixture
def ordinary(make_leaves, random):
    """Unrelated leaves with a trait that their spectra show."""
    amounts = random.normal(size=(120, 8))
    trait = 30 + 5 * amounts[:, 2] + random.normal(size=120)
    return make_leaves(amounts, N=trait.round(2), kind=np.where(trait > 30, "rich", "poor"))


def test_one_column_is_a_plain_analysis_of_variance(random):
    values, levels = random.normal(size=(50, 1)), pd.factorize(random.integers(0, 7, 50))[0]
    expected = stats.f_oneway(*(values[levels == level, 0] for level in range(7))).pvalue
    assert within_levels(values, levels).chance == pytest.approx(expected)


@pytest.mark.parametrize("target", ["N", "kind"])
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [f"P{plant}" for plant in PLANTS], "plant": ROWS % 4},
        {"x": [("P{}", "p{}", " P {}", "p{} ")[row % 4].format(row // 4) for row in ROWS]},
        {"x": PLANTS + 1.0, "leaf": ROWS % 4},
        {"plot": PLANTS // 5, "plant": PLANTS % 5, "leaf": ROWS % 4},
        {"site": PLANTS % 2, "plot": PLANTS // 2 % 3, "plant": PLANTS // 6, "leaf": ROWS % 4},
        {"id": [f"leaf{row // 4}_{row % 4}" for row in ROWS]},
        {"id": [f"p-{row // 4}-rep{row % 4}" for row in ROWS]},
        {"id": [f"leaf {row // 4} ({row % 4})" for row in ROWS]},
        {"id": [f"L{row // 4}x0000{row % 4}.asd" for row in ROWS]},
        {"id": [f"{row // 4}{'abcd'[row % 4]}" for row in ROWS]},
        {"id": [f"scan{row}_tree{row // 4}" for row in ROWS]},
        {"id": [f"leaf{row // 4}" for row in ROWS]},
        {"file": [f"day1/tree{row // 4}/{row % 4}.sig" for row in ROWS]},
    ],
)
def test_plants_are_found_however_they_are_named(plants, random, columns, target):
    order = random.permutation(120)
    spectra = replace(plants, meta=plants.meta[["id", target]].assign(**columns)).take(order)
    assert_array_equal(labels(dataset_of(spectra, target)), pd.factorize(PLANTS[order])[0])


def test_plant_numbers_may_start_again_in_each_class(plants, random):
    number = plants.meta.groupby("kind").cumcount() // 4
    order = random.permutation(120)
    spectra = replace(plants, meta=plants.meta.drop(columns="N").assign(no=number)).take(order)
    assert_array_equal(labels(dataset_of(spectra, "kind")), pd.factorize(PLANTS[order])[0])


def test_the_coarsest_level_that_repeats_the_target_is_the_group(plants):
    per_plot = plants.meta["N"].to_numpy()[ROWS // 12 * 12]
    spectra = with_columns(plants, N=per_plot, plant=PLANTS, plot=PLANTS // 3)
    assert_array_equal(labels(dataset_of(spectra, "N")), PLANTS // 3)


def test_leaves_with_their_own_lab_values_stay_with_their_plant(plants, random):
    spectra = with_columns(plants, N=plants.meta["N"] + random.normal(0, 3, 120), x=PLANTS)
    assert_array_equal(labels(dataset_of(spectra, "N")), PLANTS)


def test_a_few_large_levels_are_groups_if_the_spectra_only_recognise_them(make_leaves, random):
    trees = ROWS // 15
    amounts = random.normal(size=(8, 8))[trees] + 0.5 * random.normal(size=(120, 8))
    noise = random.normal(size=8)[trees] + 0.5 * random.normal(size=120)
    spectra = make_leaves(amounts, y=noise, x=[f"t{tree}" for tree in trees])
    assert_array_equal(labels(found := dataset_of(spectra, "y")), trees)
    assert "--group id" in found.grouping
    assert_array_equal(labels(dataset_of(spectra.take(random.permutation(120)), "y", "id")), ROWS)
    species = dataset_of(replace(spectra, meta=spectra.meta.rename(columns={"x": "Species"})), "y")
    assert species.targets["y"].factors == ("Species",)
    assert_array_equal(labels(species), ROWS)


@pytest.mark.parametrize(
    ("values", "n_groups", "factors"),
    [
        ([21.37, 18.02, 25.11, 19.9], 4, ()),
        ([21.37, 18.02, 25.11], 120, ("x",)),
        ([0, 50, 100, 200], 120, ()),
    ],
)
def test_a_lab_value_for_each_of_very_few_plots_is_no_dose(
    make_leaves, random, values, n_groups, factors
):
    plots = ROWS % len(values)
    amounts = random.normal(size=(4, 8))[plots] + 0.5 * random.normal(size=(120, 8))
    dataset = dataset_of(make_leaves(amounts, y=np.array(values)[plots], x=plots + 1), "y")
    assert (labels(dataset).max() + 1, dataset.targets["y"].factors) == (n_groups, factors)


@pytest.mark.parametrize("spread", [1, 10])
@pytest.mark.parametrize("by_id", [False, True])
def test_species_that_differ_in_a_real_trait_are_a_factor(make_leaves, random, spread, by_id):
    species = ROWS // 20
    amounts = 0.3 * (spread * random.normal(size=(6, 8))[species] + random.normal(size=(120, 8)))
    amounts[:, 2] = species / 2 + 0.5 * random.normal(size=120)
    names = [f"sp{one}" for one in species]
    named = {"id": [f"sp{row // 20}_{row % 20}" for row in ROWS]} if by_id else {"species": names}
    dataset = dataset_of(make_leaves(amounts, N=amounts[:, 2], leaf=ROWS % 5, **named), "N")
    assert_array_equal(labels(dataset), ROWS)
    (factor,) = dataset.targets["N"].factors
    assert dataset.views["spectra"].meta[factor].tolist() == names


def test_a_factor_with_blanks_leaves_the_users_column_alone(ordinary):
    site = pd.Series(np.where(ordinary.meta["N"] > 30, "North", "south"))
    site[:3], site[3] = None, site[3].upper()
    dataset = dataset_of(with_columns(ordinary, site=site).take(ROWS[::-1]), "N")
    meta = dataset.views["spectra"].meta
    assert set(meta["site (tidied)"]) == {"North", "south", "(blank)"}
    assert meta["site"].isna().sum() == 3


@pytest.mark.parametrize("name", ["group", "Group"])
def test_a_treatment_called_group_is_no_group_and_can_be_predicted(ordinary, name):
    treatment = np.where(ordinary.meta["kind"] == "rich", "control", "drought").tolist()
    spectra = replace(ordinary, meta=ordinary.meta[["id", "N"]].assign(**{name: treatment}))
    dataset = dataset_of(spectra, "N")
    (factor,) = dataset.targets["N"].factors
    assert_array_equal(labels(dataset), ROWS)
    assert dataset.views["spectra"].meta[factor].tolist() == treatment
    for spelling in ("group", "Group", "group label"):
        dataset = dataset_of(spectra, spelling)
        assert dataset.views["spectra"].meta[next(iter(dataset.targets))].tolist() == treatment
        assert_array_equal(labels(dataset), ROWS)
    assert labels(dataset_of(spectra, "N", group="group")).max() == 1


@pytest.mark.parametrize("target", ["N", "kind", "whole", "score", "dose", "severity"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_an_ordinary_table_keeps_every_row_apart(ordinary, random, target, is_sorted):
    trait = ordinary.meta["N"]
    spectra = with_columns(
        ordinary,
        whole=trait.round(),
        score=(trait / 4).round(),
        dose=50.0 * pd.qcut(trait, 5, labels=False),
        severity=(trait - 28).clip(0),
    )
    meta = spectra.meta[["id", target]].assign(
        plant=ROWS % 12, leaf=ROWS % 5, spad=(2 * trait + random.normal(0, 3, 120)).round()
    )
    order = np.argsort(meta[target].to_numpy(), kind="stable") if is_sorted else ROWS
    spectra = with_columns(replace(spectra, meta=meta).take(order), id=meta["id"].to_numpy())
    assert_array_equal(labels(dataset_of(spectra, target)), ROWS)


def test_repeated_lab_values_tie_rows_that_nothing_names(plants, random):
    order = random.permutation(120)
    spectra = replace(plants, meta=plants.meta[["id", "N"]]).take(order)
    assert_array_equal(labels(dataset_of(spectra, "N")), pd.factorize(PLANTS[order])[0])


def test_near_copies_are_found_in_any_order(make_leaves, random):
    objects = random.permutation(PLANTS)
    amounts = random.normal(size=(30, 8))[objects] + 0.05 * random.normal(size=(120, 8))
    spectra = make_leaves(amounts, kind=np.array(["a", "b"])[objects % 2])
    assert_array_equal(labels(dataset_of(spectra, "kind")), pd.factorize(objects)[0])


def test_independent_rows_stay_apart_unless_they_share_an_id_or_spectrum(plants):
    plants.values[5] = plants.values[50]
    plants.meta.loc[1, "id"] = "row1"
    spectra = with_columns(plants, x=PLANTS)
    found = labels(dataset_of(spectra, "N", group="id", independent=True))
    assert (found[0], found[5], found.max()) == (found[1], found[50], 117)
    assert labels(dataset_of(spectra, "N", independent=True)).max() == 28


def test_a_named_group_is_taken_as_it_is(plants):
    spectra = with_columns(plants, day=ROWS % 6, x=PLANTS)
    assert_array_equal(labels(dataset_of(spectra, "N", group="DAY")), ROWS % 6)
    with pytest.raises(InputError, match="no column 'dya'; did you mean 'day'"):
        dataset_of(spectra, "N", group="dya")


def test_a_blank_in_a_column_that_was_not_asked_for_is_no_fault(plants):
    names = [f"P{row // 4}" if row % 17 else None for row in ROWS]
    dataset = dataset_of(with_columns(plants, x=names), "N")
    assert_array_equal(labels(dataset), PLANTS)


def test_every_target_has_its_say_and_rows_without_one_do_no_harm(plants, random):
    own = np.where(ROWS < 100, random.normal(size=120), np.nan)
    spectra = replace(plants, meta=plants.meta[["id", "N"]].assign(own=own))
    assert_array_equal(labels(dataset_of(spectra, ["own", "N"])), PLANTS)


def test_views_share_their_groups(plants, ordinary):
    meta = plants.meta[["id", "kind"]].assign(x=PLANTS)
    views = {"a": replace(ordinary, meta=meta).take(ROWS[::-1]), "b": replace(plants, meta=meta)}
    description = Description.model_construct(targets={"kind": TargetKeys()})
    dataset = assemble("both", description, Measurements(views))
    first, second = (view.meta.set_index("id")["group"] for view in dataset.views.values())
    assert first.to_dict() == second.to_dict()
    assert_array_equal(labels(dataset, "b"), PLANTS)


@pytest.mark.parametrize("n_rows", [1, 2, 5, 11, 25])
@pytest.mark.parametrize("n_bands", [1, 3, 40])
@pytest.mark.parametrize("target", ["N", "kind", "same", "id"])
@pytest.mark.filterwarnings("error")
def test_tiny_and_degenerate_tables_load(plants, n_rows, n_bands, target):
    spectra = with_columns(plants, same=1.0, x=PLANTS, empty=np.nan, flag=ROWS % 2 == 0)
    spectra = spectra.take(ROWS[:n_rows]).take_bands(np.arange(n_bands))
    assert len(labels(dataset_of(spectra, target))) == n_rows


def test_the_raw_myrtle_table_is_cut_into_blocks(mirror):
    dataset = dataset_of(read_spectra(mirror / "myrtle-rust/data.wo.out.binned.cut.csv"), "Type")
    meta = dataset.views["spectra"].meta
    assert "block" in dataset.grouping
    assert (np.diff(labels(dataset)) >= 0).all()
    assert meta.groupby("Type")["group"].nunique().between(4, 20).all()


def test_the_crops_of_a_real_table_are_a_factor(mirror):
    dataset = dataset_of(read_spectra(mirror / "ely-crops/ely_plsr_data.csv"), "LMA_g_m2")
    assert_array_equal(labels(dataset), np.arange(178))
    assert dataset.targets["LMA_g_m2"].factors == ("Species_Code",)
