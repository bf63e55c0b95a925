"""The leaf prior's traits. Apart from the prior, so that the command's help needs no NumPy."""

import re

UNITS = {"lma": "g/m2", "nitrogen": "mg/g", "chlorophyll": "ug/cm2", "water": "g/m2"}

_NAMES = {
    "lma": r"lma|slw|(leaf )?(dry )?mass per (unit )?area|specific leaf (weight|mass)",
    "chlorophyll": r"chl\w*|cab|lcc|spad",
    "nitrogen": r"nitrogen|(?<![cp] )n(?! [cp]\b)|n(mass|area|pct)|ln[ac]",
    "water": r"ewt|cw|h2[o0]|water(?! (potential|use))|lwc",
}


def trait_like(column: str) -> str | None:
    """The trait that a column's name suggests, as `Chl_ab` does chlorophyll."""
    words = re.sub(r"[\W_]+", " ", column.lower())
    return next(
        (trait for trait, form in _NAMES.items() if re.search(rf"\b({form})\b", words)), None
    )
