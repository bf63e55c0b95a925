"""Tables as people save them."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from phytospec.errors import InputError
from phytospec.io import read_spectra, write_spectra
from phytospec.io.text import decode


@pytest.fixture
def read(tmp_path):
    def read_text(content, **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_spectra(path, **options)

    return read_text


def assert_is_table(spectra, table):
    np.testing.assert_allclose(spectra.values, table.iloc[:, 3:].to_numpy())
    np.testing.assert_allclose(spectra.wavelengths, np.arange(400, 2501, 50))
    pd.testing.assert_frame_equal(
        spectra.meta, table[["id", "species", "chl"]], check_column_type=False
    )


def as_text(table, **how):
    return table.to_csv(index=False, **how)


def renamed(table, name):
    return table.rename(columns=lambda band: name(band) if isinstance(band, int) else band)


SAVED = {
    "clean": as_text,
    "semicolons": lambda t: as_text(t, sep=";"),
    "decimal commas": lambda t: as_text(t, sep=";", decimal=","),
    "tabs and decimal commas": lambda t: as_text(t, sep="\t", decimal=","),
    "quoted decimal commas": lambda t: as_text(t, decimal=","),
    "all quoted": lambda t: as_text(t, quoting=csv.QUOTE_ALL),
    "spaces": lambda t: as_text(t, sep=" ", na_rep="NA"),
    "BOM and CRLF": lambda t: as_text(t, lineterminator="\r\n").encode("utf-8-sig"),
    "title": lambda t: "Leaf trial 2024, site 3\n\n" + as_text(t),
    "title with commas": lambda t: "Oak, bean\nJune, July\n" + as_text(t, sep=";", decimal=","),
    "empty rows": lambda t: as_text(t).replace("\n", "\n\n,,,\n"),
    "footnote": lambda t: as_text(t) + "Measured in June\n",
    "mean row": lambda t: as_text(t) + "Mean,,1" + ",0.3" * 43 + "\n",
    "repeated header": lambda t: as_text(t[:2]) + as_text(t[2:]),
    "upper-case id": lambda t: as_text(t.rename(columns={"id": "ID"})),
    "X names": lambda t: as_text(renamed(t, "X{}".format)),
    "Wave names": lambda t: as_text(renamed(t, lambda w: f"WAVE_{w}" if w % 100 else f"wave_{w}")),
    "nm names": lambda t: as_text(renamed(t, "{} nm".format)),
    "micrometres": lambda t: as_text(renamed(t, lambda w: f"{w / 1000:.3f}")),
    "micrometres with commas": lambda t: as_text(
        renamed(t, lambda w: f"{w / 1000:.3f}".replace(".", ",")), sep=";", decimal=","
    ),
    "thousands in names": lambda t: as_text(renamed(t, "{:,}".format)),
    "wavenumbers": lambda t: as_text(renamed(t, lambda w: f"{1e7 / w:.6f} cm-1")),
    "bands sorted as text": lambda t: as_text(t[[*t.columns[:3], *sorted(t.columns[3:], key=str)]]),
    "bands reversed": lambda t: as_text(t[[*t.columns[:3], *t.columns[:2:-1]]]),
    "metadata last": lambda t: as_text(t[[*t.columns[3:], *t.columns[:3]]]),
    "percent": lambda t: as_text(pd.concat([t.iloc[:, :3], t.iloc[:, 3:] * 100], axis=1)),
    "samples in columns": lambda t: t.set_index("id").T.to_csv(index_label="Wavelength"),
    "untitled columns": lambda t: t.set_index("id").T.to_csv(sep=";"),
    "row names from R": lambda t: t.set_index("id").to_csv(index_label=False),
    "columns from R": lambda t: t.set_index("id").T.to_csv(index_label=False),
    "long": lambda t: as_text(t.melt(["id", "species", "chl"], var_name="nm", value_name="value")),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_saved_differently_gives_the_same_result(read, table, how):
    spectra = read(SAVED[how](table))
    assert spectra.quantity == "reflectance"
    assert_is_table(spectra, table)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "été à côté"),
        ("utf-16", "茄子"),
        ("cp1252", "Hyytiälä été"),
        ("gb18030", "茄子叶片"),
        ("gb18030", "健康"),
        ("gb18030", "高"),
        ("gb18030", "苎麻"),
        ("cp1252", "Größe"),
    ],
)
def test_excels_encodings(read, table, encoding, name):
    table.loc[0, "species"] = name
    assert_is_table(read(as_text(table).encode(encoding)), table)


@given(st.text(st.characters(min_codepoint=128, codec="utf-8"), min_size=1, max_size=3))
@example("茄")
def test_utf8_is_never_taken_for_another_encoding(name):
    text = f"id,kind,400,500,600\na,{name},0.1,0.2,0.3\n"
    assert decode(text.encode(), Path("a.csv")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ending", ["", "\n\x1a", "\n" + "\0" * 10_000])
def test_the_only_accent_may_end_a_long_file(encoding, ending):
    text = "id,kind\n" + "leaf,oak\n" * 30_000 + "last,café" + ending
    assert decode(text.encode(encoding), Path("a.csv")) == text


@pytest.mark.parametrize("line", ["{}\t {}", "{};{}", "{} {}", "{}| {}"])
@pytest.mark.parametrize("mark", ".,")
def test_two_bare_columns_are_parted_at_their_separator(read, leaf, line, mark):
    grid = np.arange(400, 1000, 5)
    values = leaf(grid).round(4)
    text = "\n".join(map(line.format, grid, values, strict=True)).replace(".", mark)
    np.testing.assert_allclose(read(text).values[0], values)


def test_encoding_can_be_named(read, table):
    table.loc[0, "species"] = "дуб"
    assert_is_table(read(as_text(table).encode("cp1251"), encoding="cp1251"), table)


def test_a_workbook_finds_its_sheet_of_spectra(tmp_path, table):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        table.iloc[:, :3].assign(n=[1.5, 2, 3, 4]).to_excel(book, sheet_name="lab", index=False)
        table.to_excel(book, sheet_name="scans", index=False, startrow=2, startcol=1)
    assert_is_table(read_spectra(path), table)
    assert read_spectra(path, labels=path).meta["n"].tolist() == [1.5, 2, 3, 4]
    with pytest.raises(InputError, match="did you mean 'scans'"):
        read_spectra(path, sheet="scan")


@pytest.mark.parametrize("trait", ["NDVI680800", "R550", "N15", "2019", "Chl1"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_trait_is_never_a_band(read, leaf, trait, is_first):
    grid = np.arange(400, 1001)
    table = pd.DataFrame([leaf(grid)], columns=grid)
    table.insert(0 if is_first else len(grid), trait, 0.5)
    spectra = read(table)
    assert spectra.wavelengths.tolist() == grid.tolist()
    assert spectra.meta[trait].tolist() == [0.5]


@pytest.mark.parametrize("corner", ["id", "Wavelength", ""])
@pytest.mark.parametrize("in_columns", [False, True])
def test_numbered_samples_are_not_taken_for_wavelengths(read, leaf, corner, in_columns):
    grid, ids = np.arange(700, 1000, 2), np.arange(1001, 1031)
    brightness = np.random.default_rng(0).uniform(0.7, 1.2, len(ids))
    table = pd.DataFrame([leaf(grid, factor) for factor in brightness], ids, grid)
    spectra = read((table.T if in_columns else table).to_csv(index_label=corner))
    assert spectra.wavelengths.tolist() == grid.tolist()
    assert spectra.meta["id"].tolist() == ids.astype(str).tolist()


def test_row_numbers_are_not_ids(read, table):
    spectra = read(table.rename(columns={"id": "leaf"}).to_csv())
    assert spectra.meta["id"].tolist() == table["id"].tolist()


def test_numbered_rows_from_r_are_not_bands(read):
    rows = "".join(f'"{n + 1}" {400 + n} 0.1 0.2\n' for n in range(30))
    spectra = read('"wl" "a" "b"\n' + rows)
    assert (spectra.wavelengths[0], spectra.meta["id"].tolist()) == (400, ["a", "b"])


def test_few_bands_beside_numbered_plots(read):
    rows = "".join(f"{plot},0.04,0.1{plot % 7},0.05,0.3,0.45\n" for plot in range(201, 240))
    assert read("plot,475,560,668,717,840\n" + rows).values.shape == (39, 5)


@pytest.mark.parametrize("name", ["Band{}", "band_{}", "X{}", "{}"])
def test_numbered_bands_are_marked_as_such(read, table, name):
    spectra = read(renamed(table, lambda w: name.format(w // 50 - 7)))
    assert not spectra.has_wavelengths
    assert spectra.wavelengths.tolist() == list(range(1, 44))


def test_two_sets_of_bands_need_a_choice(read, table):
    both = pd.concat(
        [renamed(table, "R{}".format), renamed(table.iloc[:, 3:] / 2, "T{}".format)], axis=1
    )
    with pytest.raises(InputError, match="--band-prefix"):
        read(both)
    np.testing.assert_allclose(read(both, band_prefix="T").values, table.iloc[:, 3:] / 2)


@pytest.mark.parametrize(
    ("change", "options", "quantity", "scale"),
    [
        (lambda r: -np.log10(r), {}, "absorbance", 1),
        (lambda r: 1 - 2 * np.log10(r), {}, "absorbance", 1),
        (lambda r: r * 10000, {}, "counts", 1),
        (lambda r: r * 10000, {"quantity": "reflectance"}, "reflectance", 10000),
        (lambda r: r * 255, {"scale": 255}, "reflectance", 255),
        (lambda r: r * 8, {}, "unknown", 1),
        (lambda r: r - 0.4, {}, "unknown", 1),
        (lambda r: r, {"quantity": "radiance"}, "radiance", 1),
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_quantity_and_scale_are_shown_and_survive_a_round_trip(
    read, table, tmp_path, change, options, quantity, scale, suffix
):
    stored = change(table.iloc[:, 3:])
    spectra = read(pd.concat([table.iloc[:, :3], stored], axis=1), **options)
    assert any(note.startswith(f"Values are {quantity}") for note in spectra.notes)
    write_spectra(spectra, tmp_path / f"out{suffix}")
    for result in (spectra, read_spectra(tmp_path / f"out{suffix}")):
        assert result.quantity == quantity
        np.testing.assert_allclose(result.values, stored / scale)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_metadata_survive_a_round_trip(read, table, tmp_path, suffix):
    table = renamed(table, lambda w: f"Band{w // 50 - 7}").assign(
        code=["01", "02", "10", "11"],
        note=["=1+1", "-x", "None", "茄子"],
        plot=["1", "2", "", "4"],
        genotype=["AaBb", "aabb", "AABB", "aabb"],
    )
    spectra = read(table)
    for name in ("code", "note", "genotype"):
        assert spectra.meta[name].tolist() == table[name].tolist()
    write_spectra(spectra, tmp_path / f"out{suffix}")
    again = read_spectra(tmp_path / f"out{suffix}")
    pd.testing.assert_frame_equal(again.meta, spectra.meta)
    np.testing.assert_array_equal(again.values, spectra.values)
    assert not again.has_wavelengths


def test_spellings_of_one_class_are_read_alike(read, table):
    spectra = read(table.assign(species=["Oak", "oak", "oak", "bean"]))
    assert spectra.meta["species"].tolist() == ["oak", "oak", "oak", "bean"]
    assert "'Oak' as 'oak'" in " ".join(spectra.notes)


@pytest.mark.parametrize("cell", ["", "NA", "#DIV/0!", "-9999", "-1.23e34", "inf", "65535"])
def test_no_data_becomes_missing_and_is_named(read, table, cell):
    table = table.astype(object)
    table.loc[1, 550] = cell
    spectra = read(table, no_data=65535)
    assert np.argwhere(np.isnan(spectra.values)).tolist() == [[1, 3]]
    assert "1 value missing, in 1 band (550) of 1 spectrum: 008." in spectra.notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        pytest.param("1," * 200_000, "columns are over the limit", id="too wide"),
        ("id,400,500,600\n", "line 1: no spectra follow"),
        ("id,400,500,600\na,0.1,oops,0.3\n", "line 2, column '500': 'oops' is not a number"),
        ("id,400,500,600\na,0.1,0.2,0.3\nb,0.1,0.", "line 3: has 3 cells .* cut short"),
        ("id,400,500,600\na,0.1,0.2,0.3\nb,1,0.1,0.2,0.3\n", "line 3: .* stray separator"),
        ('id,400,500,600\n"a,0.1,0.2,0.3\nb,0.1,0.2,0.3\n', "line 2: a quotation mark"),
        ("id,n,p,k\na,200,300,400\nb,210,310,410\n", "found no header"),
        ("Plot,chl\n201,3.5\n202,4.5\n203,2.5\n", "found no header"),
        ("id,nm,value\na,400,.1\na,410,.1\na,400,.2\n", "line 4: 'a' has a second value"),
        ('id,400,500,600\na,"1,234","2,345","3,456"\n', "--decimal"),
    ],
)
def test_bad_tables_are_refused_with_the_place_and_cause(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(content)


def test_a_column_of_points_among_decimal_commas_is_not_guessed(read):
    content = "id;n;400;500;600\na;1.869;0,1;0,2;0,3\nb;{};0,2;0,3;0,4\n"
    with pytest.raises(InputError, match=r"table\.csv, column 'n': '1\.869' has a point"):
        read(content.format("1.455"))
    assert read(content.format("1.455"), decimal="comma").meta["n"].tolist() == [1869, 1455]
    assert read(content.format("987")).meta["n"].tolist() == [1869, 987]
    assert read(content.format("0.455")).meta["n"].tolist() == [1.869, 0.455]
