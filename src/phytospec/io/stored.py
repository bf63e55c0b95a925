"""An array of which only the header has been read."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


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
