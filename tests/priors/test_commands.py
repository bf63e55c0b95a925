import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from phytospec.cli import main
from phytospec.io import write_spectra


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    assert main(command.split()) == 0


def test_from_scans_alone_to_a_model_and_its_update(leaves, capsys):
    for season, prior in ((1, "chlorophyll"), (2, "season1")):
        data = leaves(60, seed=season)
        write_spectra(replace(data, meta=data.meta[["id"]]), "scans.csv")
        run(f"choose scans.csv --count 10 --prior {prior} --out chosen.csv")
        data.meta.iloc[:, [0, 2]].merge(pd.read_csv("chosen.csv")["id"]).to_csv(
            "lab.csv", index=False
        )
        options = f"--target chlorophyll --prior {prior} --folds 3"
        run(f"compare scans.csv --labels lab.csv {options} --out season{season}")
        assert "Its prior" in Path(f"season{season}/report.html").read_text("utf-8")
        run(f"predict season{season} scans.csv --out predicted.csv")
        errors = pd.read_csv("predicted.csv")["prediction"] - data.meta["chlorophyll"]
        assert errors.abs().mean() < 0.2 * data.meta["chlorophyll"].std()
    assert "The earlier model, unchanged" in capsys.readouterr().out

    run("estimate scans.csv --out traits.csv")
    assert pd.read_csv("traits.csv")["chlorophyll"].corr(data.meta["chlorophyll"]) > 0.9


def test_estimate_stays_light(leaves):
    write_spectra(leaves(3), "leaves.csv")
    code = (
        "import sys; from phytospec.cli import main;"
        "main('estimate leaves.csv --out e.csv'.split());"
        "print({'sklearn', 'numba', 'matplotlib', 'tensorflow'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.endswith("set()\n")


def test_compare_opens_with_the_groups_and_suggests_the_prior(leaves, capsys):
    write_spectra(leaves(12), "leaves.csv")
    run("compare leaves.csv --target lma --papers --folds 2 --out out")
    printed = capsys.readouterr().out
    assert "group" in printed.splitlines()[0]
    assert "--prior lma" in printed
