"""The tables and figures of one case, gathered as a part of a page."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from phytospec import drawing
from phytospec.case import Case
from phytospec.evaluation.evaluator import Results
from phytospec.evaluation.folds import PUBLISHED
from phytospec.output import write_csv

DIGITS = "%.6g"


@dataclass
class Part:
    """Writes one case's files into a result's folder, and lists them in order.

    What is listed while it `folds_away` is closed until the reader opens it.
    """

    folder: Path
    case: Case
    results: Results
    suffix: str
    draws: bool = True
    folds_away: bool = False
    entries: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.results.scores(self.case)

    @property
    def band_label(self) -> str:
        return "Wavelength (nm)" if self.case.has_wavelengths else "Band"

    @property
    def value_label(self) -> str:
        return "Value" if self.case.quantity == "unknown" else self.case.quantity.capitalize()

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
        self._list("table" if shown else "link", file, title, caption, rows=rows)

    def as_page_part(self) -> dict[str, Any]:
        """The heading, sizes and entries, as the templates take them."""
        samples, bands = self.case.X.shape
        sizes = f"{samples:,} spectra in {self.case.n_groups:,} groups, {bands:,} bands."
        return {"heading": self.case.label, "summary": sizes, "entries": self.entries}

    def text(self, title: str, text: str) -> None:
        self._list("text", "", title, text)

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
        self,
        name: str,
        title: str,
        caption: str = "",
        width: float = 7,
        height: float = 3.4,
        rows: pd.DataFrame | None = None,
    ) -> Iterator[Figure]:
        """Yield a figure, which is saved and listed if the part `draws`.

        Given the `rows` behind it, it is a vector file with those beside it.
        """
        if not self.draws:
            yield Figure()
            return
        file = f"figures/{name}{self.suffix}.{'png' if rows is None else 'svg'}"
        with drawing.figure(self.folder / file, width, height) as figure:
            yield figure
            if self.case.origin == "simulated":
                figure.suptitle("Simulated data", x=0.01, ha="left", color="#666666", fontsize=8)
        if rows is not None:
            write_csv(rows, (self.folder / file).with_suffix(".csv"), DIGITS)
        self._list("figure", file, title, caption, path=self.folder / file)

    def _list(self, kind: str, file: str, title: str, caption: str, **content: Any) -> None:
        entry = {"kind": kind, "file": file, "title": title, "caption": caption}
        self.entries.append(entry | content | {"folded": self.folds_away})
