"""What every parser returns."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.spectra import Quantity


class NoSpectraError(InputError):
    """A file that holds something other than spectra. In a folder it is passed over."""


@dataclass(frozen=True, eq=False)
class Parsed:
    """One file's spectra as it stores them: unscaled, in its order, overlaps kept.

    Attributes
    ----------
    values : ndarray of shape (n_spectra, n_bands)
    wavelengths : ndarray of shape (n_bands,)
        In nm, or band numbers.
    meta : DataFrame or None
        With an `id` column. None for a single spectrum that takes its file's name.
    quantity, scale
        None unless the file states them.
    usual_quantity
        What this kind of file holds when neither it nor its values say otherwise.
    usual_scale
        The scale on which this kind of file stores a ratio, if it is not a fraction.
    splices : tuple of float
        The wavelengths after which the next detector starts.
    """

    path: Path
    format: str
    values: NDArray[np.float64]
    wavelengths: NDArray[np.float64]
    meta: pd.DataFrame | None = None
    has_wavelengths: bool = True
    quantity: Quantity | None = None
    scale: float | None = None
    usual_quantity: Quantity | None = None
    usual_scale: float | None = None
    splices: tuple[float, ...] = ()
    notes: list[str] = field(default_factory=list)
