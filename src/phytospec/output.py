"""Write files so that a failure leaves the earlier ones in place."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

# Spreadsheets run a cell that starts with one of these, unless it is a plain number.
_FORMULA = r"^(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$)(?=[=+\-@\t\r])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; on success it takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=path.parent))
    try:
        made = staging / path.name
        yield made
        if made.is_dir() and path.is_dir():
            path.rename(staging / f"{path.name}.old")
        made.replace(path)
    finally:
        shutil.rmtree(staging)


def write_text(text: str, path: Path) -> None:
    """Write UTF-8 with LF line ends."""
    with replacing(path) as made:
        made.write_text(text, encoding="utf-8", newline="\n")


def write_csv(table: pd.DataFrame, path: Path, float_format: str | None = None) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.replace(_FORMULA, "'", regex=True)
    safe.columns = table.columns.astype(str).str.replace(_FORMULA, "'", regex=True)
    write_text(safe.to_csv(index=False, lineterminator="\n", float_format=float_format), path)
