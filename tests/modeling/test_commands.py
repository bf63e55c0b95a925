import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from phytospec.cli import main
from phytospec.imaging import write_image
from phytospec.io import write_spectra
from phytospec.modeling import save_model


@pytest.fixture
def folder(regression, leaves, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(regression.model, "model")
    write_spectra(leaves(30, seed=1), "new.csv")
    return tmp_path


def run(command):
    return main(command.split())


def test_from_replicate_scans_and_a_lab_sheet_to_a_score(folder, leaves, capsys):
    spectra = leaves(20)
    spectra.meta.to_csv("lab.csv", index=False)
    scans = pd.DataFrame(spectra.values, index=spectra.meta["id"], columns=range(500, 900, 10))
    pd.concat([scans, 1.01 * scans]).to_csv("scans.csv")
    options = "--target trait --papers eggplant --folds 3"
    assert run(f"compare scans.csv --labels lab.csv {options} --out out") == 0
    assert "eggplant: CARS" in set(pd.read_csv("out/leaderboard.csv")["method"])
    held_out = pd.read_csv("out/out_of_fold.csv")
    assert (held_out["fold"][:20].to_numpy() == held_out["fold"][20:]).all()

    capsys.readouterr()
    assert run("evaluate out/model new.csv --out scored.csv") == 0
    scored = pd.read_csv("scored.csv")
    rmse = np.sqrt(np.mean((scored["prediction"] - scored["trait"]) ** 2))
    assert f"{rmse:.5g}" in capsys.readouterr().out


def test_predict_stays_light(folder):
    code = (
        "import sys; from phytospec.cli import main;"
        "main('predict model new.csv --out p.csv'.split());"
        "print({'sklearn', 'numba', 'matplotlib', 'tensorflow'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")
    expected = ["id", "trait", "kind", "prediction", "lower", "upper", "outside_domain"]
    expected += ["distance", "reason"]
    assert list(pd.read_csv("p.csv")) == expected


def test_predict_replaces_only_its_own_files(folder, capsys):
    (folder / "mine.csv").write_text("precious")
    assert run("predict model new.csv --out mine.csv") == 1
    assert run("predict model new.csv --out new.csv --force") == 1
    assert (folder / "mine.csv").read_text() == "precious"
    assert "is an input" in capsys.readouterr().err
    assert [run("predict model new.csv --out p.csv") for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare new.csv --target trate --out o", "did you mean 'trait'"),
        ("compare new.csv --out o", "--target"),
        ("compare new.csv --target trait --out new.csv", "is a file"),
        ("compare new.csv --target trait --folds 1 --out o", "2 folds"),
        ("predict new.csv model --out p.csv", "not a phytospec model"),
        ("predict model new.csv --mask auto --out p.csv", "not a cube"),
    ],
)
def test_mistakes_get_one_line(folder, capsys, command, message):
    assert run(command) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_map_holds_each_pixels_prediction(folder, leaves, request, task):
    model, spectra = request.getfixturevalue(task).model, leaves(24, seed=2)
    save_model(model, "model")
    pixels = spectra.values.copy()
    pixels[0], pixels[1] = np.nan, 0.9
    write_image(pixels.reshape(4, 6, -1), folder / "cube")
    with (folder / "cube.hdr").open("a") as header:
        header.write(f"wavelength = {{{', '.join(map(str, spectra.wavelengths))}}}\n")

    assert run("predict model cube.img --out cube.png --force") == 1
    assert run("predict model cube.hdr --out map") == 0
    planes = np.fromfile("map.img", "<f4").reshape(len(model.output_names), 24).T
    assert np.isnan(planes[0]).all()
    assert planes[1, -2] == 1
    # Maps are computed in single precision.
    assert_allclose(planes[2:], model.outputs(spectra.values[2:]), rtol=1e-3, atol=5e-3)
    assert (folder / "map.png").read_bytes().startswith(b"\x89PNG")


def test_spectra_without_lab_values_ask_for_them(folder, capsys):
    pd.read_csv("new.csv").drop(columns=["trait", "kind"]).to_csv("bare.csv", index=False)
    assert run("compare bare.csv --target trait --out out") == 1
    assert "with --labels" in capsys.readouterr().err


def test_predict_takes_a_data_set_without_lab_values(folder, regression, capsys):
    pd.read_csv("new.csv").drop(columns="trait").to_csv("bare.csv", index=False)
    (folder / "dataset.yaml").write_text("files: bare.csv\ntarget: trait\nexclude_samples: [s0]\n")
    assert run("predict model dataset.yaml --out described.csv") == 0
    assert run("predict model new.csv --out plain.csv") == 0
    plain = pd.read_csv("plain.csv")["prediction"]
    assert_allclose(pd.read_csv("described.csv")["prediction"], plain[1:])

    save_model(regression.model.model_copy(update={"reading": {"correct_splices": True}}), "model")
    (folder / "dataset.yaml").write_text("files: new.csv\ntarget: trait\n")
    for command in ("predict", "evaluate"):
        assert run(f"{command} model dataset.yaml --out other.csv") == 1
        assert "correct_splices" in capsys.readouterr().err


def test_names_that_the_console_lacks_are_escaped(folder, monkeypatch):
    pd.read_csv("new.csv").assign(kind="茄").to_csv("named.csv", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert run("inspect named.csv") == 0
    assert rb"\u8304" in sys.stdout.buffer.getvalue()
