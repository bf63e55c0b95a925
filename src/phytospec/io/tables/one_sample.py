"""One sample as several columns: a result beside its raw signals, or a mean beside its spread."""

import re
from collections.abc import Collection, Sequence

from phytospec.io.quantities import RESULTS, quantity_named
from phytospec.spectra import Quantity

_UNIT = r"[\W_]*(?:[(\[].*[)\]]\W*)?"
_RESULT = re.compile(
    rf"\W*(?:reflectance|transmittance|transmission|absorbance)(?: #\d+)?{_UNIT}", re.I
)
_SHORT_RESULT = re.compile(rf"(?:refl|trans|abs|% ?[rt]){_UNIT}", re.I)
_SIGNAL = r"(?:[ _]?(?:signal|raw|intensity|counts|radiance|spectrum|scan))?" + _UNIT
_SAMPLE = re.compile(rf"(?:sample|target|scope|raw|sig(?:nal)?|intensity){_SIGNAL}", re.I)
_REFERENCE = re.compile(
    rf"(?:dark|light|white|wr|(?:white )?ref(?:erence)?|background){_SIGNAL}", re.I
)
_MEAN = re.compile(r"(?<![a-z])(?:mean|average|avg|median)(?![a-z])", re.I)
_SPREAD = re.compile(
    r"(?<![a-z])(?:s\.?d|std|std?\W?(?:dev|err)\w*|standard.(?:deviation|error)|sem?|cv|variance"
    r"|min(?:imum)?|max(?:imum)?)(?![a-z])|^n$",
    re.I,
)
_MOST_COLUMNS = 7


def has_signals(titles: Collection[str]) -> bool:
    """Say whether one of the titles is that of a dark or white signal."""
    return any(map(_REFERENCE.fullmatch, titles))


def spreads_among(titles: Sequence[str]) -> list[int]:
    """Find the "sd" of a table that holds only statistics, such as "oak_mean" and "oak_sd"."""
    if not all(_MEAN.search(title) or _SPREAD.search(title) for title in titles):
        return []
    spreads = [n for n, title in enumerate(titles) if _SPREAD.search(title)]
    return spreads if len(spreads) < len(titles) else []


def is_ratio_of(prefix: str, others: Collection[str]) -> bool:
    """Say whether bands named `prefix` stand beside the raw bands of a sample and of a white."""
    is_raw = _SAMPLE.fullmatch(prefix) or _REFERENCE.fullmatch(prefix)
    return not is_raw and has_signals(others) and any(map(_SAMPLE.fullmatch, others))


def scan_column(
    titles: Sequence[str], wanted: Quantity | None
) -> tuple[int, Quantity | None] | None:
    """Return which column to read and, if known, its quantity; None for different samples."""
    if not 1 < len(titles) <= _MOST_COLUMNS:
        return None
    results = {
        n: quantity_named([title], short_forms=True)
        for n, title in enumerate(titles)
        if _RESULT.fullmatch(title) or (_SHORT_RESULT.fullmatch(title) and has_signals(titles))
    }
    samples = [n for n, title in enumerate(titles) if _SAMPLE.fullmatch(title)]
    if len(set(results.values())) < len(results):
        return None
    offered = {quantity: n for n, quantity in results.items()}
    rest = [
        n for n, title in enumerate(titles) if not (n in samples or _REFERENCE.fullmatch(title))
    ]
    if samples and has_signals(titles) and (results or len(rest) <= 1):
        offered["counts"] = samples[0]
        if rest and not results and wanted != "counts":
            return rest[0], None
    order: tuple[Quantity | None, ...] = (wanted, *RESULTS, "counts")
    return next(((offered[name], name) for name in order if name and name in offered), None)
