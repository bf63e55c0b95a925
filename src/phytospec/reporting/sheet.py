"""The tables and figures of one case, gathered for its page."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from phytospec.output import write_csv
from phytospec.reporting import style
from phytospec.spectra import Spectra
from phytospec.studies.core.case import Case
from phytospec.studies.core.results import Results
from phytospec.validation.protocol import PUBLISHED
from phytospec.validation.statistics import error, statistics

DIGITS = "%.6g"


def score_table(case: Case, results: Results) -> pd.DataFrame:
    """Each method's statistics under each protocol, over the test rows of all its folds."""
    predictions = results.table("predictions", case=case.label)
    return pd.DataFrame(
        {
            "protocol": protocol,
            "method": method,
            "error": error(rows["measured"], rows["predicted"], case.task),
            **statistics(rows["measured"], rows["predicted"], case.task),
        }
        for (protocol, method), rows in predictions.groupby(["protocol", "method"], sort=False)
    ).set_index(["protocol", "method"])


@dataclass
class Sheet:
    """Writes one case's files into a result's folder, and lists them in order."""

    folder: Path
    case: Case
    view: Spectra
    results: Results
    suffix: str
    entries: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return score_table(self.case, self.results)

    @property
    def band_label(self) -> str:
        return "Wavelength (nm)" if self.view.has_wavelengths else "Band"

    @property
    def value_label(self) -> str:
        return "Value" if self.view.quantity == "unknown" else self.view.quantity.capitalize()

    def with_unit(self, label: str) -> str:
        return f"{label} ({self.case.unit})" if self.case.unit else label

    def published(self, name: str, **where: Any) -> pd.DataFrame:
        """A table's rows under the published protocol."""
        return self.results.table(name, protocol=PUBLISHED, **where)

    def chosen(self, setting: str) -> pd.Series:
        """By method, a numeric setting chosen under the published protocol."""
        choices = self.published("choices", setting=setting, fold=1)
        return pd.to_numeric(choices.set_index("method")["value"]).astype("Int64")

    def table(
        self, name: str, title: str, rows: pd.DataFrame, caption: str = "", shown: bool = True
    ) -> None:
        """Write a CSV file. One that is not `shown` is only linked."""
        file = f"tables/{name}{self.suffix}.csv"
        write_csv(rows, self.folder / file, DIGITS)
        self._list("table" if shown else "link", file, title, caption)

    def descriptive(self, rows: Iterable[tuple[Any, ...]]) -> None:
        """Write the figures for claims that get no verdict: (claim, figure, method, value, the
        paper's value), and for a value that was chosen, its margin."""
        columns = ["claim", "figure", "method", "value", "paper", "value_margin"]
        table = pd.DataFrame(
            [dict(zip(columns, row, strict=False)) for row in rows], columns=columns
        )
        self.table("descriptive", "Descriptive claims", table, "These get figures and no verdict.")

    @contextmanager
    def figure(
        self, name: str, title: str, caption: str = "", width: float = 7, height: float = 3.4
    ) -> Iterator[Figure]:
        file = f"figures/{name}{self.suffix}.png"
        with style.figure(self.folder / file, width, height) as figure:
            yield figure
        self._list("figure", file, title, caption)

    def _list(self, kind: str, file: str, title: str, caption: str) -> None:
        self.entries.append({"kind": kind, "file": file, "title": title, "caption": caption})
