"""Spectra as a tidy table that `read_spectra` reads back unchanged."""

from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.axis import could_be_wavenumbers
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed
from phytospec.io.scale import judge
from phytospec.output import replacing, write_csv
from phytospec.spectra import Spectra

SUFFIXES = (".csv", ".parquet")


def write_spectra(spectra: Spectra, path: str | Path) -> None:
    """Write a `.csv` or `.parquet` table with a sample a row: metadata first, then the bands.

    Bands are named 350, 351, ... or Band1, Band2, ... Unless the values are plainly reflectance,
    the names start with the quantity, as in counts_350, so that the table says what it holds.
    """
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in {' or '.join(SUFFIXES)}")
    bands = pd.DataFrame(spectra.values, columns=_band_names(spectra, path))
    table = pd.concat([spectra.meta.reset_index(drop=True), bands], axis=1)
    if path.suffix.lower() == ".csv":
        write_csv(table, path)
    else:
        with replacing(path) as made:
            table.to_parquet(made, index=False)


def _band_names(spectra: Spectra, path: Path) -> list[str]:
    bare = Parsed(path, "", spectra.values, spectra.wavelengths, None, spectra.has_wavelengths)
    apparent = judge(bare, ReadOptions())
    is_plain = apparent and apparent[:2] == ("reflectance", 1) and spectra.quantity == "reflectance"
    prefix = f"{spectra.quantity}_" * (not is_plain) + "Band" * (not spectra.has_wavelengths)
    is_doubtful = could_be_wavenumbers(spectra.wavelengths, spectra.values)
    unit = "nm" if spectra.has_wavelengths and is_doubtful else ""
    return [prefix + np.format_float_positional(w, trim="-") + unit for w in spectra.wavelengths]
