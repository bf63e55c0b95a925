"""The ANGERS leaf optical properties database (Jacquemoud, Bidel, Francois and Pavan, 2003)."""

from typing import Literal

from phytospec.datasets.public import spectra_db

load = spectra_db.load


class Recipe(spectra_db.Recipe):
    """One campaign of spectra_db, under its own name."""

    campaign: Literal["angers"] = "angers"
