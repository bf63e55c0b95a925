"""A set of spectra on one wavelength grid."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from phytospec.quantity import Quantity

__all__ = ["Quantity", "Spectra"]


@dataclass(frozen=True, eq=False)
class Spectra:
    """Spectra, their wavelengths and a table of metadata.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_bands)
        Reflectance and transmittance are fractions. Missing values are NaN.
    wavelengths : ndarray of shape (n_bands,)
        Increasing, in nm; band numbers from 1 where `has_wavelengths` is false.
    meta : DataFrame with n_samples rows
        Has an `id` column of text.
    quantity : str
        What the values measure.
    notes : tuple of str
        What was assumed or left out on the way here, for the user to read.
    reading : dict
        How the files were read, as JSON values: the options that changed the values or say what
        they are. A model keeps them, and `phytospec.io.reading_for` applies them to new files.
    """

    values: NDArray[np.float64]
    wavelengths: NDArray[np.float64]
    meta: pd.DataFrame
    quantity: Quantity = "reflectance"
    has_wavelengths: bool = True
    notes: tuple[str, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        expected = (len(self.meta), len(self.wavelengths))
        if self.values.shape != expected:
            raise ValueError(f"values have shape {self.values.shape}, expected {expected}")

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: ArrayLike) -> Self:
        """Keep the rows given as positions or as a boolean mask."""
        rows = np.asarray(rows)
        meta = self.meta.iloc[rows].reset_index(drop=True)
        return replace(self, values=self.values[rows], meta=meta)

    def take_bands(self, bands: ArrayLike) -> Self:
        """Keep the bands given as positions or as a boolean mask."""
        bands = np.asarray(bands)
        return replace(self, values=self.values[:, bands], wavelengths=self.wavelengths[bands])

    def noting(self, *notes: str) -> Self:
        """Add notes."""
        return replace(self, notes=(*self.notes, *notes))
