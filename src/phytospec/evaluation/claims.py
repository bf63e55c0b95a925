"""A paper's claims, and the verdicts on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phytospec.case import Case
from phytospec.evaluation.evaluator import Results
from phytospec.evaluation.folds import PROTOCOLS
from phytospec.evaluation.scores import losses
from phytospec.evaluation.verdicts import resampled_interval

_KEYS = ["fold", "row", "group"]


@dataclass(frozen=True)
class Arm:
    """One side of a claim: the mean loss of some methods, in one view or in the view at hand."""

    methods: tuple[str, ...]
    view: str | None = None


@dataclass(frozen=True)
class Claim:
    """The claim that `favoured` has a lower loss than `rival`.

    `paper_errors` are the two arms' errors in the paper, as RMSE or error rate. They are set
    against our interval and feed no verdict.
    """

    text: str
    favoured: Arm
    rival: Arm
    paper_errors: tuple[float, float] | None = None


def judge_claims(
    claims: Iterable[tuple[Case, Claim]], cases: Sequence[Case], results: Results
) -> pd.DataFrame:
    """A row for each claim and protocol. A positive effect favours the claim."""
    rows = []
    for case, claim in claims:
        favoured, rival = (_case_of(arm, case, cases) for arm in (claim.favoured, claim.rival))
        if favoured is None or rival is None:
            continue
        label = case.label
        if favoured is not rival:
            label = label.removesuffix(case.view).removesuffix(", ")
        for protocol in PROTOCOLS:
            ours = _tested(claim.favoured, favoured, protocol, results)
            theirs = _tested(claim.rival, rival, protocol, results)
            keys = {"claim": f"{claim.text} ({label})" * bool(label) or claim.text}
            figures = _judge(claim, _paired(ours, theirs), favoured)
            rows.append(keys | {"protocol": protocol, **figures, "pooled_as": claim.text})
    return pd.DataFrame(rows)


def _case_of(arm: Arm, case: Case, cases: Sequence[Case]) -> Case | None:
    if arm.view is None:
        return case
    same_target = (other for other in cases if other.target == case.target)
    return next((other for other in same_target if other.view.upper() == arm.view), None)


def _tested(arm: Arm, case: Case, protocol: str, results: Results) -> pd.DataFrame:
    """The group and the arm's mean loss, for each fold and test row."""
    rows = results.table("predictions", case=case.label, protocol=protocol)
    rows = rows[rows["method"].isin(arm.methods)]
    rows = rows.assign(loss=losses(rows["measured"], rows["predicted"], case.task))
    return rows.groupby(_KEYS, as_index=False)["loss"].mean()


def _paired(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """The favoured arm's test rows with the rival's loss, or if it has other rows, its group's."""
    if ours[_KEYS].equals(theirs[_KEYS]):
        return ours.assign(rival=theirs["loss"])
    return ours.assign(rival=ours["group"].map(theirs.groupby("group")["loss"].mean())).dropna()


def _judge(claim: Claim, pairs: pd.DataFrame, case: Case) -> dict[str, object]:
    drops = pairs["rival"] - pairs["loss"]
    effect = resampled_interval(drops, pairs["group"], pairs["fold"], len(case.y))
    rival_loss, power = pairs["rival"].mean(), 2 if case.task == "regression" else 1
    paper_favoured, paper_rival = np.array(claim.paper_errors or (np.nan, np.nan)) ** power
    scale = rival_loss if power == 2 and rival_loss > 0 else 1
    return {
        "effect": effect.mean,
        "low": effect.low,
        "high": effect.high,
        "verdict": effect.verdict,
        "paper_effect": paper_rival - paper_favoured,
        "loss": "squared error" if power == 2 else "error rate",
        "rival_loss": rival_loss,
        "paper_rival_loss": paper_rival,
        "groups": effect.n_groups,
        "verdict_margin": min(abs(effect.low), abs(effect.high)) / scale,
        "favoured": " + ".join(claim.favoured.methods),
        "rival": " + ".join(claim.rival.methods),
    }
