"""`report.html`: a comparison on one self-contained page."""

from pathlib import Path

import pandas as pd

from phytospec.io.wording import natural_order
from phytospec.prediction.carried import PriorPredictor
from phytospec.prediction.model import Model
from phytospec.reporting.pages import render
from phytospec.reporting.part import Part
from phytospec.studies.compare import figures, tables, wording
from phytospec.studies.compare.comparison import Comparison
from phytospec.studies.compare.finding import Finding

_MOST_SUSPECTS = 30
_FAIRNESS = (
    "The saved method was named before any error was seen, so its figure is a fair estimate. The "
    "lowest of many errors is not. Intervals are t-intervals over groups: they cover which groups "
    "were tested, not how a model varies with its training rows."
)


def report(
    comparison: Comparison, held_out: list[pd.DataFrame], by_band: list[pd.DataFrame], scratch: Path
) -> str:
    """The page, from each target's two tables. Its figures are drawn in `scratch`."""
    dataset, findings, models = comparison.dataset, comparison.findings, comparison.model.models
    parts = []
    for number, finding in enumerate(findings):
        part = Part(scratch, finding.case, finding.results, f"-{number}")
        _describe_errors(part, finding, held_out[number])
        _describe_bands(part, finding, by_band[number])
        _describe_model(part, finding, models[number], held_out[number])
        parts.append(part.as_page_part())
    page = {
        "title": f"{', '.join(model.target for model in models)} from {dataset.name}",
        "origin": dataset.origin,
        "grouping": dataset.grouping,
        "warnings": wording.left_out(comparison),
        "answers": [wording.summary(finding) for finding in findings],
        "notes": wording.other_notes(comparison),
        "parts": parts,
        "credit": f"{dataset.description} {dataset.credit} Made by phytospec {models[0].version}.",
    }
    return render("reporting/templates/comparison.html", page=page)


def _describe_errors(part: Part, finding: Finding, held_out: pd.DataFrame) -> None:
    figures.draw_fit(part, finding, (held_out["suspect"] != "").to_numpy())
    if classes := sorted(part.case.classes, key=natural_order):
        recalls = {
            name: [round(finding.row(name)[f"recall_{label}"], 3) for label in classes]
            for name in (finding.saved, "baseline")
        }
        part.table("recall", "Recall by class", pd.DataFrame({"Class": classes, **recalls}))
    folds = f"All methods share {len(finding.folds)} folds of whole groups, and choose inside them."
    figures.draw_errors(part, finding, f"{folds} {_FAIRNESS}")
    part.table("leaderboard", "Every method's statistics", wording.shown_leaderboard(finding))


def _describe_bands(part: Part, finding: Finding, by_band: pd.DataFrame) -> None:
    board, ten_band = finding.leaderboard, finding.row("ten-band")
    figures.draw_bands(part, finding, by_band)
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


def _describe_model(part: Part, finding: Finding, model: Model, held_out: pd.DataFrame) -> None:
    suspects = held_out[(held_out["suspect"] != "") & ~held_out["left_out"]]
    if len(suspects):
        shown = suspects[["id", "measured", "prediction", "suspect"]].head(_MOST_SUSPECTS)
        caption = f"Check these {len(suspects)}, which out_of_fold.csv marks. They were trained on."
        headings = ["Id", "Measured", "Predicted", "Why"]
        part.table("suspects", "Suspect samples", shown.set_axis(headings, axis=1), caption)
    steps = ", ".join(type(step).__name__ for step in model.pipeline or ())
    part.text(
        "The saved model",
        f"It is {model.method}{f' (steps: {steps})' * bool(steps)}, fitted on "
        f"{len(finding.sound):,} rows. Apply it with: phytospec predict model DATA --out FILE. "
        f"The baseline uses {finding.fitted('baseline')[-1].n_components_} components.",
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
