"""A comparison in words, for the terminal and for `report.html`."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.io.wording import natural_order
from phytospec.modeling import figures, tables
from phytospec.modeling.comparison import Comparison
from phytospec.modeling.leaderboard import NO_SKILL
from phytospec.reporting.pages import render

_MOST_SUSPECTS = 30
_HEADINGS = {
    "r2": "R²",
    "bias": "Bias",
    "slope": "Slope",
    "sep": "SEP",
    "rpd": "RPD",
    "rpiq": "RPIQ",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
}
_AGAINST_BASELINE = {
    "better": "significantly better",
    "worse": "significantly worse",
    "undecided": "the difference is not significant",
}


def summary(comparison: Comparison) -> list[str]:
    """A few sentences: the saved model's error, and how it stands against the others."""
    model, board = comparison.model, comparison.leaderboard
    saved, baseline = comparison.row(model.method), comparison.row("baseline")
    if model.classes:
        low, high = 1 - saved["error_high"], 1 - saved["error_low"]
        figure = f"accuracy {saved['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})"
        rival = f"PLS-DA, reaches {baseline['accuracy']:.1%}"
    else:
        figure = (
            f"RMSE {saved['error']:.3g} {model.unit}".strip()
            + f" (95% interval {saved['error_low']:.3g} to {saved['error_high']:.3g})"
            + f" and R² {saved['r2']:.3f}"
        )
        rival = (
            f"tuned PLS, has RMSE {baseline['error']:.3g}, "
            f"so the ratio is {saved['ratio_to_baseline']:.2f}"
        )
    lines = [f"The saved model ({model.method}) has {figure} on held-out samples."]
    constant = "commonest class" if model.classes else "mean"
    if not comparison.has_skill and saved["error"] < 0.7 * comparison.row(NO_SKILL)["error"]:
        lines.append(
            f"That is well ahead of guessing the {constant}, but {model.validation['n_groups']} "
            "groups are too few, or too uneven, to rule out chance."
        )
    elif not comparison.has_skill:
        lines.append(f"No skill: it is not significantly better than guessing the {constant}.")
    if model.method != "baseline":
        lines.append(f"The baseline, {rival}: {_AGAINST_BASELINE[saved['versus_baseline']]}.")
    better = board.loc[board["versus_saved"] == "better", "method"]
    if len(better) and comparison.has_skill:
        lines.append(
            f"Significantly better than the saved model here: {', '.join(better)}. Of "
            f"{len(board)} methods, one can be so by chance."
        )
    return lines


def leaderboard_view(comparison: Comparison) -> pd.DataFrame:
    """The leaderboard with headings for people."""
    board = comparison.leaderboard

    def spans(name: str, sign: str) -> list[str]:
        bounds = zip(board[f"{name}_low"], board[f"{name}_high"], strict=True)
        return [f"{low:{sign}.3g} to {high:{sign}.3g}" for low, high in bounds]

    columns = {
        "Method": board["method"].where(~board["saved"], board["method"] + " (saved)"),
        "Error rate" if comparison.model.classes else "RMSE": board["error"],
        "95% interval": spans("error", ""),
        "Minus baseline": board["difference"],
        "Paired 95% interval": spans("difference", "+"),
        "Against baseline": board["versus_baseline"],
        **{heading: board[name] for name, heading in _HEADINGS.items() if name in board},
        "Features": board["n_features"],
    }
    table = pd.DataFrame(columns)
    rounded = {name: 3 for name in _HEADINGS.values() if name not in ("Bias", "SEP")}
    errors = table.columns.intersection(["RMSE", "Error rate", "Minus baseline", "Bias", "SEP"])
    decimals = 2 - int(np.floor(np.log10(board["error"].median() or 1)))
    table.loc[board["method"] == "baseline", "Paired 95% interval"] = ""
    return table.round(rounded | dict.fromkeys(errors, decimals)).replace(-0.0, 0.0)


def report(comparison: Comparison, held_out: pd.DataFrame, by_band: pd.DataFrame) -> str:
    """The self-contained page."""
    model, board = comparison.model, comparison.leaderboard
    is_suspect = held_out["suspect"] != ""
    suspects = held_out.loc[is_suspect, ["id", "measured", "prediction", "suspect"]]
    classes = sorted(model.classes, key=natural_order)
    recalls = pd.DataFrame({"Class": classes})
    for name in dict.fromkeys([model.method, "baseline"]):
        recalls[name] = [round(comparison.row(name)[f"recall_{c}"], 3) for c in classes]
    selecting = board.loc[~board["bands"].isin(["all", "none"]), ["method", "bands"]]
    with tempfile.TemporaryDirectory() as folder:
        pictures = {name: Path(folder, f"{name}.png") for name in ("errors", "fit", "bands")}
        figures.draw_errors(comparison, pictures["errors"])
        figures.draw_fit(comparison, is_suspect, pictures["fit"])
        figures.draw_bands(comparison, by_band, pictures["bands"])
        return render(
            "modeling/report.html",
            comparison=comparison,
            model=model,
            summary=summary(comparison),
            leaderboard=leaderboard_view(comparison),
            pictures=pictures,
            recalls=recalls,
            selections=selecting.set_axis(["Method", "Bands"], axis=1),
            ten_band=comparison.row("ten-band"),
            suspects=suspects.head(_MOST_SUSPECTS).set_axis(
                ["Id", "Measured", "Predicted", "Why"], axis=1
            ),
            n_suspects=len(suspects),
            members=tables.members(comparison),
        )
