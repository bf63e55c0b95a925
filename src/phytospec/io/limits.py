"""What a file may hold and what it must: checked before memory is allocated."""

from dataclasses import dataclass
from pathlib import Path

from phytospec.errors import InputError


@dataclass
class Limit:
    """The `most` of some `things`, and what to do about more."""

    most: int
    things: str
    advice: str = "split it"

    def check(self, place: Path | str, amount: int) -> None:
        if amount > self.most:
            raise InputError(
                f"{place}: {amount:,} {self.things} are over the limit of {self.most:,}; "
                + self.advice
            )


FILE_COUNT = Limit(100_000, "files")
FILE_BYTES = Limit(1_000_000_000, "bytes or more")
COLUMNS = Limit(100_000, "columns", "keep fewer bands")
VALUES = Limit(200_000_000, "values")
ARRAY_BYTES = Limit(2_000_000_000, "bytes, read whole,", "save it as ENVI, or as .npy in C order")
LINE_VALUES = Limit(10_000_000, "values a line")
MASK_PIXELS = Limit(50_000_000, "pixels")
VIEW_VALUES = Limit(100_000_000, "values of its spectra", "take fewer or larger tiles")


def check_shape(path: Path, n_rows: int, n_columns: int) -> None:
    """Refuse a table of too many columns or values."""
    COLUMNS.check(path, n_columns)
    VALUES.check(path, n_rows * n_columns)


def check_whole(path: Path, held: int, promised: int, things: str = "bytes") -> None:
    """Refuse a file that ends before its values do."""
    if held < promised:
        raise InputError(
            f"{path}: the file is cut short; it holds {held:,} {things}, "
            f"but its header promises {promised:,}"
        )


def read_bytes(path: Path) -> bytes:
    """Read a whole file, unless it is missing, empty or too large."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    FILE_BYTES.check(path, path.stat().st_size)
    if not (content := path.read_bytes()):
        raise InputError(f"{path}: the file is empty")
    return content
