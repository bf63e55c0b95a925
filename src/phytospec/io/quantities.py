"""The quantities that a file names, and the choice among several."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from phytospec.io.options import ReadOptions
from phytospec.io.parsed import NoSpectraError, Parsed
from phytospec.io.wording import named
from phytospec.spectra import Quantity

_WORDS: dict[Quantity, str] = {
    "reflectance": r"reflectance|reflection|refl?|% ?r",
    "transmittance": r"transmittance|transmission|trans|% ?t",
    "absorbance": r"absorbance|abs|log\(?1/r\)?",
    "radiance": r"(?:ir)?radiance|rad",
    "counts": r"counts?|dn",
    "unknown": r"unknown",
}
RATIOS = ("reflectance", "transmittance")
# What a scan gives against a reference, in the order in which a file that has several is read.
RESULTS: tuple[Quantity, ...] = ("reflectance", "transmittance", "absorbance")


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


def declared_in(meta: pd.DataFrame) -> tuple[Quantity, ...]:
    """Return each row's quantity, if a column such as "Mode" or the ids name one in every row."""
    for name in sorted(meta, key=lambda name: name == "id"):
        if meta[name].dtype.kind not in "OUT" or name == "file":
            continue
        found: dict[str, Quantity] = {}
        for text in meta[name].unique():
            if not isinstance(text, str) or (quantity := quantity_named([text])) not in RESULTS:
                break
            found[text] = quantity
        else:
            # A word in a remark or a name counts only where it tells the rows apart.
            if len(set(found.values())) > 1 or all(text.isalpha() for text in found):
                return tuple(found[text] for text in meta[name])
    return ()


def with_one_quantity(parsed: Parsed, options: ReadOptions) -> Parsed:
    """Of spectra that declare their quantities, keep the one asked for, or else the usual one."""
    held = list(dict.fromkeys(parsed.declared))
    if not held or held == ["unknown"]:
        return parsed
    if options.quantity and options.quantity not in held:
        if len(held) == 1 and options.quantity not in RESULTS:
            return parsed
        raise NoSpectraError(f"{parsed.path}: declares {named(held)}, but no {options.quantity}")
    order = (options.quantity, options.precedent.get("quantity"), *RESULTS, *held)
    quantity = next(name for name in order if name in held)
    is_kept = np.array(parsed.declared) == quantity
    if others := named(name for name in held if name != quantity):
        parsed.notes.append(f"The {quantity} is read and not the {others}; see --quantity.")
    meta = None if parsed.meta is None else parsed.meta[is_kept].reset_index(drop=True)
    return replace(parsed, values=parsed.values[is_kept], meta=meta, quantity=quantity, declared=())
