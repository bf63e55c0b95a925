"""The ImISOMAP paper's table and figures."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from phytospec import drawing
from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.reporting import plots
from phytospec.reporting.part import Part
from phytospec.studies.imisomap.study import Imisomap

TITLE = "Supervised ISOMAP and PLS"
CITATION = (
    "Li and Jia (2013), Spectroscopy and Spectral Analysis 33(3):780-784, "
    "doi:10.3964/j.issn.1000-0593(2013)03-0780-05."
)

_EMBEDDINGS = ("ISOMAP", "ImISOMAP")
_PAPER = {"chlorophyll": (4, 20, 28), "water": (2, 9, 20)}  # ImISOMAP's classes, k and q


def describe(part: Part, study: Imisomap) -> None:
    paper = _PAPER.get(part.case.target.lower(), (np.nan,) * 3)
    table = pd.DataFrame(
        {
            **{setting: part.chosen(setting) for setting in ("classes", "k", "q", "components")},
            "rmsecv": part.scores.loc[PUBLISHED, "rmse"],
            "r": part.scores.loc[PUBLISHED, "r"],
            "leak-free_rmse": part.scores.loc[LEAK_FREE, "rmse"],
        }
    ).join(pd.DataFrame([paper], ["ImISOMAP"], ["paper_classes", "paper_k", "paper_q"]))
    part.table(
        "methods",
        "The best model of each method",
        table.loc[[method.name for method in study.own_methods()]].reset_index(names="method"),
        f"{part.with_unit('Errors')} are by leave-one-out, as published, unless marked. The "
        "paper's error table is lost, and its k and q are our reading of a scrambled text.",
    )

    over_q = part.published("grid").groupby(["method", "k"])["rmsecv"].agg(["mean", "std"])
    q = part.chosen("q")
    steadier, smaller = "ImISOMAP depends less on k", "ImISOMAP needs a smaller q"
    part.descriptive(
        [
            *(
                (
                    steadier,
                    "SD over k of the mean RMSECV",
                    name,
                    over_q.loc[name, "mean"].std(ddof=0),
                )
                for name in _EMBEDDINGS
            ),
            (smaller, "best q", "ISOMAP", q["ISOMAP"]),
            (smaller, "best q", "ImISOMAP", q["ImISOMAP"], paper[2]),
        ]
    )

    with part.figure("spectra", "Spectra") as figure:
        plots.spectra(figure.subplots(), part)
    _draw_classes(part)
    with part.figure("neighbours", "Mean and SD of the RMSECV over q, against k") as figure:
        for axes, column, name in zip(figure.subplots(1, 2), over_q, ("Mean", "SD"), strict=True):
            for method, marker in zip(_EMBEDDINGS, drawing.MARKERS, strict=False):
                axes.plot(over_q.loc[method, column], marker=marker, label=method)
            axes.set(xlabel="Neighbours k", ylabel=part.with_unit(f"{name} of RMSECV"))
            axes.legend()


def _draw_classes(part: Part) -> None:
    caption = "The class count with the highest silhouette is used, unless a count is set."
    with part.figure("classes", "Spectral-angle classes", caption) as figure:
        left, right = figure.subplots(1, 2)
        criterion = part.published("criterion")
        left.plot(criterion["classes"], criterion["criterion"], marker="o")
        left.set(xlabel="Number of classes", ylabel="Mean silhouette of the spectral angles")
        classes = part.published("classes")
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(classes))
        right.plot(classes["class"] + jitter, part.case.y[classes["row"]], "o", alpha=0.6)
        right.set(xlabel="Class", ylabel=part.with_unit(f"Measured {part.case.target}"))
        right.set_xlim(0.5, classes["class"].max() + 0.5)
        for axes in (left, right):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
