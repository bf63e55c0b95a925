"""Leaf campaigns of A. Shiklomanov's spectra_db, with their traits under one name and unit."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from pydantic import PositiveInt

from phytospec.datasets.download import campaign_table, public_files
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements, split_at
from phytospec.errors import InputError
from phytospec.io.wording import named
from phytospec.schema import Block
from phytospec.spectra import Spectra


class Campaign(NamedTuple):
    """The factors that give dry mass in g/m2, and water in g/m2 or as a share of fresh mass."""

    lma_factor: float = 1
    water_factor: float = 1e4
    note: str = ""


CAMPAIGNS = {
    "angers": Campaign(
        lma_factor=1e4,
        note="There are no plant ids. One species gave 181 of 276 leaves.",
    ),
    "divittorio_conifer": Campaign(),
    "ecosis_californiatraits": Campaign(water_factor=0.01),
    "ecosis_pvy_solanum": Campaign(),
    "nasa_fft": Campaign(),
    "nasa_hyspiri": Campaign(
        note="A row is the mean of a leaf's scans. Some leaves are listed once for each instrument."
    ),
    "ngee_arctic": Campaign(),
    "wu_brazil": Campaign(lma_factor=1e3, water_factor=1),
}
_SAME_VARIETY = {"r. norkotah": "russet norkotah", "umatilla": "umatilla russet"}


class Recipe(Block):
    """`having` keeps the leaves with a value in that column, and `rows` draws at most so many.

    `step` keeps one band in so many. `split` is the wavelength between a VNIR and a SWIR view.
    """

    campaign: Literal[*CAMPAIGNS]  # type: ignore[valid-type]
    having: str | None = None
    rows: PositiveInt | None = None
    step: PositiveInt = 1
    split: float | None = None


def load(recipe: Recipe, sampling: Sampling) -> Measurements:
    """Read the reflectance and traits of a campaign, a leaf a row."""
    campaign = recipe.campaign
    files, table = public_files(f"{campaign}/spectra"), campaign_table(campaign)
    table = table[(table.observation_id + ".csvy").isin(files)]
    meta, notes = _traits(table, CAMPAIGNS[campaign]), [CAMPAIGNS[campaign].note]
    if recipe.having:
        if recipe.having not in meta:
            raise InputError(f"recipe: having: {recipe.having!r} is none of {named(meta)}")
        meta = meta.dropna(subset=recipe.having)
        if len(meta) < len(table):
            notes.append(f"These are the {len(meta)} of {len(table)} leaves with {recipe.having}.")
    if recipe.rows and recipe.rows < len(meta):
        notes.append(f"Scaled down to {recipe.rows} of {len(meta)} leaves, drawn at random.")
        chosen = np.random.default_rng(sampling.seed).permutation(len(meta))[: recipe.rows]
        meta = meta.iloc[np.sort(chosen)]
    grids, values = zip(*(_reflectance(files[f"{leaf}.csvy"]) for leaf in meta.id), strict=True)
    meta = meta.assign(id=meta.id.str.replace(rf"^{campaign}.", "", regex=True))
    spectra = Spectra(np.array(values), grids[0], meta.reset_index(drop=True))
    if recipe.step > 1:
        notes.append(f"One band in {recipe.step} is kept.")
        spectra = spectra.take_bands(np.arange(0, len(grids[0]), recipe.step))
    spectra = spectra.noting(*filter(None, notes))
    return split_at(spectra, recipe.split) if recipe.split else Measurements({ONLY_VIEW: spectra})


def _traits(table: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    """Return the columns that the campaign has measured."""

    def number(name: str) -> pd.Series:
        return table.get(name, pd.Series(np.nan, table.index))

    def text(name: str) -> pd.Series:
        return number(name).astype("str")

    dry_matter, water = number("leaf_mass_per_area"), number("leaf_water_thickness")
    water_factor = campaign.water_factor
    if "leaf_water_pct_mass" in table:
        # These campaigns publish dry mass times the share as water per area, which is wrong.
        share = water_factor * table.leaf_water_pct_mass
        water, water_factor = dry_matter * share / (1 - share), campaign.lma_factor
    age = text("leaf_age").str.lower()
    needle_age = number("needle_age").map({0: "this year", 1: "one year", 2: "two years"})
    # Needles whose numbers are close are related, so five numbers of a site make a block.
    needle = table.observation_id.str.extract(r"^divittorio.*-(\d+)\|", expand=False).astype(float)
    block = ((needle + 4) // 5).map("-{:02.0f}".format, na_action="ignore").astype("str")
    columns = {
        "id": table.observation_id,
        "species": text("scientific_name").fillna(table.species_code),
        "chlorophyll": number("leaf_chltot_per_area"),
        "carotenoids": number("leaf_cartot_per_area"),
        "nitrogen": (10 * number("leaf_N_pct_mass")).round(6),
        "ewt": (water_factor * water).round(6),
        "lma": (campaign.lma_factor * dry_matter).round(6),
        "water_content": 100 * water / (water + campaign.lma_factor / water_factor * dry_matter),
        "age": age.where(age.isin(["young", "mature", "old"])).fillna(needle_age.astype("str")),
        "damage": text("dv_needle_condition").replace("random", np.nan),
        "infection": text("PVY_infected"),
        "site": text("site_code"),
        "plot": text("plot_code").where(text("plot_code") != text("site_code")),
        "branch": text("Branch ID").str.strip("'"),
        "block": text("site_code") + block,
        "variety": text("variety").str.lower().replace(_SAME_VARIETY),
    }
    return pd.DataFrame({name: cells for name, cells in columns.items() if cells.nunique() > 1})


def _reflectance(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the wavelengths, and the mean of the columns that the header calls reflectance."""
    header, _, body = path.read_bytes().rpartition(b"#---\n")
    kinds = re.findall(rb"\b[RT]\b", header.partition(b"#resources")[0])
    table = csv.read_csv(pa.py_buffer(body), csv.ReadOptions(use_threads=False))
    grid, *columns = (column.to_numpy().astype(float) for column in table.columns)
    scans = [column for kind, column in zip(kinds, columns, strict=True) if kind == b"R"]
    return grid, np.mean(scans, axis=0)
