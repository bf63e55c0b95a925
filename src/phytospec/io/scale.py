"""What values measure and on which scale, where a file does not say."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.plant_shapes import plant_shape
from phytospec.io.quantities import RATIOS, RESULTS
from phytospec.spectra import Quantity

# Limits on the level: a fraction is at most about 1, and absorbance at most about 6.
_FRACTION, _ABSORBANCE, _PERCENT = 1.5, 6.0, 150.0


class Measure(NamedTuple):
    """A quantity, the number to divide stored values by, and the grounds for both."""

    quantity: Quantity
    scale: float
    grounds: str

    def __str__(self) -> str:
        scale = "taken as stored" if self.scale == 1 else f"divided by {self.scale:g}"
        return f"{self.quantity}, {scale}"


def levels(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each spectrum's 90th percentile, which noise at its ends does not reach."""
    ranks = (np.isfinite(values).sum(axis=1) * 0.9).astype(int)
    return np.sort(values, axis=1)[np.arange(len(values)), ranks]


def usual_level(values: NDArray[np.float64]) -> float:
    """Return the median of the spectra's levels, or NaN if they have no values."""
    return float(pd.Series(levels(values[:: max(1, len(values) // 200)])).median())


def judge(parsed: Parsed, options: ReadOptions) -> Measure | None:
    """Settle a file's quantity and scale.

    The user's word comes first, then the file's, then the precedent, then the shape of the values.
    Returns None if the file has no values to judge by.
    """
    if options.quantity in RATIOS and parsed.quantity == "counts" and not options.scale:
        raise InputError(
            f"{parsed.path}: holds counts without a white reference, so it cannot give "
            f"{options.quantity}"
        )
    quantity = options.quantity or parsed.quantity
    scale = options.scale or parsed.scale
    if quantity and (scale or quantity not in RATIOS) and "scale" not in options.precedent:
        was_told = options.quantity or options.scale
        return Measure(quantity, scale or 1, "as asked" if was_told else "as the file states")

    sample = parsed.values[:: max(1, len(parsed.values) // 200)]
    if not (has_values := np.isfinite(sample).any(axis=1)).any():
        return None
    sample = sample[has_values]
    level = usual_level(sample)
    shape = plant_shape(sample, parsed.wavelengths if parsed.has_wavelengths else None)
    grounds = "as stated" if scale else f"judged from values that reach about {level:.3g}"
    if options.precedent:
        stated = (quantity, scale)
        if not options.scale:
            scale = _earlier_scale(options.precedent, level, scale)
        if not options.quantity and quantity in (None, "unknown"):
            evident = parsed.usual_quantity or shape
            earlier = _earlier_quantity(options.precedent, evident, level / (scale or 1))
            quantity = earlier or quantity
        if quantity not in (None, options.quantity or options.precedent.get("quantity")):
            scale = stated[1]
        grounds = grounds if (quantity, scale) == stated else "as for the model"
    quantity = quantity or _quantity_from_values(parsed, shape, level / (scale or 1), scale)
    if quantity in RATIOS and not scale:
        # No plant is as dark as 1%, whatever a title says.
        is_fraction = level <= _FRACTION and (parsed.usual_scale != 100 or shape == "reflectance")
        scale = 1 if is_fraction else 100 if level <= _PERCENT else 10000
    if quantity == "unknown":
        grounds = "neither the file nor their shape says; see --quantity and --scale"
    return Measure(quantity, scale or 1, grounds)


def _earlier_scale(precedent: Mapping[str, Any], level: float, own: float | None) -> float | None:
    """Return the precedent's scale if it gives values of the earlier size, and `own` does not."""

    def fits(scale: float | None) -> bool:
        usual = precedent.get("level") or 0.5
        return scale is not None and 0.1 < level / scale / usual < 10

    return precedent["scale"] if fits(precedent.get("scale")) and not fits(own) else own


def _earlier_quantity(
    precedent: Mapping[str, Any], evident: Quantity | None, level: float
) -> Quantity | None:
    """Return the precedent's quantity, unless the values are evidently something else."""
    earlier = precedent.get("quantity")
    # A leaf's transmittance and radiance have the shape of its reflectance.
    is_alike = evident in (None, earlier) or (evident == "reflectance" and earlier != "absorbance")
    fits = level <= _PERCENT if earlier in RESULTS else earlier == "radiance" or level > _FRACTION
    return earlier if is_alike and fits and earlier != "unknown" else None


def _quantity_from_values(
    parsed: Parsed, shape: Quantity | None, level: float, scale: float | None
) -> Quantity:
    usual = parsed.usual_quantity
    if level > _PERCENT:
        # Whole numbers to 10,000 are reflectance only where the format makes that the custom.
        if parsed.usual_scale == 10000 and usual == "reflectance" and level <= _PERCENT * 100:
            return "reflectance"
        return "radiance" if usual == "radiance" else "counts"
    if scale and level > _FRACTION:
        return "unknown"
    if usual and usual != "reflectance":
        return usual
    if level <= _ABSORBANCE and shape == "absorbance":
        return "absorbance"
    if usual:
        return usual
    # Low values could be dark samples in percent, or absorbance.
    is_percent = parsed.usual_scale == 100
    if level <= _ABSORBANCE and (level > _FRACTION or (is_percent and not shape)):
        return "unknown"
    return "reflectance" if shape == "reflectance" or is_percent else "unknown"
