"""Lab values and codes arrive as they were meant, or the read stops."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from phytospec.cli import main
from phytospec.datasets.load import dataset_of
from phytospec.errors import InputError
from phytospec.io import read_spectra

CASES = Path(__file__).parent / "sheets"
NITROGEN = [4.37, 2.71, 1.68, 1.57]
NITROGEN_3 = [4.366, 2.714, 1.684, 1.574]


@pytest.fixture(params=["python", "command"])
def read(request, tmp_path, capsys):
    """Return the metadata that Python reads, or that `convert` writes."""

    def metadata(path, **options):
        if request.param == "python":
            return read_spectra(path, **options).meta
        words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        if main(["convert", str(path), "--out", str(tmp_path / "out.csv"), "--force", *words]):
            raise InputError(capsys.readouterr().err)
        return read_spectra(tmp_path / "out.csv").meta

    return metadata


def write_spectra(folder, **columns):
    table = pd.DataFrame(columns).assign(**{"400": 0.05, "550": 0.12, "800": 0.45})
    table.to_csv(folder / "spectra.csv", index=False)
    return folder / "spectra.csv"


def write_lab(folder, form, **columns):
    path = folder / ("lab.xlsx" if form == "xlsx" else "lab.csv")
    if form == "xlsx":
        pd.DataFrame(columns).to_excel(path, index=False)
    else:
        pd.DataFrame(columns).to_csv(path, sep=form, index=False)
    return path


@pytest.fixture
def column(read, tmp_path):
    """Read cells as one column of a lab sheet, beside another that repeats one cell."""

    def joined(cells, form=",", beside="x", title="v", **options):
        ids = [f"s{n}" for n in range(len(cells))]
        lab = write_lab(tmp_path, form, id=ids, other=beside, **{title: cells})
        return read(write_spectra(tmp_path, id=ids), labels=lab, **options)[title].tolist()

    return joined


@pytest.mark.parametrize(
    ("spectra", "sheet", "options", "name", "first"),
    [
        ("spectra_leaf_id.csv", "same_name.csv", {}, "N", NITROGEN),
        ("spectra.csv", "two_years.xlsx", {"labels_sheet": "2024"}, "N", NITROGEN),
        ("spectra.csv", "comma3_all.csv", {"decimal": "comma"}, "N", NITROGEN_3),
        ("spectra.csv", "comma3.csv", {"decimal": "comma"}, "N", [2.345, *NITROGEN_3[1:]]),
        ("spectra12.csv", "thousands_points.xlsx", {}, "area", [2183.2, 1357, 842.2, 787.2]),
    ],
)
def test_sheets_that_settle_their_values(read, spectra, sheet, options, name, first):
    assert read(CASES / spectra, labels=CASES / sheet, **options)[name][:4].tolist() == first


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("two_years.xlsx", "sheets '2023' and '2024' match 30 and 30.*--labels-sheet"),
        ("comma3_all.csv", "column 'N': '4,366'.*--decimal"),
        ("comma3.csv", "'2,345'.*--decimal"),
    ],
)
def test_sheets_that_leave_doubt(read, sheet, message):
    with pytest.raises(InputError, match=message):
        read(CASES / "spectra.csv", labels=CASES / sheet)


def test_codes_in_a_table_of_spectra(read):
    meta = read(CASES / "codes.csv")
    assert meta["plot"].tolist() == ["1.1", "1.10", "2.1", "2.10"]
    assert meta["line"].tolist() == ["1E3", "2E4", "1E2", "10E1"]
    assert meta["trt"].tolist() == ["+N", "-N", "Na", "K"]
    assert meta["water"].tolist() == [50, 100, 50, 100]


@pytest.mark.parametrize(
    ("cells", "how", "right"),
    [
        ("4,366 2,71", {"form": ";", "beside": "43.7"}, [4.366, 2.71]),
        ("4,366 2,714", {"form": ";"}, [4.366, 2.714]),
        ("4.366 2.714", {"form": ";"}, [4.366, 2.714]),
        ("4,366 2,714", {"form": "\t", "beside": "43,7"}, [4.366, 2.714]),
        ("1,357 2,183", {"beside": "2,572.5"}, [1357, 2183]),
        ("1.357 2.183", {"form": ";", "beside": "2.572,5"}, [1357, 2183]),
        ("1,357 842.2 787.5", {}, [1357, 842.2, 787.5]),
        ("1.357 842,2 787", {"form": ";", "beside": "0.5"}, [1357, 842.2, 787]),
        ("1.357 1.200.000 900", {"form": "xlsx"}, [1357, 1200000, 900]),
        ("1.357 2.183", {"form": "xlsx", "beside": "0,5", "decimal": "comma"}, [1357, 2183]),
        ("1,357 2,183", {"form": "xlsx", "decimal": "point"}, [1357, 2183]),
        ("4.366 2.714", {"beside": "43.7", "decimal": "comma"}, [4.366, 2.714]),
        ("4.366 2,71 1.5", {"form": "xlsx"}, [4.366, 2.71, 1.5]),
        ("1.357 842 787", {}, [1.357, 842, 787]),
        ("27% 44 0", {}, [27, 44, 0]),
        ("1.5 1.50 2.25", {}, [1.5, 1.5, 2.25]),
        ("1.10 2.10 3.15", {}, [1.1, 2.1, 3.15]),
        ("1E-2 2.5E3 1e5", {}, [0.01, 2500, 100000]),
    ],
)
def test_numbers(column, cells, how, right):
    assert column(cells.split(), **how) == right


@pytest.mark.parametrize(
    ("cells", "how", "message"),
    [
        ("2,345 2.71 1.68", {}, "'2,345'.*--decimal"),
        ("2,345 2.714", {"form": ";"}, "--decimal"),
        ("1.357 842 787", {"form": ";"}, "'1.357'.*--decimal"),
        ("1,357 842 787", {"form": ";"}, "'1,357'.*--decimal"),
        ("1.357 2.183", {"form": "xlsx", "beside": "0,5"}, "'1.357'.*--decimal"),
        ("27% 0.44 0.31", {"form": "xlsx"}, "'27%' stands beside '0.44'"),
        ("270% 2.5", {}, "write all with %"),
    ],
)
def test_numbers_in_doubt(column, cells, how, message):
    with pytest.raises(InputError, match=message):
        column(cells.split(), **how)


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("v", "1.9 1.10 1.11"),
        ("v", " ".join(f"3.{n}" for n in range(1, 41))),
        ("Plot No.", "1.50 3.45"),
        ("tray_id", "1e2 3e1"),
        ("v", "1E2 17 4E10"),
        ("v", "Na Nan None ND"),
        ("v", "+ - +/- ++"),
        ("v", "10² 10³"),
    ],
)
def test_codes_stay_as_typed(column, title, cells):
    assert column(cells.split(), title=title) == cells.split()


@pytest.mark.parametrize("seed", range(5))
def test_no_way_of_writing_a_column_changes_its_values_unseen(tmp_path, seed):
    rng, ids, n_read = np.random.default_rng(seed), [f"s{n}" for n in range(30)], 0
    spectra = write_spectra(tmp_path, id=ids)
    for _ in range(12):
        digits = rng.integers(1, 5)
        values = (10 ** rng.uniform(-1, 4) * rng.uniform(1, 4, len(ids))).round(digits)
        marks = str.maketrans(",.", rng.choice([",.", ".,"]))
        cells = [f"{value:{rng.choice(['', ','])}}".removesuffix(".0") for value in values]
        if rng.random() < 0.5:
            cells = [f"{value:,.{digits}f}" for value in values]
        form, beside = rng.choice([",", ";", "\t", "xlsx"]), rng.choice(["x", "0.5", "0,5"])
        lab = write_lab(tmp_path, form, id=ids, other=beside, v=[c.translate(marks) for c in cells])
        try:
            found = read_spectra(spectra, labels=lab).meta["v"]
        except InputError as error:
            assert "--decimal" in str(error)
        else:
            np.testing.assert_array_equal(found, values)
            n_read += 1
    assert n_read >= 9


@pytest.mark.parametrize("cells", ["+ - - - + -", "+ + + - + -", "none none mild"])
def test_plus_and_minus_are_classes(tmp_path, cells):
    signs = cells.split() * 8
    path = write_spectra(tmp_path, id=[f"s{n}" for n in range(len(signs))], virus=signs)
    spectra = read_spectra(path)
    spectra.values[:] += np.random.default_rng(0).uniform(0, 0.02, spectra.values.shape)
    dataset = dataset_of(spectra, "virus", independent=True)
    assert dataset.targets["virus"].task == "classification"
    assert dataset.views["spectra"].meta["virus"].tolist() == signs


def test_plus_and_minus_through_the_commands(tmp_path):
    rng = np.random.default_rng(0)
    signs = rng.permutation(["+"] * 12 + ["-"] * 18)
    table = pd.read_csv(CASES / "spectra.csv")
    table.iloc[:, 3:6] += np.outer(signs == "+", [0.1, 0.2, 0.1])
    table.assign(virus=signs).to_csv(data := tmp_path / "leaves.csv", index=False)
    options = ["--target", "virus", "--papers", "--save", "baseline", "--independent"]
    assert not main(["compare", str(data), "--out", str(tmp_path / "out"), *options])
    out = tmp_path / "calls.csv"
    assert not main(["predict", str(tmp_path / "out/model"), str(data), "--out", str(out)])
    assert pd.read_csv(out)["virus"].tolist() == signs.tolist()


COUNT = list(range(1, 11))
LEAVES = [3, 9, 1, 7, 5, 10, 2, 8, 4, 6]


@pytest.mark.parametrize(
    ("spectra", "sheet"),
    [
        ({"leaf_id": COUNT}, {"ID": COUNT, "Leaf_ID": [*LEAVES[:-1], 99]}),
        ({"id": COUNT}, {"No.": COUNT, "id": LEAVES}),
        ({"id": COUNT}, {"": range(10), "leaf": LEAVES}),
        ({"id": COUNT}, {"id": LEAVES, "plant_id": [n // 2 for n in LEAVES]}),
        ({"id": COUNT}, {"id": LEAVES, "sample": LEAVES}),
    ],
)
def test_a_running_number_is_not_the_key(read, tmp_path, spectra, sheet):
    lab = write_lab(tmp_path, ",", **sheet, N=[n + 0.5 for n in LEAVES])
    nitrogen = read(write_spectra(tmp_path, **spectra), labels=lab)["N"]
    assert nitrogen[:5].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]


@pytest.mark.parametrize(
    ("spectra", "sheet", "option"),
    [
        ({"id": COUNT}, {"ID": COUNT, "leaf_id": LEAVES}, {"labels_id": "leaf_id"}),
        ({"id": COUNT}, {"ID": COUNT, "leaf_id": [*LEAVES[:-1], 99]}, {"labels_id": "leaf_id"}),
        ({"id": COUNT}, {"No": COUNT, "leaf": LEAVES}, {"labels_id": "leaf"}),
        ({"ID": COUNT[::-1], "leaf": COUNT}, {"leaf": LEAVES}, {"id_column": "leaf"}),
        ({"ID": COUNT[::-1], "tag": COUNT}, {"ID": COUNT, "tag": LEAVES}, {"id_column": "tag"}),
    ],
)
def test_two_ways_to_join_stop_until_one_is_chosen(read, tmp_path, spectra, sheet, option):
    path = write_spectra(tmp_path, **spectra)
    lab = write_lab(tmp_path, ",", **sheet, N=[n + 0.5 for n in LEAVES])
    with pytest.raises(InputError, match="--" + next(iter(option)).replace("_", "-")):
        read(path, labels=lab)
    assert read(path, labels=lab, **option)["N"][:5].tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]


@pytest.mark.parametrize("n_rows", [2, 9])
def test_a_second_sheet_matters_if_it_fits_nearly_as_well(tmp_path, n_rows):
    path, table = tmp_path / "lab.xlsx", pd.DataFrame({"id": COUNT, "N": 1.5})
    with pd.ExcelWriter(path) as book:
        table[:n_rows].assign(N=2.5).to_excel(book, sheet_name="reruns", index=False)
        for name in ("lab", "copy"):
            table.to_excel(book, sheet_name=name, index=False)
    spectra = write_spectra(tmp_path, id=COUNT)
    if n_rows == 9:
        with pytest.raises(InputError, match="'lab' and 'reruns' match 10 and 9"):
            read_spectra(spectra, labels=path)
    else:
        joined = read_spectra(spectra, labels=path)
        assert (joined.meta["N"] == 1.5).all()
        assert "lab.xlsx, sheet 'lab', is joined" in " ".join(joined.notes)
