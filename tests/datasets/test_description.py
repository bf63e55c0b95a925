from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from phytospec.datasets.dataset import Target
from phytospec.datasets.load import load_dataset
from phytospec.datasets.store import read_dataset, save_dataset
from phytospec.errors import InputError

TABLE = """\
id,plant,N,kind,dose,500,600,700,800,900
007,1,1.5,病,1,0.11,0.12,0.13,0.14,0.15
008,1,2.5,no,2,0.21,0.22,0.23,0.24,0.25
009,2,,no,1,0.31,0.32,0.33,0.34,0.35
010,2,4.5,病,2,0.41,0.42,0.43,0.44,0.45
"""
FILES = "files: table.csv\n"


def load(folder, text, table=TABLE):
    (folder / "table.csv").write_text(table, encoding="utf-8")
    (folder / "dataset.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_dataset(folder)


def test_targets_groups_ranges_and_exclusions(tmp_path):
    data = load(
        tmp_path,
        FILES + "group: Plant\nrange: 600-900 nm\nexclude_ranges: [[650, 750]]\n"
        "exclude_samples: [007]\ncredit:\n"
        "targets:\n  nitrogen: {column: N, unit: '%'}\n  kind:\n  dose: {task: classification}\n",
    )
    view = data.views["spectra"]
    tasks = [target.task for target in data.targets.values()]
    assert tasks == ["regression", "classification", "classification"]
    assert view.wavelengths.tolist() == [600, 800, 900]
    assert view.meta.group.tolist() == ["1", "2", "2"]
    assert view.meta.dose.tolist() == ["2", "1", "2"]
    assert_array_equal(view.meta.nitrogen, [2.5, np.nan, 4.5])
    assert "1 row without nitrogen: 009." in data.notes


def test_missing_values_cost_a_band_or_a_row_and_are_named(tmp_path):
    table = TABLE.replace("0.12", "").replace("0.41,0.42,0.43", ",,")
    data = load(tmp_path, FILES + "target: N", table)
    assert data.views["spectra"].values.shape == (3, 4)
    assert "1 band left out (600): missing in 007." in data.notes
    assert "Left out for lacking most bands (1 row): 010." in data.notes


def test_replicates_stay_together(tmp_path):
    table = TABLE.replace("008", "007")
    meta = load(tmp_path, FILES + "target: N", table).views["spectra"].meta
    assert meta.group.tolist() == ["007", "007", "009", "010"]
    with pytest.raises(InputError, match="would leak"):
        load(tmp_path, FILES + "target: N\ngroup: dose", table)


def test_keywords_override_the_description(tmp_path):
    load(tmp_path, FILES + "group: plant\ntargets:\n  nitrogen: {column: N, unit: '%'}\n  kind:")
    assert load_dataset(tmp_path, targets=["NITROGEN"]).targets == {
        "nitrogen": Target("regression", "%")
    }
    data = load_dataset(tmp_path, targets=["dose", "nitrogen"], unit=["kg", ""], group="kind")
    assert [(name, target.unit) for name, target in data.targets.items()] == [
        ("dose", "kg"),
        ("nitrogen", "%"),
    ]
    assert data.views["spectra"].meta.group.tolist() == ["病", "no", "no", "病"]
    data = load_dataset(tmp_path, targets=["dose"], task="classification")
    assert data.views["spectra"].meta.dose.tolist() == ["1", "2", "1", "2"]
    with pytest.raises(InputError, match="3 units for 2 targets"):
        load_dataset(tmp_path, unit=["a", "b", "c"])


def test_a_predicted_column_called_group_does_not_make_the_groups(tmp_path):
    data = load(
        tmp_path, FILES + "targets: {label: {column: group}}", TABLE.replace("kind", "group")
    )
    meta = data.views["spectra"].meta
    assert (meta.label.nunique(), meta.group.nunique()) == (2, 4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = "files: table.csv\r\ntarget: N\r\nunit: µg\r\n".encode(encoding)
    assert load(tmp_path, text).targets["N"].unit == "µg"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        (FILES + "taget: N", "unknown key 'taget'; did you mean 'target'"),
        (FILES + "targets: {N: {units: g}}", "'targets.N.units'; did you mean 'unit'"),
        ("files: {pth: table.csv}\ntarget: N", "did you mean 'path'"),
        (FILES + "target: N\ntarget: kind", "line 3: found duplicate key"),
        (FILES + "target: N\nunit: %", "line 3.*put quotes"),
        (FILES + "format: 2\nnovelty: 1", "reads format 1"),
        ("target: N", "exactly one of"),
        (FILES, "name the column to predict"),
        (FILES + "target: kinds", "did you mean 'kind'"),
        (FILES + "target: kind\ntask: regression", "'007' is '病', not a number"),
        (FILES + "target: dose\ngroup: N", "empty for 009"),
        (FILES + "target: N\nrange: [900, 500]", "lower wavelength first"),
        (FILES + "target: N\nrange: [0.5, 0.9]", "500 to 900 nm"),
        (FILES + "target: N\nexclude_samples: [0077]", "did you mean '007'"),
        (FILES + "target: N\nexclude_samples: 007", "list in brackets"),
        ("public: myrtle-rust\nrecipe: {block_row: 2}\ntarget: x", "did you mean 'block_rows'"),
    ],
)
def test_refusals_are_one_line_that_names_the_file(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"^\S*dataset\.yaml.*{cause}.*$"):
        load(tmp_path, text)


@given(st.integers(0, 90), st.integers(0, 9), st.text("[]{}:,-&*!?|> \n\t'#0a", max_size=4))
def test_damaged_descriptions_are_read_or_refused(tmp_path_factory, start, length, patch):
    text = FILES + "targets:\n  N: {unit: g}\nrange: [500, 800]\nexclude_samples: [007]\n"
    try:
        data = load(tmp_path_factory.mktemp("d"), text[:start] + patch + text[start + length :])
        assert np.isfinite(data.views["spectra"].values).all()
    except InputError as error:
        assert "\n" not in str(error)


def test_stored_form_is_faithful_and_repeatable(tmp_path):
    data = load(tmp_path, FILES + "targets: [N, kind]")
    view = replace(data.views["spectra"], reading={"scale": 100})
    targets = data.targets | {"N": Target("regression", "%", ("plant",))}
    data = replace(data, views={"spectra": view}, targets=targets, left_out={"wr": "flat"})
    save_dataset(data, tmp_path / "a")
    again = read_dataset(tmp_path / "a")
    save_dataset(again, tmp_path / "b")
    for part in ("targets", "notes", "grouping", "left_out"):
        assert getattr(again, part) == getattr(data, part)
    assert again.views["spectra"].reading == {"scale": 100}
    assert_array_equal(again.views["spectra"].values, data.views["spectra"].values)
    pd.testing.assert_frame_equal(again.views["spectra"].meta, data.views["spectra"].meta)
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
    with pytest.raises(InputError, match="holds other files"):
        save_dataset(data, tmp_path)


def test_a_blank_group_is_refused_only_in_a_row_that_has_a_target(tmp_path):
    key = "group: plant"
    rows = (f"s{n},p{n // 2},{n},0.1,0.2,0.3,0.4,0.5\n" for n in range(12))
    table = "id,plant,N,500,600,700,800,900\n" + "".join(rows) + "extra,,{},0.1,0.2,0.3,0.4,0.5\n"
    meta = load(tmp_path, FILES + f"target: N\n{key}", table.format("")).views["spectra"].meta
    assert meta.group[:12].nunique() == 6
    with pytest.raises(InputError, match="'plant' is empty for extra"):
        load(tmp_path, FILES + f"target: N\n{key}", table.format(3))
