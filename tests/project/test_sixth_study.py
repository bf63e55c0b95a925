"""The recipe of docs/architecture.md: one folder, one section and three stages."""

import re
import shutil
from pathlib import Path

import pandas as pd

from phytospec.project.overrides import override_params

SECTION = """
toy:
  datasets: [ramie-twin]
  tracked: null
  data: {seed: 0, twin_objects: 20}
  validation: {seed: 0, test_share: 0.3, outer_folds: 2, inner_folds: 2}
  methods: {neighbours: 3}
"""


def test_a_new_study_reaches_the_metrics_and_the_summary(project, run, edit):
    shutil.copytree(Path(__file__).with_name("toy"), project / "src/phytospec/studies/toy")
    with (project / "params.yaml").open("a") as params:
        params.write(SECTION)
    text = (project / "dvc.yaml").read_text()
    ramie = text[text.index("  prepare-ramie:") : text.index("  prepare-eggplant:")]
    toy = re.sub(r".*studies/toy/(?!study|exhibits)\w+\.py\n", "", ramie.replace("ramie", "toy"))
    edit(project / "dvc.yaml", ramie, ramie + toy)
    override_params(project, {"toy.pipelines.mine": ["sklearn.naive_bayes.GaussianNB"]})

    assert "stages.fit ramie" not in run(project, "dvc", "repro")
    claims = pd.read_csv(project / "reports/claims.csv")
    assert set(claims["claim"][claims["study"] == "toy"]) == {"Corrected beats all bands"}
    assert "Nearest neighbours after SNV" in (project / "reports/index.html").read_text()
    assert "toy/ramie-twin/mine.json" in run(project, "dvc", "metrics", "show")
