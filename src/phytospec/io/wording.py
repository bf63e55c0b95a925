"""Phrases that notes and messages share."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_NAMED = 8


def counted(number: int | np.integer, one: str, many: str = "") -> str:
    """Return "1 file" or "3 files"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def spectra_count(number: int | np.integer) -> str:
    """Return "1 spectrum" or "3 spectra"."""
    return counted(number, "spectrum", "spectra")


def named(names: Iterable[object]) -> str:
    """List the first few distinct names on one line."""
    distinct = list(dict.fromkeys(" ".join(str(name).split()) for name in names))
    rest = len(distinct) - _MOST_NAMED
    return ", ".join(distinct[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def band_runs(wavelengths: NDArray[np.float64], is_chosen: ArrayLike) -> str:
    """List the chosen bands as runs, such as "350-399, 1000"."""
    edges = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2)
    ends = ((wavelengths[start], wavelengths[stop - 1]) for start, stop in edges)
    return named(f"{low:g}" if low == high else f"{low:g}-{high:g}" for low, high in ends)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts leaf2 before leaf10, the same on every system."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], name


def file_names(labels: Sequence[str]) -> list[str]:
    """Distinct names that are safe in paths and links."""
    names = [re.sub(r"\W+", "-", label.lower()).strip("-")[:40] for label in labels]
    if len(set(names)) == len(names):
        return names
    return [f"{name}-{number}".lstrip("-") for number, name in enumerate(names, start=1)]
