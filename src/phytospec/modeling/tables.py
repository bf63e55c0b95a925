"""The tables of a comparison, besides its leaderboard."""

import numpy as np
import pandas as pd

from phytospec.modeling.comparison import Comparison
from phytospec.modeling.leaderboard import NO_SKILL

# An error of 2.5 half-widths of a 90% interval is about four standard deviations.
_SUSPECT_HALF_WIDTHS = 2.5
_SUSPECT_PROBABILITY = 0.05
# By design a few sound spectra lie just outside the domain.
_SUSPECT_DISTANCE = 2.0


def out_of_fold(comparison: Comparison) -> pd.DataFrame:
    """A row a sample: the saved method's held-out result, then every method's prediction."""
    case, model, outputs = comparison.case, comparison.model, comparison.outputs
    columns = {
        "id": case.meta["id"],
        "group": case.groups,
        "fold": comparison.fold_numbers,
        "measured": case.y,
        "prediction": comparison.held_out[model.method].predicted,
    }
    if model.intervals:
        half_widths = model.intervals.half_widths(outputs, comparison.distances)
        columns |= {"lower": outputs - half_widths, "upper": outputs + half_widths}
        misfit = np.abs(outputs - case.y) > _SUSPECT_HALF_WIDTHS * half_widths
        reason = "far from its prediction"
    else:
        columns |= dict(zip(model.output_names[1:-1], outputs.T, strict=True))
        own = outputs[np.arange(len(outputs)), np.searchsorted(model.classes, case.y)]
        misfit = own < _SUSPECT_PROBABILITY / len(model.classes)
        reason = "unlike its class"
    unusual = comparison.distances > _SUSPECT_DISTANCE
    columns["outside_domain"] = comparison.distances > 1
    columns["suspect"] = np.select(
        [misfit & unusual, misfit, unusual],
        [f"unusual spectrum, {reason}", reason, "unusual spectrum"],
        "",
    )
    columns |= {name: held.predicted for name, held in comparison.held_out.items()}
    return pd.DataFrame(columns).drop(columns=NO_SKILL)


def coefficients(comparison: Comparison) -> pd.DataFrame:
    """A row a band: the baseline's coefficients and VIP, and how much other methods use the band.

    The baseline predicts the intercept plus the sum of coefficient times value.
    """
    case, model, linear = comparison.case, comparison.model, comparison.baseline.predictor
    suffixes = [f"_{name}" for name in model.classes] or [""]
    table = pd.DataFrame({"wavelength" if model.has_wavelengths else "band": case.wavelengths})
    for suffix, coef, intercept in zip(suffixes, linear.coef.T, linear.intercept, strict=True):
        table[[f"coefficient{suffix}", f"intercept{suffix}"]] = np.column_stack(
            [coef, np.full(len(coef), intercept)]
        )
    table["vip"] = comparison.baseline.vip
    if model.method == "stack":
        weights = np.full(len(table), model.predictor.weights[0])
        for member in model.predictor.members:
            weights[member.view.start : member.view.stop] += member.weight
        share = model.predictor.calibrated_weight
        table["stack_weight"] = share * weights + 1 - share
    selectors = [
        held.band_shares
        for name, held in comparison.held_out.items()
        if held.band_shares is not None and not name.startswith("index")
        if not held.band_shares.all()
    ]
    table["selected_share"] = np.mean(selectors, axis=0) if selectors else 1.0
    return table


def members(comparison: Comparison) -> pd.DataFrame:
    """What the saved model is made of, heaviest first."""
    predictor = comparison.model.predictor
    grid = predictor.inputs(comparison.model.wavelengths)
    linear = "PLS-DA" if comparison.model.classes else "PLS"
    rows = [(predictor.weights[0], f"{grid[0]:.0f}-{grid[-1]:.0f}", "as measured", linear, "")]
    for member in predictor.members:
        view = member.view
        parts = ["linear"] * bool(member.coef.any()) + ["Matérn"] * (member.dual is not None)
        window = f"{grid[view.start]:.0f}-{grid[view.stop - 1]:.0f}"
        target = "square root" if member.square_root else ""
        rows.append((member.weight, window, view.describe(), " + ".join(parts), target))
    table = pd.DataFrame(rows, columns=["Weight", "Range", "Spectra", "Model", "Target"])
    table["Weight"] *= predictor.calibrated_weight
    for member in predictor.logistic:
        table.loc[len(table)] = [member.weight, rows[0][1], member.view.describe(), "logistic", ""]
    return table.sort_values("Weight", ascending=False, kind="stable").round(3)
