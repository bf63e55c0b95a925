"""Numbers as people and programs spell them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.options import Decimal

NOT_AVAILABLE = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>"})
# These mean "missing" among numbers, but could be a name or a class among words.
_NO_NUMBER = NOT_AVAILABLE | {
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    ".",
    "?",
    "null",
    "none",
    "nd",
    "n.d.",
    "n.a.",
    "missing",
    "inf",
    "-inf",
    "+inf",
    "infinity",
    "-infinity",
    "-nan",
    "#div/0!",
    "#value!",
    "#num!",
    "#ref!",
}
NO_DATA_VALUES = (-999, -9999, -99999, -32767, -32768)

_PLAIN = re.compile(r"[+-]?(?:\d+([.,]?)\d*|([.,])\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '\u2019\u00a0\u202f])\d{3}(?P<more>(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<decimal>[.,])\d+)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Notation:
    """How one table writes numbers.

    Only cells such as 1,234 and 1.234 depend on it: they are whole numbers if their mark is
    `thousands`, and decimals otherwise.
    """

    thousands: str = ""
    is_stated: bool = False

    @classmethod
    def judge(
        cls, cells: Iterable[str], path: Path, delimiter: str, decimal: Decimal | None
    ) -> Self:
        """Learn the decimal mark from the cells that leave no doubt."""
        if decimal:
            return cls("," if decimal == "point" else ".", is_stated=True)
        marks, doubtful = set(), ""
        for cell in cells:
            if grouped := _GROUPED.fullmatch(cell):
                marks.add(grouped["decimal"])
                if grouped["group"] == "," and not (grouped["more"] or grouped["decimal"]):
                    doubtful = doubtful or cell
            elif plain := _PLAIN.fullmatch(cell):
                marks.add(plain[1] or plain[2])
        if "," in marks:
            # A workbook's own numbers arrive with a point, whatever its text cells use.
            return cls("." if delimiter and "." not in marks else "")
        if "." in marks:
            return cls(",")
        if doubtful and delimiter != ";":
            raise InputError(
                f"{path}: {doubtful!r} may have a decimal comma or a thousands comma; "
                "say --decimal comma or --decimal point"
            )
        return cls()

    def is_doubtful(self, column: Iterable[str]) -> bool:
        """Say whether a column holds only numbers like 1.234, in a table with decimal commas.

        It may have been pasted in from a program that writes points.
        """
        if self.thousands != "." or self.is_stated:
            return False
        cells = [cell for cell in column if cell.casefold() not in _NO_NUMBER]
        return bool(cells) and all(re.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}", c) for c in cells)

    def number(self, cell: str) -> float | None:
        """Return a cell's number, NaN if it marks a missing one, or None if it is text."""
        cell = unicodedata.normalize("NFKC", cell).strip()
        if cell.casefold() in _NO_NUMBER:
            return math.nan
        cell = cell.replace("\N{MINUS SIGN}", "-").removesuffix("%").rstrip()
        if grouped := _GROUPED.fullmatch(cell):
            mark = grouped["group"]
            if grouped["more"] or grouped["decimal"] or mark == self.thousands or mark not in ".,":
                cell = cell.replace(mark, "")
        return float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else None

    def numbers(self, cells: Sequence[str], place: Callable[[int], str]) -> NDArray[np.float64]:
        """Convert many cells at once. `place` names the cell at a position, should it be text."""
        texts = pa.array(cells, pa.string())
        if self.thousands != "." or not pc.any(pc.match_substring(texts, ".")).as_py():
            for prepare in (lambda as_given: as_given, self._tidied):
                try:
                    return prepare(texts).cast(pa.float64()).to_numpy(False, writable=True)
                except pa.ArrowInvalid:
                    continue
        found = [self.number(cell) for cell in cells]
        if None in found:
            position = found.index(None)
            raise InputError(f"{place(position)}: {cells[position].strip()[:40]!r} is not a number")
        return np.array(found, dtype=np.float64)

    def _tidied(self, texts: pa.Array) -> pa.Array:
        texts = pc.ascii_trim_whitespace(texts)
        if self.thousands != ",":
            texts = pc.replace_substring(texts, ",", ".")
        is_missing = pc.is_in(pc.ascii_lower(texts), pa.array(_NO_NUMBER))
        return pc.if_else(is_missing, "nan", texts)


def without_no_data(values: NDArray[np.float64], extra: float | None = None) -> NDArray[np.float64]:
    """Turn infinities, huge fill values and the usual no-data codes into NaN."""
    with np.errstate(invalid="ignore"):
        absent = (values <= max(NO_DATA_VALUES)) | (values > 1e30)
    suspects = values[absent]
    absent[absent] = np.isin(suspects, NO_DATA_VALUES) | (np.abs(suspects) > 1e30)
    if extra is not None:
        absent |= np.isclose(values, extra, rtol=1e-7, atol=0)
    return np.where(absent, np.nan, values) if absent.any() else values
