"""Write files so that nothing is lost: no input, no one's edits, and nothing on a failure."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from platformdirs import user_state_path

from phytospec.errors import InputError

# Spreadsheets run a cell that starts with one of these, unless it is a number or only signs.
_FORMULA = r"^(?![+\-/]+$)(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$)(?=[=+\-@\t\r])"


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


class _Receipt(NamedTuple):
    """What a command wrote to a path, and which of its input folders hold that path."""

    sha256: str
    purpose: str
    folders: list[str]


@contextmanager
def claiming(
    outputs: Sequence[Path], inputs: Iterable[Path | None], force: bool, purpose: str = ""
) -> Iterator[None]:
    """Refuse to lose a file by writing the files `outputs`, and remember those that get written.

    An input is never replaced, nor is any file of an input folder unless it was made from that
    folder and is untouched. Another file is replaced if it is the untouched output of the same
    `purpose`, or by `force`. Inputs that are None or do not exist are passed over.
    """
    present = [path for path in inputs if path and path.exists()]
    for path in outputs:
        _check_output(path, present, force, purpose)
    before = [_version(path) for path in outputs]
    yield
    for path, earlier in zip(outputs, before, strict=True):
        if path.is_file() and _version(path) != earlier:
            folders = [given.resolve() for given in present]
            holding = [str(folder) for folder in folders if folder in path.resolve().parents]
            _keep_receipt(path, _Receipt(checksum(path), purpose, holding))


def is_made_from(path: Path, folder: Path) -> bool:
    """Say whether a file in `folder` is the untouched output of a command that read the folder.

    Such a file adds nothing to the folder. A table that was converted from elsewhere does.
    """
    receipt = _receipt(path)
    return receipt is not None and str(folder.resolve()) in receipt.folders


def _check_output(path: Path, inputs: list[Path], force: bool, purpose: str) -> None:
    if not path.exists():
        nearest = next(parent for parent in path.absolute().parents if parent.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest}: is a file, so {path.name} cannot be written in it")
        return
    if not path.is_file():
        raise InputError(f"{path}: is a {'folder' if path.is_dir() else 'device'}; name a file")
    for given in inputs:
        if path.samefile(given):
            raise InputError(f"{path}: is an input; choose another name")
        if given.is_dir() and not is_made_from(path, given) and _holds(given, path):
            raise InputError(f"{path}: is an input, as a file of {given}; choose another name")
    if force:
        return
    receipt = _receipt(path)
    if receipt is None or receipt.purpose != purpose:
        origin = f", from `{receipt.purpose}`" if receipt and receipt.purpose else ""
        raise InputError(f"{path}: exists already{origin}; choose another name, or add --force")


def _holds(folder: Path, file: Path) -> bool:
    """Say whether a file lies under a folder, by whatever name or link."""
    wanted, seen = file.stat(), set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        for name in names:
            with suppress(OSError):
                if os.path.samestat(wanted, Path(parent, name).stat()):
                    return True
    return False


def _receipt_places(path: Path) -> tuple[Path, Path]:
    """Receipts are kept in the user's home, and beside the file only if that is read-only."""
    key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return user_state_path("phytospec") / "written" / key, path.with_name(f".phytospec-{key[:16]}")


def _receipt(path: Path) -> _Receipt | None:
    """Return the receipt of a file that is as we wrote it. Without one, a file is the user's."""
    for place in _receipt_places(path):
        with suppress(OSError, ValueError, TypeError):
            receipt = _Receipt(*json.loads(place.read_bytes()))
            if receipt.sha256 == checksum(path):
                return receipt
    return None


def _keep_receipt(path: Path, receipt: _Receipt) -> None:
    for place in _receipt_places(path):
        with suppress(OSError):
            write_text(json.dumps(receipt), place)
            return


def checksum(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _version(path: Path) -> tuple[int, int, int] | None:
    status = path.stat() if path.exists() else None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status else None
