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

# Letter case counts among words: Na is sodium, and Nan a province.
NOT_AVAILABLE = frozenset({"", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "<NA>"})
# These mean "missing" among numbers, but could be a name or a class among words.
_NO_NUMBER = {mark.casefold() for mark in NOT_AVAILABLE}.union(
    ("-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?", "null", "none", "nd", "n.d.", "n.a."),
    ("missing", "inf", "-inf", "+inf", "infinity", "-infinity", "-nan"),
    ("#div/0!", "#value!", "#num!", "#ref!"),
)
NO_DATA_VALUES = (-999, -9999, -99999, -32767, -32768)

_PLAIN = re.compile(r"[+-]?(?:\d+([.,]?)\d*|([.,])\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '\u2019\u00a0\u202f])\d{3}(?P<more>(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<decimal>[.,])\d+)?",
    re.ASCII,
)
DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_OTHER_MARK = {".": ",", ",": "."}
_RAISED_DIGIT = re.compile("[\u00b2\u00b3\u00b9\u2070-\u2079]")


@dataclass(frozen=True)
class Notation:
    """How one table writes numbers.

    Only cells such as 1,234 and 1.234 depend on it. Among bands they are whole numbers if their
    mark is `thousands`, and decimals otherwise. Other columns are judged one by one, because they
    are typed by hand or pasted in from different programs. Evidence for that are the `stated`
    decimal mark, those `proven` by some cell, and those seen `grouping` thousands.
    """

    thousands: str = ""
    stated: str = ""
    proven: frozenset[str] = frozenset()
    grouping: frozenset[str] = frozenset()
    delimiter: str = ""

    @classmethod
    def judge(
        cls, cells: Iterable[str], path: Path, delimiter: str, decimal: Decimal | None
    ) -> Self:
        """Learn the decimal mark from the cells that leave no doubt."""
        cells = list(cells)
        proven = _decimal_marks(cells)
        stated = {"point": ".", "comma": ",", None: ""}[decimal]
        thousands = _OTHER_MARK.get(stated or "".join(proven), "")
        if not (stated or proven or delimiter == ";"):
            for cell in cells:
                if "," in cell and DOUBTFUL.fullmatch(cell):
                    raise InputError(f"{path}: {_doubt(cell)}")
        # A workbook's own numbers arrive with a point, whatever its text cells use.
        thousands = "" if thousands == "." and not delimiter else thousands
        grouped = filter(None, map(_GROUPED.fullmatch, cells))
        grouping = frozenset(cell["group"] for cell in grouped if cell["more"] or cell["decimal"])
        return cls(thousands, stated, proven, grouping, delimiter)

    def number(self, cell: str) -> float | None:
        """Return a cell's number, NaN if it marks a missing one, or None if it is text."""
        if not cell.isascii() and _RAISED_DIGIT.search(cell):
            return None
        cell = _bare(cell)
        if cell.casefold() in _NO_NUMBER:
            return math.nan
        if grouped := _GROUPED.fullmatch(cell):
            mark = grouped["group"]
            if grouped["more"] or grouped["decimal"] or mark == self.thousands or mark not in ".,":
                cell = cell.replace(mark, "")
        return float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else None

    def column(self, cells: Sequence[str], place: str) -> NDArray[np.float64]:
        """Convert one quantity's cells, or stop if they could mean other numbers."""
        values = np.array(list(map(Notation().number, cells)), dtype=np.float64)
        bare = [_bare(cell) for cell in cells]
        marks = np.array([found[1] if (found := DOUBTFUL.fullmatch(c)) else "" for c in bare])
        is_known = np.isfinite(values) & (values != 0) & ~np.isin(values, NO_DATA_VALUES)
        certain, own = values[is_known & (marks == "")], _decimal_marks(bare)
        for mark in _OTHER_MARK:
            if (rows := np.flatnonzero(marks == mark)).size:
                is_large = _is_nearer(certain, np.abs(values[rows]).min(), 1000)
                if not certain.size and mark in self.grouping - self.proven:
                    is_large = True
                is_thousands = self._marks_thousands(mark, own, is_large)
                if is_thousands is None or (_OTHER_MARK[mark] in marks and not self.stated):
                    raise InputError(f"{place}: {_doubt(cells[rows[0]])}")
                if is_thousands:
                    values[rows] = (1000 * values[rows]).round()

        has_sign = np.array([_is_percent(cell) for cell in cells], dtype=bool)
        signed, unsigned = is_known & has_sign, is_known & ~has_sign
        if signed.any() and unsigned.any():
            usual = np.median(np.abs(values[unsigned]))
            if usual <= 1 or _is_nearer(values[signed], usual, 100):
                raise InputError(
                    f"{place}: {cells[signed.argmax()]!r} stands beside "
                    f"{cells[unsigned.argmax()]!r}, which may be a fraction or a percentage; "
                    "write all with % or all without"
                )
        return values

    def _marks_thousands(self, mark: str, own: frozenset[str], is_large: bool) -> bool | None:
        """Say what the mark of 1,234 is in a column, or None if nothing settles that.

        `own` are the decimal marks that the column proves, and `is_large` says that its other
        numbers are nearer to 1234 than to 1.234.
        """
        other = _OTHER_MARK[mark]
        if mark == self.stated or (mark in own and not (other in own and is_large)):
            return False
        proven = self.proven | own or ({"."} if self.delimiter == "," else set())
        if self.stated:
            # The option may be meant for the spectra, and a workbook's own numbers have points.
            has_points = proven == {"."} or ("." in proven and not self.delimiter)
            return is_large or not (mark == "." and has_points)
        if is_large:
            is_settled = len(proven) == 1 or own == {other}
            return other in proven if is_settled else None
        is_usual = mark in proven or (not proven and (mark == "." or self.delimiter == ";"))
        return False if is_usual else None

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


def _bare(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).strip()
    return cell.replace("\N{MINUS SIGN}", "-").removesuffix("%").rstrip() or cell


def _is_percent(cell: str) -> bool:
    return cell.rstrip().endswith(("%", "\N{FULLWIDTH PERCENT SIGN}"))


def _decimal_marks(cells: Iterable[str]) -> frozenset[str]:
    """Return the marks that are decimal beyond doubt in some cell."""
    marks = set()
    for cell in cells:
        if grouped := _GROUPED.fullmatch(cell):
            marks.add(grouped["decimal"] or (grouped["more"] and _OTHER_MARK.get(grouped["group"])))
        elif plain := _PLAIN.fullmatch(cell):
            marks.add(plain[1] or plain[2])
    return frozenset(filter(None, marks))


def _is_nearer(others: NDArray[np.float64], value: float, factor: float) -> bool:
    """Say whether other numbers are nearer, by ratio, to `value * factor` than to `value`."""
    return bool(others.size and np.median(np.abs(others)) > value * math.sqrt(factor))


def _doubt(cell: str) -> str:
    mark = "comma" if "," in cell else "point"
    return (
        f"{cell!r} has a {mark} that may mark decimals or thousands; "
        "write the numbers alike, or say --decimal comma or --decimal point"
    )


def without_no_data(values: NDArray[np.float64], extra: float | None = None) -> NDArray[np.float64]:
    """Turn infinities, huge fill values and the usual no-data codes into NaN."""
    with np.errstate(invalid="ignore"):
        absent = (values <= max(NO_DATA_VALUES)) | (values > 1e30)
    suspects = values[absent]
    absent[absent] = np.isin(suspects, NO_DATA_VALUES) | (np.abs(suspects) > 1e30)
    if extra is not None:
        absent |= np.isclose(values, extra, rtol=1e-7, atol=0)
    return np.where(absent, np.nan, values) if absent.any() else values
