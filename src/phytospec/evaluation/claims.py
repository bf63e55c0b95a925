"""A paper's claims, and the verdicts on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phytospec.case import Case
from phytospec.evaluation.evaluator import Results
from phytospec.evaluation.folds import PROTOCOLS
from phytospec.evaluation.scores import losses
from phytospec.evaluation.verdicts import mean_interval


@dataclass(frozen=True)
class Arm:
    """One side of a claim: the mean loss of some methods, in one view or in the view at hand."""

    methods: tuple[str, ...]
    view: str | None = None


@dataclass(frozen=True)
class Claim:
    """The claim that `favoured` has a lower loss than `rival`.

    `paper_errors` are the two arms' errors in the paper, as RMSE or error rate. They are shown
    beside ours and feed no verdict.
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
            ours = _group_losses(claim.favoured, favoured, protocol, results)
            theirs = _group_losses(claim.rival, rival, protocol, results)
            text = f"{claim.text} ({label})" if label else claim.text
            rows.append({"claim": text, "protocol": protocol, **_judge(claim, ours, theirs, case)})
    return pd.DataFrame(rows)


def _case_of(arm: Arm, case: Case, cases: Sequence[Case]) -> Case | None:
    if arm.view is None:
        return case
    same_target = (other for other in cases if other.target == case.target)
    return next((other for other in same_target if other.view.upper() == arm.view), None)


def _group_losses(arm: Arm, case: Case, protocol: str, results: Results) -> pd.Series:
    rows = results.table("predictions", case=case.label, protocol=protocol)
    rows = rows[rows["method"].isin(arm.methods)]
    loss = pd.Series(losses(rows["measured"], rows["predicted"], case.task))
    return loss.groupby(rows["group"].to_numpy()).mean()


def _judge(claim: Claim, favoured: pd.Series, rival: pd.Series, case: Case) -> dict[str, object]:
    gains = (rival - favoured).dropna()
    effect = mean_interval(gains, gains.index)
    rival_loss = rival[gains.index].mean()
    regression = case.task == "regression"
    paper_favoured, paper_rival = np.array(claim.paper_errors or (np.nan, np.nan)) ** (
        1 + regression
    )
    scale = rival_loss if regression and rival_loss > 0 else 1
    return {
        "effect": effect.mean,
        "low": effect.low,
        "high": effect.high,
        "verdict": effect.verdict,
        "paper_effect": paper_rival - paper_favoured,
        "loss": "squared error" if regression else "error rate",
        "rival_loss": rival_loss,
        "paper_rival_loss": paper_rival,
        "groups": effect.n_groups,
        "verdict_margin": min(abs(effect.low), abs(effect.high)) / scale,
        "favoured": " + ".join(claim.favoured.methods),
        "rival": " + ".join(claim.rival.methods),
    }
