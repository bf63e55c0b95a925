import numpy as np
import pandas as pd
import pytest

from phytospec.evaluation.gains import Contrast, pool_claims


def claim(ours, theirs, half_width, paper=(np.nan, np.nan), **others):
    effect = theirs - ours
    row = {"effect": effect, "low": effect - half_width, "high": effect + half_width}
    row |= {"rival_loss": theirs, "loss": "squared error", "groups": 30, "verdict": "undecided"}
    row |= {"paper_effect": paper[1] - paper[0], "paper_rival_loss": paper[1]}
    row |= dict.fromkeys(["study", "pooled_as", "protocol", "favoured", "rival", "campaign"], "a")
    return row | others


def pooled(*claims):
    return pool_claims(pd.DataFrame(claims)).iloc[0]


def test_gains_are_drops_in_rmse_or_in_error_rate():
    gains = Contrast.of(claim(4**2, 5**2, 9, paper=(1, 2**2))).as_gains()
    assert [gains[key] for key in ("gain", "gain_low", "gain_in_paper")] == pytest.approx(
        [0.2, 0, 0.5]
    )
    assert Contrast.of(claim(0.1, 0.4, 0, loss="error rate")).as_gains()["gain"] == pytest.approx(
        0.75
    )


@pytest.mark.parametrize(
    ("half_width", "paper", "expected"),
    [
        (0.1, (1, 4), "excluded"),
        (2, (1, 4), "possible"),
        (0, (1, 4), "excluded"),
        (1, (np.nan,) * 2, ""),
    ],
)
def test_the_papers_gain_is_excluded_above_the_interval(half_width, paper, expected):
    assert Contrast.of(claim(1, 1, half_width, paper)).as_gains()["paper_gain"] == expected


def test_pooling_ignores_units_and_counts_a_campaign_once():
    one, other = claim(8, 10, 2.5), claim(8000, 10000, 2500, campaign="b")
    assert pooled(one)["verdict"] == pooled(one, one, one)["verdict"] == "undecided"
    both = pooled(one, other)
    assert (both["verdict"], both["campaigns"]) == ("holds", 2)
    assert both["gain"] == pytest.approx(1 - np.sqrt(0.8))
    assert pooled(one, one, one, claim(10, 8, 2.5, campaign="b"))["gain"] == pytest.approx(0)


def test_one_campaign_does_not_carry_a_claim_against_the_others():
    sharp = [claim(ours, 10, 0.1, campaign=ours) for ours in (2, 10.5, 11)]
    assert pooled(*sharp)["verdict"] == "undecided"


def test_results_with_too_few_groups_are_not_pooled():
    assert pool_claims(pd.DataFrame([claim(1, 2, 0.1, groups=4)])).empty
