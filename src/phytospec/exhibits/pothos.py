"""The pothos paper's table and figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phytospec.datasets.twins.pigments import chlorophyll_absorption
from phytospec.reporting import plots, style
from phytospec.reporting.sheet import Sheet
from phytospec.studies.core.case import Case
from phytospec.studies.core.study import ALL_BANDS
from phytospec.studies.pothos import Pothos
from phytospec.validation.protocol import LEAK_FREE, PUBLISHED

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


def notes(study: Pothos, cases: Sequence[Case]) -> list[str]:
    return []


def describe(sheet: Sheet, study: Pothos) -> None:
    fits = sheet.published("fits").set_index("method")
    table = pd.DataFrame(
        {
            "bands": fits["features"],
            "components": sheet.chosen("components"),
            "rmsecv": fits["inner_error"],
            "rmsep": sheet.scores.loc[PUBLISHED, "rmse"],
            "rpd": sheet.scores.loc[PUBLISHED, "rpd"],
            "leak-free_rmsep": sheet.scores.loc[LEAK_FREE, "rmse"],
        }
    ).join(pd.DataFrame(_PAPER).T)
    sheet.table(
        "methods",
        "Models before and after band selection",
        table.loc[study.method_names()].reset_index(names="method"),
        f"{sheet.with_unit('Errors')} are under the published protocol unless marked. The paper's "
        "are in mg/kg; its BiPLS-SPA errors follow from its drops of 26.3% and 24.0%.",
    )

    with sheet.figure("spectra", "Raw spectra") as figure:
        plots.spectra(figure.subplots(), sheet)
    with sheet.figure("corrected", "Spectra after wavelet denoising and OPLEC") as figure:
        label = f"Corrected {sheet.value_label.lower()}"
        plots.spectra(figure.subplots(), sheet, sheet.published("corrected"), label)

    title = "Bands chosen under the published protocol"
    with sheet.figure("bands", title, height=7.5) as figure:
        panels = figure.subplots(5, 2, sharex=True, sharey=True).ravel()
        for axes, method in zip(panels, study.method_names()[1:], strict=True):
            plots.chosen_bands(axes, sheet, method)
            axes.label_outer()

    absorption = chlorophyll_absorption(sheet.case.wavelengths)
    if sheet.view.has_wavelengths and absorption.any():
        caption = "The curve is PROSPECT-D's for chlorophyll a + b; the paper draws each."
        title = "BiPLS-SPA's bands over chlorophyll absorption"
        with sheet.figure("absorption", title, caption) as figure:
            axes = figure.subplots()
            plots.chosen_bands(axes, sheet, study.proposed, absorption)
            heights = np.full(len(_PAPER_BANDS), -0.05 * absorption.max())
            axes.plot(_PAPER_BANDS, heights, "^", color=style.ORANGE)
            axes.legend(["Chlorophyll a + b", "Our bands", "The paper's bands"])
            axes.set_ylabel("Specific absorption (cm²/µg)")
