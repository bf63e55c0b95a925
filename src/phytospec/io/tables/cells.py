"""Delimited text and workbooks as rows of text cells."""

import csv
import datetime
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineWorkbook

from phytospec.errors import InputError, suggestion
from phytospec.io.limits import MAX_COLUMNS, check_bytes, check_shape, read_bytes
from phytospec.io.numerals import Notation
from phytospec.io.options import Decimal, ReadOptions
from phytospec.io.parsed import refusing_damage
from phytospec.io.text import decode

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_ROWS = 200
_DECIMAL_COMMA = re.compile(r"(?:^|(?<=[;\t|])) *[+-]?[\d.]*\d,\d+(?:[eE][+-]?\d+)? *(?=[;\t|]|$)")
_SPACED_NUMBERS = re.compile(r" *[-+\d.,eE]*\d +[-+\d][-+\d.,eE ]*")


class Row(NamedTuple):
    """A line that is not empty. Its cells may have spaces around them."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return one cell, trimmed; nothing past the end of the row."""
        return self.cells[column].strip() if column < len(self.cells) else ""

    def is_remark(self) -> bool:
        """Say whether this is a title, a comment or a footnote, and no row of the table."""
        return self.cells[0].startswith("# ") or not _is_filled(islice(self.cells, 1, None))

    def trimmed(self) -> list[str]:
        """Return the cells, trimmed, without the empty ones at the end."""
        cells = [cell.strip() for cell in self.cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells


class Sheet:
    """A table whose first rows can be looked at before the rest is read, once."""

    def __init__(
        self, path: Path, rows: Iterator[Row], delimiter: str = "", name: str = ""
    ) -> None:
        self.path, self.delimiter, self.name = path, delimiter, name
        self.head = list(islice(rows, _HEAD_ROWS))
        self.is_short = len(self.head) < _HEAD_ROWS
        self._rest = rows

    def rows_from(self, position: int) -> Iterator[Row]:
        """Yield the rows from a position in `head` to the end of the table."""
        return chain(self.head[position:], self._rest)

    def has_row_names(self, header: int) -> bool:
        """Say whether the rows start with a cell that the header has no name for, as R writes."""
        width = len(self.head[header].cells) + 1
        below = self.head[header + 1 :]
        return bool(below) and all(
            len(row.cells) == width and row.cell(width - 1) for row in below[:20]
        )

    def place(self, row: Row) -> str:
        """Name a row for a message."""
        if self.name:
            return f"{self.path}, sheet {self.name!r}, row {row.line}"
        return f"{self.path}, line {row.line}"

    def notation(self, rows: Iterable[Row], decimal: Decimal | None) -> Notation:
        """Judge how numbers are written from both ends of some rows."""
        cells = (cell.strip() for row in rows for cell in row.cells[:30] + row.cells[30:][-10:])
        return Notation.judge(cells, self.path, self.delimiter, decimal)


def read_lines(path: Path, content: bytes, encoding: str | None) -> list[str]:
    """Decode a file and split it at CRLF, LF and CR, but at nothing else."""
    text = decode(content, path, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n")


def read_sheets(path: Path, options: ReadOptions, name: str | None) -> Iterator[Sheet]:
    """Yield a text file as one sheet, or a workbook's sheets, or only the one named."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        yield split_lines(path, read_lines(path, read_bytes(path), options.encoding))
        return
    with refusing_damage(path, "workbook"):
        _check_workbook_size(path)
        book = CalamineWorkbook.from_path(path)
        if name and name not in book.sheet_names:
            raise InputError(f"{path}: has no sheet {name!r}{suggestion(name, book.sheet_names)}")
    for title in [name] if name else book.sheet_names:
        with refusing_damage(path, "workbook"):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            cells = sheet.to_python(skip_empty_area=False)
        rows = (Row(n, list(map(_as_text, row))) for n, row in enumerate(cells, start=1))
        yield Sheet(path, (row for row in rows if _is_filled(row.cells)), name=title)


def split_lines(path: Path, lines: Sequence[str], first_line: int = 1) -> Sheet:
    """Split lines at tabs, semicolons, bars, commas or spaces, whichever they use."""
    ends = lines if len(lines) <= 70 else [*lines[:60], *lines[-10:]]
    delimiter = _delimiter([line[:100_000] for line in ends if line.strip()])
    return Sheet(path, _rows(path, lines, delimiter, first_line), delimiter)


def _delimiter(lines: list[str]) -> str:
    """Choose the mark that is equally often on most lines. Sniffers trip over long preambles."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    if sum(bool(_SPACED_NUMBERS.fullmatch(line)) for line in lines) > len(lines) / 2:
        return " "

    def regularity(mark: str) -> tuple[int, int]:
        counts = Counter(
            (
                _DECIMAL_COMMA.sub("", line) if mark == "," and re.search(r"[;\t|]", line) else line
            ).count(mark)
            for line in lines
        )
        return max(((n, count) for count, n in counts.items() if count), default=(0, 0))

    best = max("\t;|,", key=regularity)
    if sum(best in line for line in lines) >= min(2, len(lines)):
        return best
    return " " if sum(" " in line.strip() for line in lines) > len(lines) / 2 else best


def _rows(path: Path, lines: Sequence[str], delimiter: str, first_line: int) -> Iterator[Row]:
    numbered = enumerate(lines, start=first_line)

    def continued(number: int, line: str) -> Iterator[str]:
        yield line + "\n"
        yield from (later + "\n" for _, later in numbered)
        raise InputError(f"{path}, line {number}: a quotation mark is never closed")

    for number, line in numbered:
        if len(line) > MAX_COLUMNS:
            check_shape(path, 1, line.count(delimiter) + 1)
        if '"' not in line:
            cells = line.split(None if delimiter == " " else delimiter)
        else:
            reader = csv.reader(continued(number, line), delimiter=delimiter, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:
                raise InputError(
                    f"{path}, line {number}: a quotation mark is never closed"
                ) from None
        if _is_filled(cells):
            yield Row(number, cells)


def _is_filled(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(cell)


def _check_workbook_size(path: Path) -> None:
    """Check what a workbook would unpack to, and the area that its sheets claim."""
    if not read_bytes(path).startswith(b"PK"):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(path, sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                area = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if area:
                n_columns = sum(26**n * (letter - 64) for n, letter in enumerate(area[1][::-1]))
                check_shape(path, int(area[2]), n_columns)
