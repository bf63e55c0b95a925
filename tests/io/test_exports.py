"""Files as instruments and people really save them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from phytospec.cli import main
from phytospec.datasets.load import load_views
from phytospec.errors import InputError
from phytospec.io import read_spectra, write_spectra

FILES = Path(__file__).with_name("files")
EXPECTED = json.loads((FILES / "expected.json").read_text())
NEEDED = {
    "wavenumbers_bare_rows.csv": {"axis_unit": "cm-1"},
    "wavenumbers_bare_two_columns.csv": {"axis_unit": "cm-1"},
    "wavenumbers_bare_mid_infrared.csv": {"axis_unit": "cm-1"},
    "no_header_target_last.csv": {"no_header": True, "meta_columns": [-1]},
    "no_wavelength_column.csv": {"layout": "columns"},
}
UNTOLD_QUANTITY = (
    "wavenumbers_bare_mid_infrared.csv",
    "no_header_target_last.csv",
    "absorbance_740_1070.csv",
    "small_counts.csv",
)
GRID = np.arange(400.0, 2401, 20)


@pytest.fixture
def leaves(leaf):
    return np.array([leaf(GRID, brightness) for brightness in (1, 0.8, 1.1, 0.9)]).round(5)


@pytest.fixture
def save(tmp_path):
    def save_rows(*rows, name="table.csv"):
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return tmp_path / name

    return save_rows


@pytest.mark.parametrize("name", EXPECTED)
def test_each_export_gives_its_values(name, tmp_path):
    expected = EXPECTED[name]
    options = expected.get("options", NEEDED.get(name, {}))
    spectra = read_spectra(FILES / name, **options)
    if name in UNTOLD_QUANTITY:
        assert spectra.quantity == "unknown"
        assert spectra.values[0, 0] == pytest.approx(expected["first_value"])
        spectra = read_spectra(FILES / name, **options, quantity=expected["quantity"])
    write_spectra(spectra, tmp_path / "again.csv")
    for read in (spectra, read_spectra(tmp_path / "again.csv")):
        assert read.values.shape == (expected["spectra"], expected["bands"])
        assert read.values[0, 0] == pytest.approx(expected["first_value"], abs=5e-5)
        assert read.quantity == expected["quantity"]
        ends = read.wavelengths[[0, -1]].tolist() if read.has_wavelengths else [None, None]
        assert ends == pytest.approx([expected["first_nm"], expected["last_nm"]])
        assert read.meta["id"].tolist() == expected.get("ids", spectra.meta["id"].tolist())


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("wavenumbers_bare_rows.csv", "--axis-unit"),
        ("wavenumbers_bare_two_columns.csv", "--axis-unit"),
        ("wavenumbers_bare_mid_infrared.csv", "--axis-unit"),
        ("no_header_target_last.csv", "--layout"),
        ("no_wavelength_column.csv", "--layout"),
        ("scio_export.csv", "--band-prefix"),
    ],
)
def test_what_a_file_leaves_open_is_asked_for(name, option):
    with pytest.raises(InputError, match=option):
        read_spectra(FILES / name)


def test_the_command_and_a_description_take_the_same_options(tmp_path):
    path, out = FILES / "no_header_target_last.csv", tmp_path / "out.csv"
    words = ["--no-header", "--meta-columns", "-1", "--wavelengths", "1100", "1680"]
    assert main(["convert", str(path), "--out", str(out), *words]) == 0
    (tmp_path / "a.csv").write_bytes(path.read_bytes())
    keys = "path: a.csv, no_header: true, meta_columns: [-1], wavelengths: [1100, 1680]"
    (tmp_path / "dataset.yaml").write_text(f"files: {{{keys}}}\ntarget: column_31")
    for spectra in (read_spectra(out), load_views(tmp_path / "dataset.yaml")["spectra"]):
        assert spectra.wavelengths.tolist() == list(range(1100, 1681, 20))
        assert spectra.meta["column_31"].tolist()[-2:] == [14.6, 9.2]
        assert spectra.quantity == "absorbance"


SUBHEADINGS = {
    "units": ["", *["%"] * len(GRID)],
    "types": ["text", *["float"] * len(GRID)],
    "wavenumbers": ["", *(1e7 / GRID).round()],
    "micrometres": ["um", *GRID / 1000],
    "band numbers": ["band", *range(1, len(GRID) + 1)],
    "widths": ["FWHM", *[9.5] * len(GRID)],
}


@pytest.mark.parametrize("kind", SUBHEADINGS)
def test_a_second_header_row_is_no_spectrum(save, leaves, kind):
    rows = ([f"s{n}", *row] for n, row in enumerate(leaves))
    spectra = read_spectra(save(["id", *GRID], SUBHEADINGS[kind], *rows))
    np.testing.assert_allclose(spectra.values, leaves)


def test_wavelengths_may_stand_under_numbered_names(save, leaves):
    spectra = read_spectra(save([f"V{n + 1}" for n in range(len(GRID))], GRID, *leaves))
    assert (len(spectra), spectra.wavelengths.tolist()) == (4, GRID.tolist())


@pytest.mark.parametrize(("step", "corner"), [(0.26, "wl"), (0.26, ""), (1, "wl"), (3, "")])
@pytest.mark.parametrize("in_columns", [False, True])
def test_an_axis_may_start_below_150_nm(save, leaf, step, corner, in_columns):
    grid = np.arange(120, 1000, step).round(2)
    table = np.column_stack([grid, *(leaf(grid, 1 - n / 20) for n in range(4))]).tolist()
    rows = [[corner, "v1", "v2", "v3", "v4"], *table]
    spectra = read_spectra(save(*(rows if in_columns else zip(*rows, strict=True))))
    assert spectra.has_wavelengths and spectra.wavelengths.tolist() == grid.tolist()
    assert len(spectra) == 4


@pytest.mark.parametrize(
    ("titles", "options", "column", "quantity"),
    [
        (["Dark", "Reference", "Sample", "Transmittance (%)"], {}, 3, "transmittance"),
        (["Absorbance", "Reflectance", "Intensity"], {}, 1, "reflectance"),
        (["Absorbance", "Reflectance"], {"quantity": "absorbance"}, 0, "absorbance"),
        (["Sample", "Dark", "Reference"], {}, 0, "counts"),
        (["Raw", "Dark", "Irradiance"], {}, 2, "radiance"),
    ],
)
def test_a_scan_with_its_signals_is_one_spectrum(save, leaves, titles, options, column, quantity):
    scale = 100 if "%" in titles[-1] else 1
    table = np.column_stack([GRID, scale * leaves[: len(titles)].T])
    spectra = read_spectra(save(["Wavelength", *titles], *table), **options)
    np.testing.assert_allclose(spectra.values, leaves[[column]])
    assert spectra.quantity == quantity


def test_a_second_axis_is_no_sample_and_names_may_stand_above_the_axes(save, leaves):
    path = save(["nm", "cm-1", "a", "b"], *np.column_stack([GRID, 1e7 / GRID, leaves[:2].T]))
    np.testing.assert_allclose(read_spectra(path).values, leaves[:2])
    table = np.column_stack([GRID, leaves[0], GRID, leaves[1]])
    spectra = read_spectra(save(["a", "", "b", ""], ["nm", "%T", "nm", "%T"], *table))
    assert (spectra.meta["id"].tolist(), spectra.quantity) == (["a", "b"], "transmittance")


@pytest.mark.parametrize("separator", ["\t ", "  "])
def test_micrometres_in_widening_steps_under_a_preamble(tmp_path, leaf, separator):
    grid = np.r_[np.arange(350, 2501), 1e7 / np.arange(3998, 500, -2)][::-1].round(1)
    rows = (f"{w / 1000:.4f}{separator}{100 * leaf(w):.5f}\n" for w in grid)
    preamble = "Name: oak\nWavelength Range: ALL\nY Units: Reflectance (percent)\n\n"
    (tmp_path / "oak.txt").write_text(preamble + "".join(rows))
    np.testing.assert_allclose(read_spectra(tmp_path / "oak.txt").wavelengths, grid[::-1])


def test_samples_beside_a_reference_stay_samples(save, leaves):
    table = np.column_stack([GRID, leaves.T])
    assert len(read_spectra(save(["nm", "white", "sample", "oak", "ash"], *table))) == 4


def test_a_second_block_of_other_samples_is_not_dropped(save, leaves):
    blocks = [[[f"Sample {n}"], ["nm", "R"], *zip(GRID, leaves[n], strict=True)] for n in (1, 2)]
    with pytest.raises(InputError):
        read_spectra(save(*blocks[0], *blocks[1]))


def test_declared_transmittance_is_no_replicate_of_reflectance(save, leaves):
    front = [["#---"], ["#spectra_types:"], ["#- T"], ["#- R"], ["#- R"], ["#---"]]
    table = np.column_stack([GRID, leaves[:3].T])
    in_columns = save(*front, ["wavelengths", "a.1", "a.2", "a.3"], *table, name="a.csvy")
    kinds = ["Transmittance", "reflectance", "reflectance"]
    in_rows = save(["id", "type", *GRID], *(["a", kinds[n], *leaves[n]] for n in range(3)))
    for path in (in_columns, in_rows):
        spectra = read_spectra(path)
        assert (spectra.quantity, spectra.meta["id"].tolist()) == ("reflectance", ["a", "a"])
        np.testing.assert_allclose(spectra.values, leaves[1:3])
        np.testing.assert_allclose(read_spectra(path, quantity="transmittance").values, leaves[:1])
        with pytest.raises(InputError, match="but no absorbance"):
            read_spectra(path, quantity="absorbance")


def test_angers_gives_a_spectrum_a_leaf(mirror):
    folder = mirror / "angers"
    stored = pd.read_csv(folder / "spectra/an03r0001.csvy", comment="#").to_numpy()
    for column, options in enumerate([{}, {"quantity": "transmittance"}], start=1):
        spectra = read_spectra(folder, include="an03r000*", **options)
        assert spectra.meta["id"].is_unique
        np.testing.assert_allclose(spectra.values[0], stored[:, column])


@pytest.mark.parametrize("size", [1, 100])
def test_size_alone_makes_no_reflectance(save, size):
    values = size * (0.2 + GRID / 8000)
    spectra = read_spectra(save(GRID, values))
    assert spectra.quantity == "unknown"
    np.testing.assert_allclose(spectra.values[0], values)


@pytest.mark.parametrize("listed", ["column", "row", "titled", "indexed", "ends", "numbers"])
@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_wavelengths_can_be_given(save, leaves, listed, layout):
    tables = {
        "column": GRID[:, None],
        "row": [GRID / 1000],
        "titled": [["cm-1"], *(1e7 / GRID[:, None])],
        "indexed": [["band", "centre"], *enumerate(GRID)],
    }
    given = {"ends": (400, 2400), "numbers": GRID}.get(listed)
    given = save(*tables[listed], name="bands.txt") if given is None else given
    path = save(*(leaves if layout == "rows" else leaves.T))
    spectra = read_spectra(path, wavelengths=given, layout=layout if listed == "ends" else None)
    np.testing.assert_allclose(spectra.wavelengths, GRID)
    np.testing.assert_allclose(spectra.values, leaves)


def test_a_wrong_number_of_wavelengths_is_refused(save, leaves):
    with pytest.raises(InputError, match=r"102 bands, but 101 wavelengths .* --meta-columns"):
        read_spectra(save(*np.column_stack([leaves, range(4)])), wavelengths=GRID)


def test_rising_values_without_a_header_are_not_micrometres(save):
    values = np.linspace(0.6, 1.4, 40) * np.array([[1], [1.1], [0.95]])
    with pytest.raises(InputError, match="found no header"):
        read_spectra(save(*values))
    assert len(read_spectra(save(*values), no_header=True)) == 3


def test_a_folder_of_bare_columns(save, leaves, tmp_path):
    for number, values in enumerate(leaves):
        save(*values[:, None], name=f"leaf{number}.txt")
    spectra = read_spectra(tmp_path, wavelengths=save(*GRID[:, None], name="bands.txt"))
    assert spectra.meta["id"].tolist() == ["leaf0", "leaf1", "leaf2", "leaf3"]
    np.testing.assert_allclose(spectra.values, leaves)


def test_saturated_scans_are_marked(asd_folder):
    assert "bad_scan" not in read_spectra(asd_folder).meta
    for name, flag in (("008_00000.asd", 2), ("010_00000.asd", 8)):
        content = bytearray((asd_folder / name).read_bytes())
        content[422] = flag
        (asd_folder / name).write_bytes(content)
    spectra = read_spectra(asd_folder)
    marked = spectra.meta.dropna(subset="bad_scan")
    assert marked[["id", "bad_scan"]].to_numpy().tolist() == [["008_00000", "saturated detector"]]
    assert any(note.startswith("008_00000.asd: A detector was sat") for note in spectra.notes)


@pytest.mark.parametrize("source", [".", "a.csv"])
@pytest.mark.parametrize("by_command", [True, False])
def test_a_table_converted_into_its_folder_is_not_read_again(
    save, leaves, tmp_path, source, by_command
):
    for name, rows in (("a", leaves[:2]), ("b", leaves[2:])):
        save(
            ["id", *GRID],
            *([f"s{n}", *100 * row] for n, row in enumerate(rows)),
            name=f"{name}.csv",
        )
    if by_command:
        for _ in range(1 + (source == ".")):
            assert main(["convert", str(tmp_path / source), "--out", str(tmp_path / "z.csv")]) == 0
    else:
        write_spectra(read_spectra(tmp_path / source), tmp_path / "z.csv")
    np.testing.assert_allclose(read_spectra(tmp_path).values, leaves)


def test_an_export_that_outlived_some_of_its_files_is_named(asd_folder):
    write_spectra(read_spectra(asd_folder), asd_folder / "all.csv")
    (asd_folder / "007_00000.asd").unlink()
    with pytest.raises(InputError, match=r"all\.csv: repeats the spectra of"):
        read_spectra(asd_folder)


def test_results_in_a_data_folder_are_not_spectra(asd_folder):
    (results := asd_folder / "results").mkdir()
    pd.DataFrame({"wavelength": GRID, "weight": 0.1}).to_csv(results / "coefficients.csv")
    (results / "figures").mkdir()
    pd.DataFrame({"wavelength": GRID, "vip": 0.1}).to_csv(results / "figures/coefficients.csv")
    for name in ("leaderboard.csv", "report.html"):
        (results / name).write_text("results")
    assert len(read_spectra(asd_folder)) == 6


def test_predictions_for_numbered_samples_are_not_spectra(asd_folder):
    table = pd.DataFrame({"id": range(400, 700), "N": 1.5, "lower": 1.0, "outside": False})
    table.to_csv(asd_folder / "predicted.csv", index=False)
    assert len(read_spectra(asd_folder)) == 6


def test_a_preamble_may_state_the_unit_and_settings_may_follow_the_bands(save):
    above = [["TITLE", "leaf"], ["XUNITS", "1/CM"], ["XYDATA"]]
    bands = [[1800 - 50 * n, n / 100] for n in range(25)]
    below = [[], ["leaf1", ""], ["Sample name", "leaf"], ["Averages", 3]]
    spectra = read_spectra(save(*above, *bands, *below))
    np.testing.assert_allclose(spectra.wavelengths, [1e7 / wavenumber for wavenumber, _ in bands])
    np.testing.assert_allclose(spectra.values[0], [value for _, value in bands])
    with pytest.raises(InputError, match="'Sample name' is not a wavelength"):
        read_spectra(save(*above, *bands, *below, [550, 0.3]))
    with pytest.raises(InputError, match="could be wavenumbers; say --axis-unit"):
        read_spectra(save(*bands))


def test_wavelengths_from_the_ultraviolet_may_pass_3000_nm(save):
    rows = [[nm, 0.5] for nm in range(250, 3301, 50)]
    assert read_spectra(save(["Wavelength", "a"], *rows)).wavelengths[-1] == 3300


@pytest.mark.parametrize(
    "titles", ["Abs,Ref,Sig", "Refl,Reference Radiance,Target Radiance", "Absorbance #1,Dark,Raw"]
)
def test_a_scans_columns_may_have_short_titles(save, leaves, titles):
    rows = zip(GRID, leaves[0], 20000 + GRID, 9000 + GRID, strict=True)
    np.testing.assert_allclose(read_spectra(save(["nm", titles], *rows)).values, leaves[:1])


@pytest.mark.parametrize(
    "header",
    [
        [["id", "N", *(f"V{n + 1}" for n in range(len(GRID)))], ["", "", *GRID / 1000]],
        [["id", "N", *GRID], ["string", *["continuous"] * (len(GRID) + 1)], ["meta", "class"]],
        [["id", "N", *(f"Band {n + 1} ({nm:g} nm)" for n, nm in enumerate(GRID))]],
        [["id", "N", *(f"[{nm:g}]" for nm in GRID)]],
    ],
)
def test_headers_keep_their_names_and_wavelengths(save, leaves, header):
    spectra = read_spectra(save(*header, *([f"s{n}", n, *row] for n, row in enumerate(leaves))))
    np.testing.assert_allclose(spectra.wavelengths, GRID)
    np.testing.assert_allclose(spectra.values, leaves)
    assert spectra.meta["N"].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "above", [[f"V{n + 1}" for n in range(len(GRID) + 1)], ["@class {a", "b}"]]
)
def test_the_last_numbered_column_may_be_the_target(save, leaves, above):
    spectra = read_spectra(save(above, *([*row, 7.5] for row in leaves)), meta_columns=[-1])
    np.testing.assert_allclose(spectra.values, leaves)
    assert spectra.meta.iloc[:, -1].tolist() == [7.5] * 4


def test_peaks_without_wavelengths_are_no_leaf(save):
    peaks = 0.05 + sum(h * np.exp(-(((GRID - at) / 80) ** 2)) for at, h in ((700, 0.2), (1300, 1)))
    assert read_spectra(save(peaks, peaks), no_header=True).quantity == "unknown"


def test_a_folder_of_exports_with_an_unknown_ending(save, leaves, tmp_path):
    for n, values in enumerate(leaves):
        save(*zip(GRID, values, strict=True), name=f"leaf{n}.TRM")
    np.testing.assert_allclose(read_spectra(tmp_path).values, leaves)


def test_a_long_table_between_its_units_and_a_total(save, leaves):
    rows = ([name, nm, value] for name in "ab" for nm, value in zip(GRID, leaves[0], strict=True))
    path = save(["id", "wavelength", "value"], ["", "-", "-"], *rows, ["Total", 282800, 57.2])
    np.testing.assert_allclose(read_spectra(path).values, leaves[[0, 0]])


@pytest.mark.parametrize("other", ["pré 1\0", "pré\N{NO-BREAK SPACE}1", "pre\u0301 1"])
def test_an_id_saved_in_two_ways_is_one_spectrum_of_a_long_table(save, leaves, other):
    names = [other, *["pré 1"] * (len(GRID) - 1)]
    rows = zip(names, GRID, leaves[0], strict=True)
    spectra = read_spectra(save(["id", "wavelength", "value"], *rows))
    assert list(spectra.meta["id"]) == ["pré 1"]
    np.testing.assert_allclose(spectra.values, leaves[:1])


FINGERPRINT = {
    "falling": np.arange(1700.0, 899, -4),
    "an FTIR's steps": 900.7 + 1.928468 * np.arange(400),
    "to 1800": np.arange(600.0, 1801, 10),
    "with the C-H stretch": np.r_[900:1801:10, 2800:3000:10],
}


@pytest.mark.parametrize("name", FINGERPRINT)
def test_bare_numbers_that_could_be_the_mid_infrared_stop_the_read(save, tmp_path, name):
    axis = FINGERPRINT[name]
    peaks = 0.1 + sum(np.exp(-(((axis - at) / 60) ** 2)) for at in (1050, 1250, 1640))
    path = save(["id", *axis], ["a", *peaks], ["b", *(2 * peaks)])
    with pytest.raises(InputError, match="say --axis-unit cm-1 or --axis-unit nm"):
        read_spectra(path)
    assert read_spectra(path, axis_unit="cm-1").wavelengths[0] == 1e7 / axis.max()
    assert read_spectra(path, wavelengths=[900, 1800]).wavelengths[-1] == 1800
    write_spectra(read_spectra(path, axis_unit="nm"), tmp_path / "out.csv")
    assert read_spectra(tmp_path / "out.csv").wavelengths[0] == axis.min()


@pytest.mark.parametrize("name", FINGERPRINT)
def test_a_leaf_shows_that_the_same_numbers_are_nm(save, leaf, name):
    axis = FINGERPRINT[name]
    assert read_spectra(save(["id", *axis], ["a", *leaf(axis)])).wavelengths[0] == axis.min()


@pytest.mark.parametrize(
    "axis", [np.r_[900:1701:4], np.r_[2500:1099:-4], np.r_[800:199:-4], 1e7 / np.r_[5000:7400:16]]
)
def test_the_usual_ranges_in_nm_need_no_unit(save, axis):
    assert read_spectra(save(["id", *axis], ["a", *(axis / 5000)])).wavelengths[0] == axis.min()


@pytest.mark.parametrize("axis", [np.r_[200:2001:4], np.r_[600:1701:4], np.r_[2500:499:-4]])
def test_bare_numbers_are_noted_as_nm_unless_a_leaf_or_an_option_says_so(save, leaf, axis):
    def is_noted(values, **options):
        notes = read_spectra(save(["id", *axis], ["a", *values]), **options).notes
        return any("taken as nm; see --axis-unit" in note for note in notes)

    raman = 500 + sum(3000 * np.exp(-(((axis - at) / 12) ** 2)) for at in (1004, 1156, 1525))
    assert is_noted(raman)
    assert not is_noted(raman, axis_unit="nm")
    assert not is_noted(leaf(axis))


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize(
    ("titles", "kept"),
    [
        (["mean", "sd"], [0]),
        (["Std. Dev.", "Average", "Min", "Max", "n"], [1]),
        (["oak_mean", "oak_sd", "ash_mean", "ash_sd"], [0, 2]),
        (["NE", "SE", "SW", "Mean"], [0, 1, 2]),
        (["min", "max"], [0, 1]),
    ],
)
def test_a_spread_beside_its_mean_is_no_spectrum(save, leaf, titles, kept, is_turned):
    values = np.array([leaf(GRID, 1 - n / 10) for n in range(len(titles))])
    rows = [
        ["Wavelength", *GRID],
        *([title, *row] for title, row in zip(titles, values, strict=True)),
    ]
    spectra = read_spectra(save(*(zip(*rows, strict=True) if is_turned else rows)))
    np.testing.assert_allclose(spectra.values, values[kept])
