"""An image as a camera recorded it, read a few lines at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Scan:
    """Uncorrected values, on disk or in memory.

    Attributes
    ----------
    name : str
        What messages call it.
    shape : (lines, samples, bands)
    read : callable
        `read(start, stop)` returns those lines, of shape (stop - start, samples, bands).
    wavelengths : ndarray of shape (bands,) or None
        In nm, in the order recorded.
    good_bands : ndarray of bool or None
    no_data, scale, exposure : float or None
        The value that marks a missing cell; that of a reflectance of 1; the integration time.
    is_radiance : bool
    gains, offsets : ndarray of shape (bands,) or None
        A value is `stored * gain + offset`.
    envi_place, geotiff_tags
        Where the image lies on the ground, as its own format says it.
    files : tuple of Path
        All that it is read from.
    notes : tuple of str
        What was assumed in opening it.
    """

    name: str
    shape: tuple[int, int, int]
    dtype: np.dtype
    read: Callable[[int, int], NDArray]
    wavelengths: NDArray[np.float64] | None = None
    good_bands: NDArray[np.bool_] | None = None
    no_data: float | None = None
    scale: float | None = None
    exposure: float | None = None
    is_radiance: bool = False
    gains: NDArray[np.float64] | None = None
    offsets: NDArray[np.float64] | None = None
    envi_place: dict[str, str] = field(default_factory=dict)
    geotiff_tags: tuple[tuple, ...] = ()
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of_array(
        cls, values: NDArray, wavelengths: NDArray[np.float64] | None = None, name: str = "cube"
    ) -> Self:
        """Wrap an array of shape (lines, samples, bands)."""
        lines, samples, bands = values.shape
        return cls(
            name, (lines, samples, bands), values.dtype, lambda a, b: values[a:b], wavelengths
        )

    def spans(self) -> Iterator[tuple[int, int]]:
        """Yield the first line and the stop of each block."""
        lines, samples, bands = self.shape
        step = max(1, BLOCK_CELLS // (samples * bands))
        for start in range(0, lines, step):
            yield start, min(start + step, lines)

    def values(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return a copy of some lines, with NaN for missing and saturated cells."""
        stored = self.read(start, stop)
        with np.errstate(over="ignore"):
            values = stored.astype(np.float32, order="C")
            if self.no_data is not None:
                values[values == np.float32(self.no_data)] = np.nan
        if stored.dtype.kind == "f":
            values[np.isinf(values)] = np.nan
        elif stored.dtype.itemsize > 1 and self.scale != (ceiling := np.iinfo(stored.dtype).max):
            values[stored == ceiling] = np.nan
        if self.gains is not None:
            values *= self.gains.astype(np.float32)
        if self.offsets is not None:
            values += self.offsets.astype(np.float32)
        return values
