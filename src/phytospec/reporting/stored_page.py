"""Store a result's page, and read it back with its tables made fit to show."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from phytospec.evaluation.gains import Contrast
from phytospec.output import write_text
from phytospec.reporting.verdict_tables import by_protocol

PAGE = "page.json"

_STORED = ("kind", "file", "title", "caption")
_TEXT_COLUMNS = dict.fromkeys(("dataset", "case", "claim", "pooled_as", "method"), str)
_CAPITALS = {"rmse", "rmsecv", "rmsep", "rpd", "r2"}


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=_TEXT_COLUMNS, keep_default_na=False, na_values=[""])


def write_page(page: dict[str, Any], folder: Path) -> None:
    """Write a result's `page.json`, which names its tables and figures."""
    parts = [
        part | {"entries": [{key: entry[key] for key in _STORED} for entry in part["entries"]]}
        for part in page["parts"]
    ]
    text = json.dumps(page | {"parts": parts}, indent=1, ensure_ascii=False)
    write_text(text + "\n", folder / PAGE)


def read_page(folder: Path) -> dict[str, Any]:
    """A result's `page.json`, with its verdicts and the rows of each table."""
    page = json.loads((folder / PAGE).read_text(encoding="utf-8"))
    for part in page["parts"]:
        for entry in part["entries"]:
            entry["path"] = folder / entry["file"]
            if entry["kind"] in ("table", "link"):
                entry["rows"] = _headed(read_table(entry["path"]))
    claims = read_table(folder / "tables/claims.csv")
    gains = pd.DataFrame(Contrast.of(row).as_gains() for row in claims.to_dict("records"))
    claims = claims.assign(pooled_as=claims.get("pooled_as", claims["claim"]), **gains)
    return page | {"claims": claims, "verdicts": by_protocol(claims)}


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    def heading(column: str) -> str:
        words = " ".join(word.upper() if word in _CAPITALS else word for word in column.split("_"))
        return words if words in {"k", "q", "r"} else words[0].upper() + words[1:]

    shown = [column for column in table.columns if not column.endswith("_margin")]
    return table[shown].rename(columns=heading)
