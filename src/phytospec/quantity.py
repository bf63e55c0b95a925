"""What spectra can measure. Apart from `spectra`, so that the command's help needs no NumPy."""

from typing import Literal

Quantity = Literal["reflectance", "transmittance", "absorbance", "radiance", "counts", "unknown"]
