"""Size limits, checked before memory is allocated."""

from pathlib import Path

from phytospec.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_ARRAY_BYTES = 2_000_000_000
MAX_VALUES = 200_000_000
MAX_COLUMNS = 100_000
MAX_FILES = 100_000


def read_bytes(path: Path) -> bytes:
    """Read a whole file, unless it is missing, empty or too large."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    check_bytes(path, path.stat().st_size)
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path}: the file is empty")
    return content


def check_bytes(path: Path, n_bytes: int) -> None:
    """Refuse more than `MAX_FILE_BYTES`."""
    if n_bytes > MAX_FILE_BYTES:
        raise InputError(
            f"{path}: holds {n_bytes / 1e6:,.0f} MB or more, over the limit of "
            f"{MAX_FILE_BYTES / 1e6:,.0f} MB a file; split it"
        )


def check_files(path: Path, n_files: int) -> None:
    """Refuse more than `MAX_FILES`."""
    if n_files > MAX_FILES:
        raise InputError(f"{path}: holds more than the limit of {MAX_FILES:,} files")


def check_shape(path: Path, n_rows: int, n_columns: int) -> None:
    """Refuse more than `MAX_VALUES` or `MAX_COLUMNS`."""
    if n_columns > MAX_COLUMNS:
        raise InputError(f"{path}: {n_columns:,} columns are over the limit of {MAX_COLUMNS:,}")
    if n_rows * n_columns > MAX_VALUES:
        raise InputError(
            f"{path}: {n_rows:,} x {n_columns:,} values are over the limit of {MAX_VALUES:,}"
        )


def check_length(path: Path, promised: int) -> None:
    """Refuse a file that ends before its values do."""
    if (held := path.stat().st_size) < promised:
        raise InputError(f"{path}: is cut short; it holds {held:,} of {promised:,} bytes")


def check_array(path: Path, n_bytes: int) -> None:
    """Refuse a cube of more than `MAX_ARRAY_BYTES` that cannot be read in parts."""
    if n_bytes > MAX_ARRAY_BYTES:
        raise InputError(
            f"{path}: its {n_bytes / 1e6:,.0f} MB would be read whole, which is over the limit of "
            f"{MAX_ARRAY_BYTES / 1e6:,.0f} MB; save it as ENVI, or as .npy in C order"
        )
