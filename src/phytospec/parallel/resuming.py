"""Keep finished tasks on disk, so that interrupted work resumes."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

_SUFFIX = ".phytospec-task"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class _RepeatablePickler(cloudpickle.Pickler):
    """Writes sets in a fixed order; their own changes from one process to the next."""

    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):
            return type(value).__name__, sorted(map(digest, value))
        return None


def digest(value: Any) -> str:
    """Return a hash that differs whenever the pickled value would."""
    stream = io.BytesIO()
    _RepeatablePickler(stream).dump(value)
    return hashlib.sha256(stream.getbuffer()).hexdigest()


@dataclass(frozen=True)
class Store:
    """A folder of pickled results, one file a task."""

    folder: Path
    key: str

    def paths(self, job: Any, items: list[Any]) -> list[Path]:
        """Name each item's file after everything that its result depends on."""
        job_digest = digest((self.key, job))
        return [self.folder / f"{digest((job_digest, item))}{_SUFFIX}" for item in items]


def save_result(result: bytes, path: Path) -> None:
    """Write a result behind its checksum."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(hashlib.sha256(result).digest() + result)


def load_result(path: Path) -> bytes | None:
    """Read a result, unless there is none or its writing was cut short."""
    if not path.exists():
        return None
    content = path.read_bytes()
    checksum, result = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return result if hashlib.sha256(result).digest() == checksum else None


active_store: ContextVar[Store | None] = ContextVar("active_store", default=None)


@contextmanager
def checkpoints(folder: Path | str, key: str) -> Iterator[None]:
    """Make every `parallel_map` in the block resume from the tasks that an earlier run finished.

    A result is reused only for the same key, function, shared data and item. When the block ends
    without an error the checkpoints are deleted, and the folder too unless it holds other files.

    Parameters
    ----------
    folder : path
        For this piece of work alone. Checkpoints are pickles, so keep it out of others' reach.
    key : str
        A fingerprint of all else that results depend on: code, data and parameters.
    """
    store = Store(Path(folder).absolute(), key)
    outer = active_store.set(store)
    try:
        yield
    finally:
        active_store.reset(outer)
    for path in store.folder.glob(f"*{_SUFFIX}"):
        path.unlink()
    with suppress(OSError):
        store.folder.rmdir()
