"""The columns of numbers that follow the header of an instrument's text file."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.numerals import Notation
from phytospec.io.wavelengths import to_nanometres


def find_line(path: Path, lines: Sequence[str], pattern: str, name: str) -> int:
    """Return the position of the first line that starts with `pattern`, in any letter case."""
    start = re.compile(rf"\s*(?:{pattern})", re.IGNORECASE)
    for position, line in enumerate(lines):
        if start.match(line):
            return position
    raise InputError(f"{path}: the file has no {name} line, so it is cut short or damaged")


def read_columns(
    path: Path, lines: Sequence[str], start: int, n_columns: int | None = None
) -> NDArray[np.float64]:
    """Read `lines[start:]` as an array of shape (n_columns, n_rows)."""
    rows = [line.replace(";", " ").split() for line in lines[start:]]
    filled = [position for position, row in enumerate(rows) if row]
    if not filled:
        raise InputError(f"{path}, line {start}: no values follow the header")
    if len(rows[filled[0]]) == 1 or rows[filled[0]][0].endswith(","):
        rows = [line.replace(",", " ").split() for line in lines[start:]]
    width = n_columns or max(len(rows[filled[0]]), 2)
    for position in filled:
        if len(rows[position]) != width:
            raise InputError(
                f"{path}, line {start + position + 1}: expected {width} values, "
                f"found {len(rows[position])}; the file is cut short or damaged"
            )
    values = Notation().numbers(
        [cell for row in rows for cell in row],
        lambda cell: f"{path}, line {start + filled[cell // width] + 1}",
    )
    return values.reshape(-1, width).T


def as_wavelengths(path: Path, column: NDArray[np.float64]) -> NDArray[np.float64]:
    """Check a column of wavelengths and return it in nm."""
    if not (is_valid := np.isfinite(column) & (column > 0)).all():
        raise InputError(f"{path}: band {np.argmin(is_valid) + 1} has no valid wavelength")
    return to_nanometres(column)


def check_count(path: Path, n_bands: int, header: str, pattern: str) -> None:
    """Refuse fewer bands than the count that `pattern` captures in the header, if it has one."""
    promised = re.search(pattern, header, re.IGNORECASE | re.MULTILINE)
    if promised and n_bands < int(promised[1]):
        raise InputError(
            f"{path}: holds {n_bands:,} bands, but its header promises {int(promised[1]):,}; "
            "the file is cut short"
        )
