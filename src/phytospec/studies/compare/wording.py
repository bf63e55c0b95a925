"""A comparison in words and headings, for the terminal and for `report.html`."""

import numpy as np
import pandas as pd

from phytospec.evaluation.leaderboard import NO_SKILL
from phytospec.io.wording import counted
from phytospec.studies.compare.comparison import Comparison
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.priors import UNCHANGED

_HEADINGS = {
    "r2": "R²",
    "percent_rmse": "%RMSE",
    "bias": "Bias",
    "slope": "Slope",
    "sep": "SEP",
    "rpd": "RPD",
    "rpiq": "RPIQ",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
}
_AGAINST_BASELINE = {
    "better": "significantly better",
    "worse": "significantly worse",
    "undecided": "the difference is not significant",
}


_STRONGER_PLS = "preprocessed-pls"
_RIVALS = {
    "stack": "The stack without the prior",
    UNCHANGED: "The earlier model, unchanged,",
}
_MOST_NAMED = 100


def left_out(comparison: Comparison) -> list[str]:
    """Every row that nothing was trained on, by reason, and the error with and without them."""
    lines = _by_reason(pd.Series(comparison.dataset.left_out), "Left out")
    for finding in comparison.findings:
        case, faults = finding.case, finding.plan.faults
        if len(finding.sound) < len(faults):
            reasons = pd.Series(faults, case.meta["id"])[faults != ""]
            lines += _by_reason(reasons, f"Left out of training for {case.target!r}")
            lines.append(
                f"The held-out {_measure(finding)} is {finding.row(finding.saved)['error']:.3g} "
                f"without those rows, as below, and {finding.with_faults['error']:.3g} with them."
            )
    return lines


def other_notes(comparison: Comparison) -> list[str]:
    """The notes but that on the groups, which comes first."""
    return [note for note in comparison.notes if note != comparison.dataset.grouping]


def _by_reason(reasons: pd.Series, start: str) -> list[str]:
    return [
        f"{start}, {counted(len(rows), 'row')} ({reason}): {', '.join(rows.index[:_MOST_NAMED])}"
        + (", ..." if len(rows) > _MOST_NAMED else ".")
        for reason, rows in reasons.groupby(reasons.to_numpy(), sort=False)
    ]


def _measure(finding: Finding) -> str:
    return "balanced error rate" if finding.case.classes else "RMSE"


def _score(finding: Finding, figures: pd.Series | dict[str, float], span: str = "") -> str:
    if finding.case.classes:
        accuracy = figures["balanced_accuracy"]
        return f"balanced accuracy {accuracy:.1%}{span} and AUC {figures['auc']:.3f}"
    return (
        f"RMSE {figures['error']:.3g} {finding.case.unit}".strip()
        + f"{span} and R² {figures['r2']:.3f}"
    )


def summary(finding: Finding) -> list[str]:
    """A few sentences: the saved model's error, and how it stands against the others."""
    case, board = finding.case, finding.leaderboard
    saved, baseline = finding.row(finding.saved), finding.row("baseline")
    if case.classes:
        span = f"{1 - saved['error_high']:.1%} to {1 - saved['error_low']:.1%}"
        rival = f"PLS-DA, reaches {baseline['balanced_accuracy']:.1%}"
    else:
        span = f"{saved['error_low']:.3g} to {saved['error_high']:.3g}"
        rival = (
            f"PLS without preprocessing, has RMSE {baseline['error']:.3g}, "
            f"so the ratio is {saved['ratio_to_baseline']:.2f}"
        )
    score = _score(finding, saved, f" (95% interval {span})")
    lines = [
        f"For {case.target!r}, the saved model ({finding.saved}) has {score} on held-out samples."
    ]
    guessing = "guessing" if case.classes else "guessing the mean"
    if finding.may_only_recognise:
        lines.append(
            f"That shows no skill: the target has only {len(np.unique(case.y[finding.sound]))} "
            "values. If each is the lab value of one plot, a model need only recognise the plot, "
            "so measure more plots. If they are treatments of separate plants, use --task "
            "classification."
        )
    elif not finding.has_skill and saved["error"] < 0.7 * finding.row(NO_SKILL)["error"]:
        lines.append(
            f"That is well ahead of {guessing}, but {case.n_groups} groups are too few, or too "
            "uneven, to rule out chance."
        )
    elif not finding.has_skill:
        lines.append(f"No skill: it is not significantly better than {guessing}.")
    for protocol, by_method in finding.by_factor.items():
        factor = protocol.removeprefix("new ")
        lines.append(
            f"The {factor} explains much of the target. For a {protocol}, it has "
            f"{_score(finding, by_method[finding.saved])}."
        )
    if finding.positive is not None:
        lines.append(
            f"With {finding.positive!r} as the positive class, sensitivity is "
            f"{saved['sensitivity']:.1%} and specificity {saved['specificity']:.1%}."
        )
    if finding.saved != _STRONGER_PLS and _STRONGER_PLS in finding.held_out:
        pls = finding.row(_STRONGER_PLS)
        ratio = f", so the ratio is {saved['error'] / pls['error']:.2f}" if pls["error"] else ""
        found = f"has RMSE {pls['error']:.3g}{ratio}"
        if case.classes:
            found = f"reaches {pls['balanced_accuracy']:.1%}"
        lines.append(f"PLS with tuned preprocessing {found}.")
    if finding.saved != "baseline":
        lines.append(f"The baseline, {rival}: {_AGAINST_BASELINE[saved['versus_baseline']]}.")
    if not case.classes:
        errors = board.set_index("method")["error"]
        lines += [
            f"{words} has RMSE {errors[name]:.3g}."
            for name, words in _RIVALS.items()
            if name in errors and name != finding.saved and (name != "stack" or finding.plan.prior)
        ]
    better = board.loc[board["versus_saved"] == "better", "method"]
    if len(better) and finding.has_skill:
        lines.append(
            f"Significantly better than the saved model here: {', '.join(better)}. Of "
            f"{len(board)} methods, one can be so by chance."
        )
    return lines


def shown_leaderboard(finding: Finding) -> pd.DataFrame:
    """The leaderboard with headings for people."""
    board = finding.leaderboard

    def spans(name: str, sign: str) -> list[str]:
        bounds = zip(board[f"{name}_low"], board[f"{name}_high"], strict=True)
        return [f"{low:{sign}.3g} to {high:{sign}.3g}" for low, high in bounds]

    columns = {
        "Method": board["method"].where(~board["saved"], board["method"] + " (saved)"),
        "Balanced error" if finding.case.classes else "RMSE": board["error"],
        "95% interval": spans("error", ""),
        "Minus baseline": board["difference"],
        "Paired 95% interval": spans("difference", "+"),
        "Against baseline": board["versus_baseline"],
        **{heading: board[name] for name, heading in _HEADINGS.items() if name in board},
        "Features": board["n_features"],
    }
    table = pd.DataFrame(columns)
    rounded = {name: 3 for name in _HEADINGS.values() if name not in ("Bias", "SEP")}
    rounded["%RMSE"] = 1
    errors = table.columns.intersection(["RMSE", "Balanced error", "Minus baseline", "Bias", "SEP"])
    decimals = 2 - int(np.floor(np.log10(board["error"].median() or 1)))
    table.loc[board["method"] == "baseline", "Paired 95% interval"] = ""
    return table.round(rounded | dict.fromkeys(errors, decimals)).replace(-0.0, 0.0)
