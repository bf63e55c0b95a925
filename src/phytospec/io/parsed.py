"""What the parsers return or raise: spectra as a file stores them, or an array not read yet."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.options import AxisUnit
from phytospec.spectra import Quantity


class NoSpectraError(InputError):
    """A file that holds something other than spectra. In a folder it is passed over."""


class TwoSetsError(InputError):
    """A table with two sets of bands, of which the user has to choose one."""


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """Word in one line whatever a format's library raises: each has its own ways to fail."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path}: the {kind} claims more than fits in memory") from None
    except Exception as error:
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise InputError(f"{path}: the {kind} is damaged or cut short ({cause})") from error


@dataclass(frozen=True, eq=False)
class Parsed:
    """One file's spectra as it stores them: unscaled, in its order, overlaps kept.

    Attributes
    ----------
    values : ndarray of shape (n_spectra, n_bands)
    wavelengths : ndarray of shape (n_bands,)
        The numbers on its axis, or band numbers.
    meta : DataFrame or None
        With an `id` column. None for one sample's spectra, which take their file's name.
    unit, quantity, scale
        None unless the file states them. Micrometres count as "nm": their size gives them away.
    declared : tuple of str
        Each spectrum's quantity, where the file gives one for each.
    usual_quantity
        What this kind of file holds when neither it nor its values say otherwise.
    usual_scale
        The scale on which this kind of file stores a ratio, if it is not a fraction.
    splices : tuple of float
        The wavelengths after which the next detector starts.
    bad_scan : str
        What the instrument itself found wrong.
    reading : dict
        The options that it took to read this file, and that others like it will need.
    """

    path: Path
    format: str
    values: NDArray[np.float64]
    wavelengths: NDArray[np.float64]
    meta: pd.DataFrame | None = None
    has_wavelengths: bool = True
    unit: AxisUnit | None = "nm"
    quantity: Quantity | None = None
    declared: tuple[Quantity, ...] = ()
    scale: float | None = None
    usual_quantity: Quantity | None = None
    usual_scale: float | None = None
    splices: tuple[float, ...] = ()
    bad_scan: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def lacks_band_names(self) -> bool:
        """Whether this is a bare block of numbers, which only an option made into spectra."""
        return "layout" in self.reading


@dataclass(frozen=True, eq=False)
class Stored:
    """An array in a file, not read yet.

    Attributes
    ----------
    load : callable
        Returns all of it.
    offset : int or None
        Where the values start, if they lie in the file in C order and so can be read in parts.
    band_axis : int or None
        If the file says which axis that is.
    details : dict
        The attributes of `Scan` that the file gives.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], NDArray]
    offset: int | None = None
    band_axis: int | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def n_bytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def is_cube(self) -> bool:
        # Tables of spectra are often padded with an axis of 1 for a neural network.
        return len(self.shape) == 3 and min(self.shape) > 1 and self.dtype.kind in "iuf"
