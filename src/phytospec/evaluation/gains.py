"""Effects free of any unit: as drops in RMSE or error rate, and pooled over campaigns."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from phytospec.evaluation.verdicts import FEWEST_GROUPS, pooled_interval

VERDICTS = ("holds", "undecided", "reversed")
_GAINS = ("gain", "gain_low", "gain_high", "gain_in_paper")
_COLUMNS = (
    *("study", "claim", "protocol", "verdict", *_GAINS, "paper_gain", "campaigns", *VERDICTS),
    *("loss", "favoured", "rival", "verdict_margin", "paper_gain_margin"),
)


class Contrast(NamedTuple):
    """The difference of two losses over their sum, ours and the paper's.

    Unlike their ratio it treats both arms alike and is bounded, also where one makes no error.
    """

    mean: float
    half_width: float
    in_paper: float
    loss: str

    @classmethod
    def of(cls, claim: Mapping[Any, Any]) -> Self:
        """From a row of `claims.csv`."""
        total = 2 * claim["rival_loss"] - claim["effect"] or 1
        in_paper = claim["paper_effect"] / (2 * claim["paper_rival_loss"] - claim["paper_effect"])
        half_width = (claim["high"] - claim["low"]) / 2
        return cls(claim["effect"] / total, half_width / total, in_paper, claim["loss"])

    def as_gains(self) -> dict[str, Any]:
        """Drops in RMSE or error rate, as shares of the rival's."""
        low, high = self.mean - self.half_width, self.mean + self.half_width
        contrasts = np.clip([self.mean, low, high, self.in_paper], -1, 1)
        with np.errstate(divide="ignore"):
            ratios = (1 - contrasts) / (1 + contrasts)
        gains = 1 - ratios ** (0.5 if self.loss == "squared error" else 1)
        reach = "excluded" if high < self.in_paper else "possible"
        return {
            **dict(zip(_GAINS, gains, strict=True)),
            "paper_gain": "" if np.isnan(self.in_paper) else reach,
            "paper_gain_margin": abs(high - self.in_paper),
        }


def pool_claims(claims: pd.DataFrame) -> pd.DataFrame:
    """A row for each study, claim and protocol, in which every `campaign` counts once.

    Results with too few groups for a verdict are left out.
    """
    usable = claims[claims["groups"] >= FEWEST_GROUPS]
    keys = ["study", "pooled_as", "protocol"]
    pooled = [
        dict(zip(_COLUMNS, key, strict=False)) | _pooled(rows)
        for key, rows in usable.groupby(keys, sort=False)
    ]
    return pd.DataFrame(pooled, columns=_COLUMNS)


def _pooled(rows: pd.DataFrame) -> dict[str, Any]:
    contrasts = pd.DataFrame(map(Contrast.of, rows.to_dict("records"))).drop(columns="loss")
    # A campaign's targets and views share their leaves, so their errors are taken to add in full.
    campaigns = contrasts.groupby(rows["campaign"].to_numpy()).mean()
    pooled = pooled_interval(campaigns["mean"], campaigns["half_width"], rows["groups"].min())
    first = rows.iloc[0]
    contrast = Contrast(
        pooled.mean, pooled.high - pooled.mean, campaigns["in_paper"].mean(), first["loss"]
    )
    return {
        "verdict": pooled.verdict,
        "verdict_margin": min(abs(pooled.low), abs(pooled.high)),
        **contrast.as_gains(),
        "campaigns": len(campaigns),
        **{verdict: int((rows["verdict"] == verdict).sum()) for verdict in VERDICTS},
        **first[["loss", "favoured", "rival"]],
    }
