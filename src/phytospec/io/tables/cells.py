"""Delimited text, workbooks and Parquet as sheets of text cells."""

import csv
import datetime
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from phytospec.errors import InputError
from phytospec.io.limits import COLUMNS, FILE_BYTES, check_shape, read_bytes
from phytospec.io.metadata import choose_name
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import refusing_damage
from phytospec.io.tables.sheet import Row, Sheet
from phytospec.io.text import decode

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_DECIMAL_COMMA = re.compile(r"(?:^|(?<=[;\t|])) *[+-]?[\d.]*\d,\d+(?:[eE][+-]?\d+)? *(?=[;\t|]|$)")
_SPACED_NUMBERS = re.compile(r" *[-+\d.,eE]*\d +[-+\d][-+\d.,eE ]*")


def read_lines(path: Path, content: bytes, encoding: str | None) -> list[str]:
    """Decode a file and split it at CRLF, LF and CR, but at nothing else."""
    text = decode(content, path, encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n")


def read_sheets(path: Path, options: ReadOptions, name: str | None) -> Iterator[Sheet]:
    """Yield text or Parquet as one sheet, or a workbook's sheets, or only the one named."""
    if path.suffix.lower() == ".parquet":
        yield as_sheet(path, read_parquet(path), options)
    elif path.suffix.lower() not in WORKBOOK_SUFFIXES:
        yield split_lines(path, read_lines(path, read_bytes(path), options.encoding), options)
    else:
        from python_calamine import CalamineWorkbook

        with refusing_damage(path, "workbook"):
            _check_workbook_size(path)
            book = CalamineWorkbook.from_path(path)
        titles = book.sheet_names
        for title in [choose_name("sheet", name, titles, path)] if name else titles:
            with refusing_damage(path, "workbook"):
                sheet = book.get_sheet_by_name(title, load_merged_cells=False)
                cells = sheet.to_python(skip_empty_area=False)
            rows = (Row(n, list(map(_as_text, row))) for n, row in enumerate(cells, start=1))
            yield Sheet(path, filter(_is_filled, rows), options, name=title)


def read_parquet(path: Path) -> pd.DataFrame:
    """Read a Parquet table."""
    from pyarrow.parquet import ParquetFile

    FILE_BYTES.check(path, path.stat().st_size)
    with refusing_damage(path, "Parquet file"), ParquetFile(path) as file:
        check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
        return flattened(file.read().to_pandas())


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """A table with any named index as columns, and text for their names."""
    is_row_number = table.index.name is None and table.index.dtype.kind == "i"
    return table.reset_index(drop=is_row_number, allow_duplicates=True).rename(columns=str)


def as_sheet(path: Path, table: pd.DataFrame, options: ReadOptions) -> Sheet:
    """Spell a table out as rows of text."""
    cells = [list(table.columns), *table.astype("str").fillna("").to_numpy().tolist()]
    return Sheet(path, (Row(number, row) for number, row in enumerate(cells)), options)


def split_lines(path: Path, lines: list[str], options: ReadOptions, first_line: int = 1) -> Sheet:
    """Split lines at tabs, semicolons, bars, commas or spaces, whichever they use."""
    ends = lines if len(lines) <= 70 else [*lines[:60], *lines[-10:]]
    delimiter = _delimiter([line[:100_000] for line in ends if line.strip()])
    rows = _rows(path, lines, delimiter, first_line)
    return Sheet(path, filter(_is_filled, rows), options, delimiter)


def _delimiter(lines: list[str]) -> str:
    """Choose the mark that is equally often on most lines. Sniffers trip over long preambles."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    if sum(bool(_SPACED_NUMBERS.fullmatch(line)) for line in lines) > len(lines) / 2:
        return " "

    # Beside another separator, a comma within a number is none.
    apart = [_DECIMAL_COMMA.sub("", line) if re.search(r"[;\t|]", line) else line for line in lines]

    def regularity(mark: str) -> tuple[int, int]:
        counts = Counter(line.count(mark) for line in (apart if mark == "," else lines))
        return max(((n, count) for count, n in counts.items() if count), default=(0, 0))

    best = max("\t;|,", key=regularity)
    if sum(best in line for line in lines) >= min(2, len(lines)):
        return best
    return " " if sum(" " in line.strip() for line in lines) > len(lines) / 2 else best


def _rows(path: Path, lines: Sequence[str], delimiter: str, first_line: int) -> Iterator[Row]:
    numbered = enumerate(lines, start=first_line)

    def continued(line: str) -> Iterator[str]:
        yield line + "\n"
        yield from (later + "\n" for _, later in numbered)
        raise csv.Error

    for number, line in numbered:
        if len(line) > COLUMNS.most:
            COLUMNS.check(path, line.count(delimiter) + 1)
        if '"' not in line:
            yield Row(number, line.split(None if delimiter == " " else delimiter))
            continue
        try:
            cells = next(csv.reader(continued(line), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise InputError(f"{path}, line {number}: a quotation mark is never closed") from None
        yield Row(number, cells)


def _is_filled(row: Row) -> bool:
    return any(map(str.strip, row.cells))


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
        FILE_BYTES.check(path, sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                area = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if area:
                n_columns = sum(26**n * (letter - 64) for n, letter in enumerate(area[1][::-1]))
                check_shape(path, int(area[2]), n_columns)
