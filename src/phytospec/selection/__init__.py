"""Wavelength selectors, as scikit-learn transformers. None ever selects nothing."""

from phytospec.selection.bipls import BiPLS
from phytospec.selection.bootstrap_vip import BootstrapVIP
from phytospec.selection.cars import CARS
from phytospec.selection.emcuve import EMCUVE
from phytospec.selection.ipls import IPLS
from phytospec.selection.mcuve import MCUVE
from phytospec.selection.random_frog import RandomFrog
from phytospec.selection.simplisma import SIMPLISMA
from phytospec.selection.spa import SPA
from phytospec.selection.uve import UVE
from phytospec.selection.vip import VIP

__all__ = [
    "CARS",
    "EMCUVE",
    "IPLS",
    "MCUVE",
    "SIMPLISMA",
    "SPA",
    "UVE",
    "VIP",
    "BiPLS",
    "BootstrapVIP",
    "RandomFrog",
]
