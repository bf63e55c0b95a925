"""`phytospec inspect` and `phytospec convert`."""

import numpy as np
import pandas as pd
import pytest

from phytospec.cli import main


@pytest.fixture
def run(capsys, asd_folder, monkeypatch):
    monkeypatch.chdir(asd_folder.parent)

    def run_command(line):
        status = main(line.split())
        captured = capsys.readouterr()
        return status, captured.out, captured.err

    return run_command


def test_inspect_says_what_was_read(run, tmp_path):
    status, out, _ = run("inspect spectra --labels lab.csv --pattern {id}_* --plot p.png")
    assert status == 0
    for fact in (
        "6: 007, 008, 010",
        "2,151, over 350-2500 nm",
        "from 10.5 to 30.5",
        "a (4), b (2)",
    ):
        assert fact in out
    assert "Worth a look" not in out
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_inspect_points_out_what_is_suspicious(run, asd_folder, asd, leaf):
    grid = np.arange(350.0, 2501)
    for path in asd_folder.iterdir():
        path.write_bytes(asd(leaf(grid) * np.where(grid <= 1000, 0.95, 1)))
    (asd_folder / "panel.asd").write_bytes(asd(np.where(grid > 2490, 3, 0.99)))
    _, out, _ = run("inspect spectra")
    for finding in ("6 spectra identical", "white reference: panel", "2491-2500", "after 1000 nm"):
        assert finding in out


def test_inspect_describes_a_cube(run, tmp_path):
    header = "ENVI\nsamples = 3\nlines = 2\nbands = 4\ndata type = 12\ninterleave = bil\n"
    (tmp_path / "cube.hdr").write_text(header + "wavelength = {400, 500, 600, 700}\n")
    np.arange(100, 124, dtype="<u2").tofile(tmp_path / "cube.raw")
    _, out, _ = run("inspect cube.raw")
    assert "2 lines of 3 pixels" in out and "counts from 100 to 123" in out


def test_inspect_describes_a_data_set(run, tmp_path):
    keys = "files:\n  path: spectra\n  labels: lab.csv\n  pattern: '{id}_*'\ntarget: chl\n"
    (tmp_path / "dataset.yaml").write_text(keys)
    _, out, err = run("inspect .")
    assert "chl (regression)" in out and "Groups   3" in out, err


def test_convert_writes_a_tidy_table(run):
    status, _, _ = run(
        "convert spectra --out t.csv --labels lab.csv --pattern {id}_* "
        "--replicates average --range 500 502"
    )
    table = pd.read_csv("t.csv", dtype={"id": str})
    assert status == 0
    assert list(table) == [
        "id",
        "file",
        "chl",
        "plant",
        *(f"reflectance_{w}" for w in (500, 501, 502)),
    ]
    assert table["id"].tolist() == ["007", "008", "010"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect spectre", "did you mean 'spectra'"),
        ("inspect lab.csv", "found no header"),
        ("inspect spectra --scale 0", "positive"),
        ("inspect spectra --encoding klingon", "not the name of an encoding"),
        ("inspect spectra --pattern (?P<id>", "not valid"),
        ("inspect spectra --plot lab.csv", "must end in .png"),
        ("convert spectra --out t.docx", "must end in .csv"),
        ("convert spectra --out lab.csv", "exists already"),
        ("convert spectra --labels lab.csv --out lab.csv --force", "is an input"),
        ("convert spectra --range 5 6 --out lab.csv --force", "leave no band"),
    ],
)
def test_errors_are_one_line_and_touch_nothing(run, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
