"""One study on one data set: its tables, figures and page."""

import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec import drawing
from phytospec.case import Case
from phytospec.datasets.dataset import Dataset
from phytospec.evaluation.claims import judge_claims
from phytospec.evaluation.evaluator import Results
from phytospec.evaluation.folds import LEAK_FREE, PROTOCOLS, PUBLISHED
from phytospec.evaluation.scores import no_skill_error
from phytospec.io.wording import counted, file_names
from phytospec.output import write_csv, write_text
from phytospec.reporting import plots
from phytospec.reporting.pages import render
from phytospec.reporting.part import DIGITS, Part
from phytospec.reporting.stored_page import read_page, write_page
from phytospec.studies.study import Paper

_MASKS_SHOWN = 4


def write_result(
    folder: Path,
    study: Paper,
    data: Dataset,
    cases: Sequence[Case],
    results: Results,
    masks: Sequence[Path] = (),
) -> None:
    """Fill an empty folder with `tables/`, `figures/` and `README.md`."""
    paper = import_module(f"phytospec.studies.{study.name}.exhibits")
    parts, headlines, has_figures = [], [], data.name not in study.tables_only
    for case, name in zip(cases, file_names([case.label for case in cases]), strict=True):
        suffix = f"-{name}" if name else ""
        part = Part(folder, case, results.of(case), suffix)
        _describe_errors(part)
        part.draws = has_figures
        paper.describe(part, study)
        _describe_predictions(part, study)
        _describe_choices(part)
        parts.append(part.as_page_part())
        headlines.append(_headline(part, study))
    if masks and has_figures:
        parts.append(_copy_masks(masks, folder))

    claims = judge_claims(((c, claim) for c in cases for claim in study.claims(c)), cases, results)
    keys = {"study": study.name, "dataset": data.name}
    for name, table in (
        ("claims", claims),
        ("errors", pd.concat(headlines)),
    ):
        labelled = table.assign(data=data.origin, **keys)[[*keys, *table.columns, "data"]]
        write_csv(labelled, folder / f"tables/{name}.csv", DIGITS)
    others = [name for name, target in data.targets.items() if target.task != study.task]
    notes = [*data.notes, *(paper.notes(study, cases) if hasattr(paper, "notes") else ())]
    rounds = getattr(study.validation.rounds, data.origin)
    notes.append(
        f"Leak-free errors are over {counted(rounds, 'round')} of at most "
        f"{study.validation.outer_folds} folds."
    )
    notes += [f"{name} is left out, as this study is a {study.task}." for name in others]
    page = {
        **keys,
        "title": paper.TITLE,
        "citation": paper.CITATION,
        "origin": data.origin,
        "description": data.description,
        "credit": data.credit,
        "notes": notes,
        "parts": parts,
    }
    write_page(page, folder)
    write_text(
        render("reporting/templates/result.md", page=read_page(folder)), folder / "README.md"
    )


def _error_name(case: Case) -> str:
    return "RMSE" if case.task == "regression" else "error rate"


def _headline(part: Part, study: Paper) -> pd.DataFrame:
    errors, case = part.scores["error"], part.case
    return pd.DataFrame(
        {
            "case": case.label,
            "role": role,
            "method": method,
            "measure": _error_name(case),
            "published": errors[PUBLISHED, method],
            "leak_free": errors[LEAK_FREE, method],
            "no_skill": no_skill_error(case.y, case.task),
        }
        for role, method in (("proposed", study.proposed), ("baseline", study.baseline))
    )


def _describe_errors(part: Part) -> None:
    methods = list(part.scores.loc[LEAK_FREE].index)
    errors = part.scores["error"].unstack("protocol").loc[methods]
    bounds = part.results.error_bounds(part.case)
    title = "Error of every method under both protocols"
    with part.figure(
        "errors", title, "Bars are 95% intervals.", height=1.2 + 0.22 * len(methods)
    ) as figure:
        axes = figure.subplots()
        plots.protocol_pairs(axes, methods, errors, bounds)
        regression = part.case.task == "regression"
        axes.set_xlabel(part.with_unit("Test RMSE") if regression else "Test error rate")
        figure.legend(loc="outside upper right", ncols=len(PROTOCOLS))
    scores = part.scores.drop(columns="error").reset_index()
    part.table(
        "scores", "Test statistics of every method under both protocols", scores, shown=False
    )


def _describe_predictions(part: Part, study: Paper) -> None:
    # The paper's method, then the baseline and the first other method that it is said to beat.
    claims = study.claims(part.case)
    rivals = [c.rival.methods[0] for c in claims if c.favoured.methods == (study.proposed,)]
    methods = list(dict.fromkeys([study.proposed, study.baseline, *rivals]))[:3]
    if part.case.classes:
        title, draw = "Confusion matrices, leak-free", plots.leak_free_confusion
        caption = "Counts are from the first round of folds, and shades are shares of each row."
    else:
        title, draw = "Predicted against measured", plots.predicted_against_measured
        caption = "Points are from the first round of folds. Triangles lie beyond the panel."
    with part.figure("predictions", title, caption, 2 + 2.5 * len(methods), 4) as figure:
        for axes, method in zip(figure.subplots(1, len(methods)), methods, strict=True):
            draw(axes, part, method)


def _describe_choices(part: Part) -> None:
    if "choices" in part.results.tables:
        columns = ["protocol", "fold", "method", "setting", "value", "value_margin"]
        choices = part.results.table("choices")[columns]
        part.table("choices", "The settings chosen in each fold", choices, shown=False)
    if "bands" not in part.results.tables:
        return
    bands = part.results.table("bands", protocol=LEAK_FREE)
    methods = list(bands["method"].unique())
    shares = pd.crosstab(bands["wavelength"], bands["method"]) / bands["fold"].nunique()
    shares = shares.reindex(index=part.case.wavelengths, columns=methods, fill_value=0)
    title = "How often each band is chosen across the leak-free folds"
    part.table("band-frequency", title, shares.reset_index(names="wavelength"), shown=False)
    with part.figure("band-frequency", title, height=0.8 + 0.45 * len(methods)) as figure:
        panels = figure.subplots(len(methods), sharex=True, sharey=True, squeeze=False)[:, 0]
        for axes, method in zip(panels, methods, strict=True):
            chosen = shares[method][shares[method] > 0]
            width = np.clip(400 / len(shares), 0.6, 3)
            axes.vlines(chosen.index, 0, chosen, color=drawing.BLUE, linewidth=width)
            axes.set_ylabel(method, rotation=0, ha="right", va="center")
            axes.set(ylim=(0, 1), yticks=[0, 1], xlim=shares.index[[0, -1]])
        panels[0].set_title("Share of folds", loc="left", fontsize=9)
        panels[-1].set_xlabel(part.band_label)


def _copy_masks(masks: Sequence[Path], folder: Path) -> dict[str, Any]:
    entries = []
    for number, mask in enumerate(masks[:_MASKS_SHOWN], start=1):
        file = f"figures/mask-{number}.png"
        shutil.copyfile(mask, folder / file)
        entries.append({"kind": "figure", "file": file, "title": mask.stem, "caption": ""})
    summary = f"{len(entries)} of {len(masks)} pictures. The rest are under data/work."
    return {"heading": "Masks", "summary": summary, "entries": entries}
