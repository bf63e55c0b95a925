"""The tables of a comparison, besides its leaderboard."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from phytospec.arrays import Floats
from phytospec.evaluation.verdicts import CONFIDENCE
from phytospec.pls import PLS
from phytospec.prediction.model import Model
from phytospec.prediction.predictor import Predictor
from phytospec.studies.compare.finding import Finding

JACKKNIFE_FOLDS = 10

# An error of 2.5 half-widths of a 90% interval is about four standard deviations.
_SUSPECT_HALF_WIDTHS = 2.5
_SUSPECT_PROBABILITY = 0.05
# By design a few sound spectra lie just outside the domain.
_SUSPECT_DISTANCE = 2.0


def out_of_fold(finding: Finding, model: Model) -> pd.DataFrame:
    """A row a sample: the saved method's held-out result, then every method's prediction."""
    case, saved, distances = finding.case, finding.held_out[finding.saved], finding.domain[1]
    columns = {
        "id": case.meta["id"],
        "group": case.groups,
        "fold": saved["fold"],
        "measured": case.measured,
        "prediction": saved["predicted"],
    }
    if model.intervals:
        predicted = saved["predicted"].to_numpy(float)
        half_widths = model.intervals.half_widths(predicted, distances)
        columns |= {"lower": predicted - half_widths, "upper": predicted + half_widths}
        misfit = np.abs(predicted - case.y) > _SUSPECT_HALF_WIDTHS * half_widths
        reason = "far from its prediction"
    else:
        probabilities = saved[[f"score_{n}" for n in range(case.n_classes)]].to_numpy()
        if not hasattr(finding.fitted(finding.saved), "predict_proba"):
            probabilities = probabilities * np.nan
        columns |= {
            f"probability_{c}": p for c, p in zip(case.classes, probabilities.T, strict=True)
        }
        own = probabilities[np.arange(len(case.y)), case.y]
        misfit = own < _SUSPECT_PROBABILITY * case.Y.mean(axis=0)[case.y]
        reason = "unlike its class"
    unusual, faults = distances > _SUSPECT_DISTANCE, finding.plan.faults
    columns |= {"outside_domain": distances > 1, "left_out": faults != ""}
    columns["suspect"] = np.select(
        [faults != "", misfit & unusual, misfit, unusual],
        [faults, f"unusual spectrum, {reason}", reason, "unusual spectrum"],
        "",
    )
    # A user's method may be called like one of the columns above.
    methods = {
        f"{name} (method)" if name in columns else name: rows["predicted"]
        for name, rows in finding.held_out.items()
    }
    return pd.DataFrame(columns | methods)


def coefficients(finding: Finding, model: Model) -> pd.DataFrame:
    """A row a band: the baseline's coefficients and VIP, and how much other methods use the band.

    The baseline predicts the intercept plus the sum of coefficient times value, after any
    `preprocessing`.
    """
    case, baseline = finding.case, finding.fitted("baseline")[-1]
    linear = baseline.predictor_
    columns = {"wavelength" if case.has_wavelengths else "band": case.wavelengths}
    suffixes = [f"_{name}" for name in case.classes] or [""]
    for suffix, coef, intercept in zip(suffixes, linear.coef.T, linear.intercept, strict=True):
        columns |= {f"coefficient{suffix}": coef, f"intercept{suffix}": intercept}
    if not case.classes:
        half_widths = _jackknife_half_widths(finding)
        columns["interval_low"] = linear.coef[:, 0] - half_widths
        columns["interval_high"] = linear.coef[:, 0] + half_widths
    columns["vip"] = baseline.vip_
    if finding.saved == "stack" and (stack := model.predictor):
        weights = np.full(len(case.wavelengths), stack.weights[0])
        for member in stack.members:
            weights[member.window.start : member.window.stop] += member.weight
        columns["stack_weight"] = stack.calibrated_weight * (weights - 1) + 1
    selectors = [
        shares
        for name, shares in finding.band_shares.items()
        if not (name.startswith("index: ") or shares.all())
    ]
    columns["selected_share"] = (
        np.mean(selectors, axis=0) if selectors else np.ones(len(linear.coef))
    )
    return pd.DataFrame(columns)


def _jackknife_half_widths(finding: Finding) -> Floats:
    """Of the baseline's 95% intervals, from refits that each leave out one fold of groups."""
    case, pipeline = finding.case.take(finding.sound), finding.fitted("baseline")
    X = pipeline[:-1].transform(case.X) if len(pipeline) > 1 else case.X
    count = pipeline[-1].n_components_
    refits = [
        PLS(count).fit(X[rows], case.y[rows]).coef_ for rows, _ in case.splits(JACKKNIFE_FOLDS)
    ]
    n = len(refits)
    return np.asarray(
        stdtrit(n - 1, (1 + CONFIDENCE) / 2) * np.sqrt((n - 1) * np.var(refits, axis=0))
    )


def outliers(finding: Finding, model: Model) -> pd.DataFrame:
    """A row a sample: its first two scores, and its T² and Q as shares of the domain's limits."""
    case, domain = finding.case, model.domain
    inputs = model.inputs(model.on_grid(case.X, case.wavelengths))
    scores = (inputs - domain.mean) @ domain.components[:, :2]
    t2, q = domain.shares_of_limits(inputs, np.zeros(len(inputs))).T[:2]
    columns = {f"pc{number}": column for number, column in enumerate(scores.T, start=1)}
    left_out = finding.plan.faults != ""
    return pd.DataFrame({"id": case.meta["id"], **columns, "t2": t2, "q": q, "left_out": left_out})


def members(model: Model, predictor: Predictor) -> pd.DataFrame:
    """What the saved model is made of, heaviest first."""
    grid = predictor.inputs(model.wavelengths)
    linear = "PLS-DA" if model.classes else "PLS"
    rows = [(predictor.weights[0], f"{grid[0]:.0f}-{grid[-1]:.0f}", "as measured", linear, "")]
    for member in predictor.members:
        window = member.window
        parts = ["linear"] * bool(member.coef.any()) + ["Matérn"] * (member.dual is not None)
        span = f"{grid[window.start]:.0f}-{grid[window.stop - 1]:.0f}"
        target = "square root" if member.square_root else ""
        rows.append((member.weight, span, window.describe(), " + ".join(parts), target))
    table = pd.DataFrame(rows, columns=["Weight", "Range", "Spectra", "Model", "Target"])
    table["Weight"] *= predictor.calibrated_weight
    for member in predictor.logistic:
        table.loc[len(table)] = [
            member.weight,
            rows[0][1],
            member.window.describe(),
            "logistic",
            "",
        ]
    return table.sort_values("Weight", ascending=False, kind="stable").round(3)
