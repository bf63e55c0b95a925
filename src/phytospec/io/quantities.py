"""What values measure and on which scale, where a file does not say."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.spectra import Quantity

_WORDS: dict[Quantity, str] = {
    "reflectance": r"reflectance|reflection|refl?",
    "transmittance": r"transmittance|transmission|trans",
    "absorbance": r"absorbance|abs|log\(?1/r\)?",
    "radiance": r"(?:ir)?radiance|rad",
    "counts": r"counts?|dn",
    "unknown": r"unknown",
}
RATIOS = ("reflectance", "transmittance")

# Limits on the level: a fraction is at most about 1, and absorbance at most about 6.
_FRACTION, _ABSORBANCE, _PERCENT = 1.5, 6.0, 150.0
# Chlorophyll, C-H and water absorb at the middle wavelength, and less on either side (nm).
# The band at 1930 nm is of no use, since in sunlight it holds only noise.
_ABSORPTION_BANDS = ((550, 675, 760), (1100, 1200, 1280), (1300, 1450, 1650))


class Measure(NamedTuple):
    """A quantity, the number to divide stored values by, and the grounds for both."""

    quantity: Quantity
    scale: float
    grounds: str

    def __str__(self) -> str:
        scale = "taken as stored" if self.scale == 1 else f"divided by {self.scale:g}"
        return f"{self.quantity}, {scale}"


def quantity_named(names: Iterable[str], short_forms: bool = False) -> Quantity | None:
    """Return the one quantity that every name mentions, if there is one.

    Short forms such as "abs" and "dn" count only if asked for: in a sample's name they could
    mean anything.
    """
    found: set[Quantity] = set(_WORDS)
    for name in names:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
        found = {
            quantity
            for quantity in found
            for word in re.findall(rf"(?<![a-z])(?:{_WORDS[quantity]})(?![a-z])", spaced)
            if short_forms or word.endswith(("ance", "ion"))
        }
        if not found:
            break
    return found.pop() if len(found) == 1 else None


def levels(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each spectrum's 90th percentile, which noise at its ends does not reach."""
    ranks = (np.isfinite(values).sum(axis=1) * 0.9).astype(int)
    return np.sort(values, axis=1)[np.arange(len(values)), ranks]


def judge(parsed: Parsed, options: ReadOptions) -> Measure | None:
    """Settle a file's quantity and scale: the user's word, then the file's, then its values.

    Returns None if the file has no values to judge by.
    """
    if options.quantity in RATIOS and parsed.quantity == "counts" and not options.scale:
        raise InputError(
            f"{parsed.path}: holds counts without a white reference, so it cannot give "
            f"{options.quantity}"
        )
    quantity = options.quantity or parsed.quantity
    scale = options.scale or parsed.scale
    if quantity and quantity not in RATIOS:
        scale = scale or 1
    if quantity and scale:
        was_told = options.quantity or options.scale
        return Measure(quantity, scale, "as asked" if was_told else "as the file states")

    sample = parsed.values[:: max(1, len(parsed.values) // 200)]
    if not (has_values := np.isfinite(sample).any(axis=1)).any():
        return None
    sample = sample[has_values] / (scale or 1)
    level = float(np.median(levels(sample)))
    grounds = f"judged from values that reach about {level:.3g}"
    quantity = quantity or _quantity_from_values(parsed, sample, level, scale)
    if quantity in RATIOS and not scale:
        is_fraction = level <= _FRACTION and parsed.usual_scale != 100
        scale = 1 if is_fraction else 100 if level <= _PERCENT else 10000
    return Measure(quantity, scale or 1, grounds)


def _quantity_from_values(
    parsed: Parsed, sample: NDArray[np.float64], level: float, scale: float | None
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
    if level <= _ABSORBANCE and parsed.has_wavelengths and _has_peaks(sample, parsed.wavelengths):
        return "absorbance"
    if usual:
        return usual
    is_centred = (sample < 0).sum() > 0.3 * np.isfinite(sample).sum()
    # Low values could be dark samples in percent, or absorbance.
    is_low = level <= _ABSORBANCE and (level > _FRACTION or parsed.usual_scale == 100)
    return "unknown" if is_centred or is_low else "reflectance"


def _has_peaks(sample: NDArray[np.float64], wavelengths: NDArray[np.float64]) -> bool:
    """Say whether absorption bands show as peaks, as in absorbance, and none as a dip."""
    signs = set()
    for band in _ABSORPTION_BANDS:
        near = [sample[:, np.abs(wavelengths - centre) <= 12] for centre in band]
        if all(np.isfinite(part).any() for part in near):
            left, middle, right = (np.nanmedian(part) for part in near)
            margin = 0.05 * abs(middle)
            if middle > max(left, right) + margin:
                signs.add("peak")
            elif middle < min(left, right) - margin:
                signs.add("dip")
    return signs == {"peak"}
