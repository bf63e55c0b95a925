"""Wavelength selectors, as scikit-learn transformers. None ever selects nothing."""

from phytospec.selection._bipls import BiPLS
from phytospec.selection._bootstrap_vip import BootstrapVIP
from phytospec.selection._cars import CARS
from phytospec.selection._emcuve import EMCUVE
from phytospec.selection._ipls import IPLS
from phytospec.selection._mcuve import MCUVE
from phytospec.selection._random_frog import RandomFrog
from phytospec.selection._simplisma import SIMPLISMA
from phytospec.selection._spa import SPA
from phytospec.selection._uve import UVE
from phytospec.selection._vip import VIP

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
