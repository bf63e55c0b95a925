"""What looks wrong in spectra that were read without error."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from phytospec.io.quantities import RATIOS
from phytospec.io.scale import levels
from phytospec.io.splices import correct_splices, splice_starts
from phytospec.io.wording import band_runs, counted, named, spectra_count
from phytospec.scans import non_samples
from phytospec.spectra import Spectra

_USUAL_SPLICES = (1000, 1800, 1830)


def irregularities(spectra: Spectra) -> Iterator[str]:
    """Yield the notes that every read gives: on gaps, odd scales and shared ids."""
    ids = spectra.meta["id"]
    if (is_missing := np.isnan(spectra.values)).any():
        rows, bands = is_missing.any(axis=1), is_missing.any(axis=0)
        yield (
            f"{counted(is_missing.sum(), 'value')} missing, in {counted(bands.sum(), 'band')} "
            f"({band_runs(spectra.wavelengths, bands)}) of {spectra_count(rows.sum())}: "
            f"{named(ids[rows])}."
        )
    if spectra.quantity in RATIOS:
        level = levels(spectra.values)
        usual = pd.Series(level).median()
        if (is_odd := (level > max(20 * usual, 1.5)) | (level < usual / 40)).any():
            yield (
                f"{spectra_count(is_odd.sum())} far brighter or darker than the rest, "
                f"perhaps on another scale: {named(ids[is_odd])}."
            )
    if len(repeated := ids[ids.duplicated()].unique()):
        yield (
            f"{counted(len(repeated), 'id')} shared by several spectra, "
            f"which are taken as replicates: {named(repeated)}."
        )


def suspicions(spectra: Spectra) -> list[str]:
    """Return a sentence for each thing that a user should look at before modelling."""
    return [*_odd_samples(spectra), *_odd_bands(spectra)]


def _odd_samples(spectra: Spectra) -> Iterator[str]:
    values, ids = spectra.values, spectra.meta["id"]
    is_copy = pd.Series([hash(row.tobytes()) for row in values]).duplicated(keep=False)
    if (is_copy := is_copy & np.isfinite(values).any(axis=1)).any():
        yield f"{spectra_count(is_copy.sum())} identical to another: {named(ids[is_copy])}."
    grid = spectra.wavelengths if spectra.has_wavelengths else None
    for kind, names in ids.groupby(non_samples(values, grid, spectra.quantity)):
        if kind:
            yield f"{spectra_count(len(names))} of no sample; {kind}: {named(names)}."


def _odd_bands(spectra: Spectra) -> Iterator[str]:
    values, wavelengths = spectra.values, spectra.wavelengths
    if spectra.quantity == "unknown":
        yield "What the values measure is not clear; say it with --quantity and --scale."
    elif spectra.quantity in ("counts", "radiance"):
        yield f"The values are {spectra.quantity}, which change with the light, not reflectance."
    bands = ((values < -0.02) | (values > 1.1)).any(axis=0)
    if spectra.quantity in RATIOS and bands.any():
        yield (
            f"Values lie well outside 0 to 1 at {band_runs(wavelengths, bands)}; "
            "if that is noise, leave it out with --range or --exclude-range."
        )
    if not spectra.has_wavelengths:
        return
    for splice in _USUAL_SPLICES:
        for start in splice_starts(wavelengths, [splice]):
            near = slice(start - 5, start + 5)
            window = values[np.isfinite(values[:, near]).all(axis=1), near]
            if not len(window) or np.ptp(wavelengths[near]) > 30:
                continue
            smooth = correct_splices(window, wavelengths[near], [splice], additive=True)
            step = np.median(np.abs(window - smooth)[:, 0])
            if step > max(5 * np.median(np.abs(np.diff(smooth, n=2))), 0.005 * np.median(window)):
                yield (
                    f"There is a step of about {step:.2g} after {splice} nm; "
                    "see --correct-splices and --splices."
                )
