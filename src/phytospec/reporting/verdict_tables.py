"""Verdicts as tables for people."""

from typing import Any

import pandas as pd

from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.evaluation.gains import VERDICTS


def pooled_table(pooled: pd.DataFrame) -> pd.DataFrame:
    """A row a claim, over its campaigns."""
    table, leak_free = by_protocol(pooled), pooled[pooled["protocol"] == LEAK_FREE]
    table.insert(0, "Study", list(leak_free["study"]))
    tallies = [" / ".join(map(str, counts)) for counts in leak_free[list(VERDICTS)].to_numpy()]
    return table.assign(
        **{"Campaigns": list(leak_free["campaigns"]), "Holds / undecided / reversed": tallies}
    )


def by_protocol(claims: pd.DataFrame) -> pd.DataFrame:
    """A row a claim, with its verdict under each protocol."""
    leak_free = claims[claims["protocol"] == LEAK_FREE]
    keys = ["study", "claim"]
    published = leak_free[keys].merge(claims[claims["protocol"] == PUBLISHED], "left", keys)
    return pd.DataFrame(
        {
            "Claim": list(leak_free["claim"]),
            "Published protocol": list(map(_verdict, published.itertuples())),
            "Leak-free": list(map(_verdict, leak_free.itertuples())),
            "Paper's gain": [
                None if pd.isna(row.gain_in_paper) else f"{row.gain_in_paper:+.0%} {row.paper_gain}"
                for row in leak_free.itertuples()
            ],
        }
    )


def _verdict(row: Any) -> Any:
    if pd.isna(row.gain_low):
        return row.verdict
    gain, low, high = (f"{100 * x:+.0f}" for x in (row.gain, row.gain_low, row.gain_high))
    return f"{row.verdict} {gain}% ({low}, {high})".replace("inf", "\N{INFINITY}")
