"""`report.html`: a comparison on one self-contained page."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from phytospec.io.wording import file_names, natural_order
from phytospec.prediction.carried import PriorPredictor
from phytospec.prediction.model import Model
from phytospec.prediction.sensitivity import sensitivity
from phytospec.reporting.pages import render
from phytospec.reporting.part import Part
from phytospec.studies.compare import figures, tables, wording
from phytospec.studies.compare.comparison import Comparison
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.methods_text import methods_text

_MOST_SUSPECTS = 10
_FAIRNESS = (
    "The saved method was named before any error was seen, so its figure is a fair estimate. The "
    "lowest of many errors is not. Intervals cover which groups were tested, not how a model "
    "varies with its training rows."
)


def figure_suffixes(targets: Iterable[str]) -> dict[str, str]:
    """What tells the targets' figures apart."""
    ordered = sorted(targets)
    names = zip(ordered, file_names(ordered), strict=True)
    return {target: f"-{name}" * (len(ordered) > 1) for target, name in names}


def report(
    comparison: Comparison, held_out: list[pd.DataFrame], by_band: list[pd.DataFrame], folder: Path
) -> str:
    """The page, from each target's two tables. Its figures are written under `folder`."""
    dataset, findings, models = comparison.dataset, comparison.findings, comparison.model.models
    suffixes = figure_suffixes(model.target for model in models)
    parts = []
    for finding, model, rows, bands in zip(findings, models, held_out, by_band, strict=True):
        case = finding.case
        part = Part(folder, case, finding.results, suffixes[model.target])
        _describe_suspects(part, rows)
        figures.draw_fit(part, finding, rows)
        figures.draw_sensitivity(part, sensitivity(model, case.X[finding.sound], case.wavelengths))
        part.folds_away = True
        _describe_errors(part, finding)
        figures.draw_outliers(part, tables.outliers(finding, model))
        _describe_model(part, finding, model)
        figures.draw_components(part, finding)
        figures.draw_coefficients(part, bands)
        _describe_bands(part, finding)
        parts.append(part.as_page_part() | {"heading": f"The model for {model.target}"})
    page = {
        "title": f"{', '.join(model.target for model in models)} from {dataset.name}",
        "origin": dataset.origin,
        "warnings": wording.left_out(comparison),
        "answers": [wording.summary(finding) for finding in findings],
        "notes": list(filter(None, [dataset.grouping, *wording.other_notes(comparison)])),
        "parts": parts,
        "methods": methods_text(comparison),
    }
    return render("reporting/templates/comparison.html", page=page)


def _describe_suspects(part: Part, held_out: pd.DataFrame) -> None:
    suspects = held_out[(held_out["suspect"] != "") & ~held_out["left_out"]]
    if len(suspects):
        shown = suspects[["id", "measured", "prediction", "suspect"]].head(_MOST_SUSPECTS)
        more = f" out_of_fold.csv marks all {len(suspects):,}." * (len(suspects) > len(shown))
        caption = f"These stayed in the training rows.{more}"
        headings = ["Id", "Measured", "Predicted", "Why"]
        part.table("suspects", "Samples to check", shown.set_axis(headings, axis=1), caption)


def _describe_errors(part: Part, finding: Finding) -> None:
    if classes := sorted(part.case.classes, key=natural_order):
        recalls = {
            name: [round(finding.row(name)[f"recall_{label}"], 3) for label in classes]
            for name in (finding.saved, "baseline")
        }
        part.table("recall", "Recall by class", pd.DataFrame({"Class": classes, **recalls}))
    folds = f"All methods share {len(finding.folds)} folds of whole groups, and choose inside them."
    figures.draw_errors(part, finding, f"{folds} {_FAIRNESS}")
    part.table("leaderboard", "Every method's statistics", wording.shown_leaderboard(finding))


def _describe_bands(part: Part, finding: Finding) -> None:
    board, ten_band = finding.leaderboard, finding.row("ten-band")
    selecting = board.loc[~board["bands"].isin(["all", "none"]), ["method", "bands"]]
    title = "The bands that each method used in most folds"
    part.table("selections", title, selecting.rename(columns=str.capitalize), shown=False)
    bands = "bands about 10 nm wide, centred at {} nm" if part.case.has_wavelengths else "bands {}"
    part.text(
        "For a filter sensor",
        f"The ten-band model reads the {bands.format(ten_band['bands'])}. With the bands chosen "
        f"afresh in each fold, its error is {ten_band['error']:.3g}, against the baseline's "
        f"{finding.row('baseline')['error']:.3g} on all bands. --save ten-band saves it.",
    )


def _describe_model(part: Part, finding: Finding, model: Model) -> None:
    steps = ", ".join(type(step).__name__ for step in model.pipeline or ())
    part.text(
        "The saved model",
        f"Its method is {model.method}{f' (steps: {steps})' * bool(steps)}, fitted on "
        f"{len(finding.sound):,} rows. Apply it with: phytospec predict model DATA --out FILE.",
    )
    if isinstance(predictor := model.predictor, PriorPredictor):
        basis = f" They were taken for {predictor.trait} {predictor.basis}." * bool(predictor.basis)
        part.text(
            "Its prior",
            f"The prior, corrected by these lab values, has {predictor.prior_weight:.0%} of the "
            f"weight.{basis} The members below, which saw these rows alone, share the rest.",
        )
    if model.predictor:
        members = tables.members(model, model.predictor)
        part.table("members", "Its members and their weights", members, shown=False)
