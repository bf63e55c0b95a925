"""Targets that are noise: any skill is a leak."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from phytospec.cli import main
from phytospec.datasets.load import dataset_of, load_dataset
from phytospec.io import read_spectra
from phytospec.modeling import compare

LEAKS = Path(__file__).parent / "leaks"
CASES = [
    ("plant_leaf", "N", None, "plant"),
    ("plot_plant", "N", None, "plot"),
    ("plant_no", "disease", None, "Plant No."),
    ("series", "disease", None, None),
    ("group_case", "N", "plant", "plant"),
]


def groups_of(dataset):
    return dataset.views["spectra"].meta["group"]


def parted(groups, objects):
    """The share of rows whose object lies in several groups."""
    return (groups.groupby(objects).transform("nunique") > 1).mean()


def claims_skill(path, target, out, *options):
    assert not main(
        ["compare", str(path), "--target", target, "--papers", "--out", str(out), *options]
    )
    board = pd.read_csv(out / "leaderboard.csv").set_index("method")
    return board.loc["no skill", "versus_saved"] == "worse"


@pytest.mark.parametrize(("name", "target", "group", "truth"), CASES)
def test_a_table_and_its_description_get_the_right_groups(tmp_path, name, target, group, truth):
    spectra = read_spectra(LEAKS / f"{name}.csv")
    dataset = dataset_of(spectra, target, group)
    groups = groups_of(dataset)
    if truth:
        assert groups.str.upper().tolist() == spectra.meta[truth].str.upper().tolist()
        assert groups.nunique() == spectra.meta[truth].str.upper().nunique()
        assert truth in dataset.grouping
    else:
        assert parted(groups, np.arange(len(groups)) // 3) == 0
        assert groups.nunique() >= 10

    shutil.copy(LEAKS / f"{name}.csv", tmp_path)
    text = f"files: {name}.csv\ntarget: {target}\ngroup: {group or ''}\n"
    (tmp_path / "dataset.yaml").write_text(text, encoding="utf-8")
    assert groups_of(load_dataset(tmp_path)).tolist() == groups.tolist()


@pytest.mark.parametrize(("name", "target", "group", "truth"), CASES)
def test_the_command_claims_no_skill(tmp_path, name, target, group, truth):
    options = ["--group", group] if group else []
    assert not claims_skill(LEAKS / f"{name}.csv", target, tmp_path / "out", *options)


def test_nested_designs_keep_their_objects_whole(make_design):
    designs = [make_design(seed) for seed in range(1000, 1135)]
    groups = [groups_of(dataset_of(design.spectra, "y")) for design in designs]
    leaky = [
        parted(one, design.objects) > 0.15 for one, design in zip(groups, designs, strict=True)
    ]
    assert np.mean(leaky) <= 0.04
    assert min(one.nunique() for one in groups) >= 5


def test_the_same_designs_without_nesting_are_left_as_they_are(make_design):
    merged = []
    for seed in range(1000, 1135):
        spectra = make_design(seed, nested=False).spectra
        dataset = dataset_of(spectra, "y")
        assert groups_of(dataset).nunique() >= 5
        # Classes in sorted order really are constant within the levels of a column.
        if "repeat the target" not in dataset.grouping:
            merged.append(groups_of(dataset).nunique() < 0.95 * len(spectra))
    assert len(merged) > 110
    assert np.mean(merged) <= 0.02


def test_compare_on_designs_claims_little_skill_and_refuses_none(make_design):
    def has_skill(seed, nested):
        return compare(make_design(seed, nested).spectra, "y", papers=()).findings[0].has_skill

    seeds = [seed for seed in range(2000, 2100) if len(make_design(seed).objects) <= 72][:15]
    assert len(seeds) == 15
    assert np.mean([has_skill(seed, nested=True) for seed in seeds]) <= 0.07
    assert sum(has_skill(seed, nested=False) for seed in seeds[:4]) <= 1
