"""The pothos paper's table and figures."""

import numpy as np
import pandas as pd

from phytospec import drawing
from phytospec.datasets.twins.leaves import chlorophyll_absorption
from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.pothos.study import Pothos
from phytospec.studies.study import ALL_BANDS

TITLE = "Pothos chlorophyll by BiPLS-SPA"
CITATION = (
    "Li, Lü and Zhang (2016), A multilevel feature extraction strategy for leaf spectral signal, "
    "doi:10.16086/j.cnki.issn1000-0380.201603008."
)

_PAPER = {
    ALL_BANDS: {"paper_bands": 3149, "paper_rmsecv": 2.29, "paper_rmsep": 3.13},
    "Bootstrap-VIP": {"paper_rmsecv": 2.07, "paper_rmsep": 3.01},
    "SIMPLISMA": {"paper_rpd": 1.99},
    "BiPLS-SPA": {"paper_bands": 10, "paper_rmsecv": 1.69, "paper_rmsep": 2.38},
}
_PAPER_BANDS = (483.84, 512.4, 513.24, 513.86, 555.21, 581.7, 694.65, 706.83, 910.92, 913.76)


def describe(part: Part, study: Pothos) -> None:
    names = [method.name for method in study.own_methods()]
    fits = part.published("fits").set_index("method")
    table = pd.DataFrame(
        {
            "bands": fits["features"],
            "components": part.chosen("components"),
            "rmsecv": fits["inner_error"],
            "rmsep": part.scores.loc[PUBLISHED, "rmse"],
            "rpd": part.scores.loc[PUBLISHED, "rpd"],
            "leak-free_rmsep": part.scores.loc[LEAK_FREE, "rmse"],
        }
    ).join(pd.DataFrame(_PAPER).T)
    part.table(
        "methods",
        "Models before and after band selection",
        table.loc[names].reset_index(names="method"),
        f"{part.with_unit('Errors')} are under the published protocol unless marked. The paper's "
        "are in mg/kg; its BiPLS-SPA errors follow from its drops of 26.3% and 24.0%.",
    )

    with part.figure("spectra", "Raw spectra") as figure:
        plots.spectra(figure.subplots(), part)
    steps = "wavelet denoising and OPLEC" if study.preprocessing is None else "preprocessing"
    caption = (
        "One threshold, set by the median noise, serves a whole spectrum. Where a detector is far "
        "noisier than that, as at its ends, the noise stays."
    ) * (study.preprocessing is None)
    with part.figure("corrected", f"Spectra after {steps}", caption) as figure:
        label = f"Corrected {part.value_label.lower()}"
        plots.spectra(figure.subplots(), part, part.published("corrected"), label)

    title = "Bands chosen under the published protocol"
    with part.figure("bands", title, height=7.5) as figure:
        panels = figure.subplots(5, 2, sharex=True, sharey=True).ravel()
        for axes, method in zip(panels, names[1:], strict=True):
            plots.chosen_bands(axes, part, method)
            axes.label_outer()

    absorption = chlorophyll_absorption(part.case.wavelengths)
    if part.case.has_wavelengths and absorption.any():
        caption = "The curve is PROSPECT-D's for chlorophyll a + b; the paper draws each."
        title = "BiPLS-SPA's bands over chlorophyll absorption"
        with part.figure("absorption", title, caption) as figure:
            axes = figure.subplots()
            plots.chosen_bands(axes, part, study.proposed, absorption)
            heights = np.full(len(_PAPER_BANDS), -0.05 * absorption.max())
            axes.plot(_PAPER_BANDS, heights, "^", color=drawing.ORANGE)
            axes.legend(["Chlorophyll a + b", "Our bands", "The paper's bands"])
            axes.set_ylabel("Specific absorption (cm²/µg)")
