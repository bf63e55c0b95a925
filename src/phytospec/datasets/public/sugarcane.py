"""Milled sugarcane on hand-held instruments (Chaix et al., 2021, doi:10.17632/mjttsjfj2s.1)."""

from pathlib import Path

import pandas as pd

from phytospec.datasets.download import public_files
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import Measurements
from phytospec.schema import Block
from phytospec.spectra import Spectra

_VIEWS = {
    "F750": "F750",
    "SCiO": "Scio",
    "NIRscan": "Nirscan_nano",
    "MicroNIR": "Micronir1700rep1",
    "MicroNIR-2": "Micronir1700rep2",
    "MicroNIR-3": "Micronir1700rep3",
}
_TRAITS = {"TS": "sugar", "CP": "protein", "ADF": "fibre", "IVOMD": "digestibility"}


class Recipe(Block):
    """There is nothing to choose."""


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read the same 60 samples in each view: an instrument, or a later series of the MicroNIR."""
    files = public_files("sugarcane")
    traits = _table(files["References.csv"]).rename(columns=_TRAITS)
    meta = traits.set_axis(traits.index.astype("str").rename("id")).reset_index()
    views = {}
    for view, name in _VIEWS.items():
        table = _table(files[f"{name}.CSV"]).loc[traits.index]
        views[view] = Spectra(table.to_numpy(), table.columns.to_numpy(float), meta, "absorbance")
    return Measurements(views)


def _table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep=";", index_col=0, na_values=["NA "])
