"""Joining lab sheets."""

import numpy as np
import pandas as pd
import pytest

from phytospec.errors import InputError
from phytospec.io import ReadOptions, read_spectra
from phytospec.io.lab_sheets import join_labels
from phytospec.spectra import Spectra


@pytest.fixture
def join(tmp_path):
    def joined(text, ids=("007", "008", "010"), **options):
        meta = pd.DataFrame({"id": ids, "file": [f"june/scan{name}.asd" for name in ids]})
        spectra = Spectra(np.zeros((len(ids), 2)), np.array([400.0, 500.0]), meta)
        (tmp_path / "lab.csv").write_text(text, encoding="utf-8")
        return join_labels(spectra, tmp_path / "lab.csv", ReadOptions(**options))

    return joined


@pytest.mark.parametrize(
    "text",
    [
        "id,chl\n010,3.5\n007,1.5\n008,1234.5\n",
        "Leaf;chl\r\n10;3,5\r\n7;1,5\r\n8;1.234,5\r\n",
        'chl,Sample ID\n3.5,010\n1.5,007\n"1,234.5",008\n',
        "chl,scan\n3.5,SCAN010.ASD\n1.5,C:\\data\\scan007.asd\n1234.5,scan008\n",
        "Lab values, June\n\nleaf,chl\n,ug/cm2\n010,3.5\n\n007,1.5\n008,1234.5\nTotal,1239.5\n",
        "n\tid\tchl\n7\t010\t3.5\n8\t007\t1.5\n10\t008\t1234.5\n",
        "id,chl\n010,3.5\n007,1.5\n008,1234.5\n007,1.50\n",
    ],
)
def test_sheets_as_people_keep_them(join, text):
    meta = join(text).meta
    assert meta["id"].tolist() == ["007", "008", "010"]
    assert meta["chl"].tolist() == [1.5, 1234.5, 3.5]


def test_what_does_not_match_is_kept_counted_and_named(join):
    spectra = join("id,chl\n007,1.5\n008,n.d.\n099,2.5\n")
    np.testing.assert_array_equal(spectra.meta["chl"], [1.5, np.nan, np.nan])
    assert "1 spectrum without a row in lab.csv: 010." in spectra.notes
    assert "1 row of lab.csv without a spectrum: 099." in spectra.notes
    assert "The column 'chl' is empty for 1 sample: 008." in spectra.notes


def test_samples_that_differ_only_in_spelling_stay_apart(join):
    meta = join("id,chl\na1,1.5\n7,2.5\n", ids=("a1", "A1", "7", "007")).meta
    np.testing.assert_array_equal(meta["chl"], [1.5, np.nan, 2.5, np.nan])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,chl\n007,1.5\n007,2.5\n", {}, "1 id with rows that disagree: 007"),
        ("id,chl\na,1.5\nb,2.5\n", {}, "no id matches; the spectra are called 007"),
        ("leaf,chl\n007,1.5\n", {"labels_id": "leaves"}, "did you mean 'leaf'"),
        ("id,chl\n007,1,5\n008,2,5\n", {}, "line 2: .* decimal comma"),
        ("id\tchl\n007\t1,234\n", {}, "--decimal"),
    ],
)
def test_bad_sheets_are_refused(join, text, options, message):
    with pytest.raises(InputError, match=rf"lab\.csv.*{message}"):
        join(text, **options)


@pytest.mark.parametrize("n_bands", [20, 200])
def test_the_lab_sheet_may_share_a_workbook_with_the_spectra(tmp_path, n_bands):
    path, ids = tmp_path / "trial.xlsx", pd.Index(["a", "b", "c"], name="id")
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(0.3, ids, range(400, 400 + n_bands)).to_excel(book, sheet_name="scans")
        pd.DataFrame({"chl": [1.5, 2.5]}, ids[:2]).to_excel(book, sheet_name="lab")
    meta = read_spectra(path, labels=path).meta
    assert list(meta) == ["id", "chl"]
    np.testing.assert_array_equal(meta["chl"], [1.5, 2.5, np.nan])
