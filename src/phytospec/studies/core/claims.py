"""Verdicts on a study's claims."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phytospec.studies.core.case import Case
from phytospec.studies.core.results import Results
from phytospec.studies.core.study import Arm, Claim, Study
from phytospec.validation.protocol import PROTOCOLS
from phytospec.validation.statistics import losses
from phytospec.validation.verdicts import group_means, paired_effect


def judge_claims(study: Study, cases: Sequence[Case], results: Results) -> pd.DataFrame:
    """A row for each claim and protocol. A positive effect favours the claim."""
    rows = []
    for case in cases:
        for claim in study.claims(case):
            favoured, rival = (_case_of(arm, case, cases) for arm in (claim.favoured, claim.rival))
            if favoured is None or rival is None:
                continue
            label = case.label if favoured is rival else _without_view(case)
            for protocol in PROTOCOLS:
                rows.append(
                    {
                        "claim": f"{claim.text} ({label})" if label else claim.text,
                        "protocol": protocol,
                        **_judge(
                            claim,
                            _group_losses(claim.favoured, favoured, protocol, results),
                            _group_losses(claim.rival, rival, protocol, results),
                            case,
                        ),
                    }
                )
    return pd.DataFrame(rows)


def _without_view(case: Case) -> str:
    return case.label.removesuffix(case.view).removesuffix(", ")


def _case_of(arm: Arm, case: Case, cases: Sequence[Case]) -> Case | None:
    if arm.view is None:
        return case
    same_target = (other for other in cases if other.target == case.target)
    return next((other for other in same_target if other.view.upper() == arm.view), None)


def _group_losses(arm: Arm, case: Case, protocol: str, results: Results) -> pd.Series:
    rows = results.table("predictions", case=case.label, protocol=protocol)
    rows = rows[rows["method"].isin(arm.methods)]
    return group_means(losses(rows["measured"], rows["predicted"], case.task), rows["group"])


def _judge(claim: Claim, favoured: pd.Series, rival: pd.Series, case: Case) -> dict[str, object]:
    effect = paired_effect(favoured, rival)
    rival_loss = rival[rival.index.isin(favoured.index)].mean()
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
