"""What a user can say about a cube."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

BandAxis = Literal["first", "middle", "last"]


@dataclass(frozen=True, eq=False, kw_only=True)
class CubeOptions:
    """What a user can say about a cube that its file does not.

    Attributes
    ----------
    wavelengths : path or sequence of float
        A file that lists them, all of them, or the first and last of evenly spaced ones.
    band_axis : {"first", "middle", "last"}
        Of an array.
    variable : str
        The array to read, where a file holds several cubes.
    likely_bands : int
        An array's bands are on the axis of this length, if nothing else says where they are.
    """

    wavelengths: Path | Sequence[float] | None = None
    band_axis: BandAxis | None = None
    variable: str | None = None
    likely_bands: int | None = None
