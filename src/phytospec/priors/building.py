"""Build the leaf prior's file from the public campaigns."""

from typing import NamedTuple

import numpy as np

from phytospec.arrays import Floats
from phytospec.datasets.public import ely_crops, spectra_db
from phytospec.datasets.sampling import Sampling
from phytospec.filters import gaussian_means
from phytospec.priors.leaves import SIMULATED, Leaves, prints_of
from phytospec.priors.synthesis import mix_leaves, simulate_leaves
from phytospec.priors.traits import UNITS
from phytospec.spectra import Spectra

CREDITS = {
    "angers": "Jacquemoud, Bidel, Francois and Pavan (2003); doi:10.1016/j.rse.2008.02.012",
    "divittorio_conifer": "Di Vittorio (2009)",
    "ecosis_californiatraits": "Fresh Leaf Spectra to Estimate Leaf Traits for California "
    "Ecosystems, EcoSIS",
    "ely-crops": "Ely et al. (2019), doi:10.1093/jxb/erz061",
    "nasa_fft": "NASA FFT campaign, doi:10.21232/C2WC75",
    "nasa_hyspiri": "NASA HyspIRI campaign, doi:10.1016/j.rse.2015.05.024",
    "ngee_arctic": "NGEE Arctic, doi:10.5440/1441203",
    "wu_brazil": "Wu et al., doi:10.1111/nph.14051",
}
_MODEL_CREDIT = "Feret et al. (2017), through progeosail"
_WAVELENGTHS = np.arange(500.0, 2401, 4)
# The standard deviation of the window in which a band is averaged.
_BAND_NM = 1.3
_N_SIMULATED = 250


class _Campaign(NamedTuple):
    spectra: Floats
    traits: Floats


def campaign_leaves(name: str) -> Spectra:
    """A campaign's real leaves from 400 to 2400 nm, with the prior's traits as columns."""
    if name == "ely-crops":
        (leaves,) = ely_crops.load(ely_crops.Recipe(bands=None), Sampling()).views.values()
    else:
        (leaves,) = spectra_db.load(spectra_db.Recipe(campaign=name), Sampling()).views.values()
    meta = leaves.meta.rename(columns={"ewt": "water"}).reindex(columns=["id", "species", *UNITS])
    inside = (leaves.wavelengths >= 400) & (leaves.wavelengths <= _WAVELENGTHS[-1])
    return Spectra(leaves.values[:, inside], leaves.wavelengths[inside], meta)


def build_leaves(seed: int = 0) -> Leaves:
    """Synthetic leaves for every campaign, and one more campaign of simulated leaves."""
    parts, prints = [], []
    for number, name in enumerate(CREDITS):
        leaves = campaign_leaves(name)
        real = _on_bands(leaves.values, leaves.wavelengths)
        rng = np.random.default_rng([seed, number])
        parts.append(_Campaign(*mix_leaves(real, leaves.meta[list(UNITS)].to_numpy(float), rng)))
        prints.append(np.unique(prints_of(leaves.values, leaves.wavelengths).round(5), axis=0))
    fine, rng = np.arange(400.0, 2501), np.random.default_rng([seed, len(CREDITS)])
    spectra, traits = simulate_leaves(_N_SIMULATED, fine, rng)
    columns = [traits.get(name, np.full(_N_SIMULATED, np.nan)) for name in UNITS]
    parts.append(_Campaign(_on_bands(spectra, fine), np.column_stack(columns)))
    return Leaves(
        wavelengths=_WAVELENGTHS,
        spectra=np.vstack([part.spectra for part in parts]),
        traits=np.vstack([part.traits for part in parts]).round(3),
        campaigns=np.repeat(np.arange(len(parts)), [len(part.traits) for part in parts]),
        names=np.array([*CREDITS, SIMULATED]),
        credits=np.array([*CREDITS.values(), _MODEL_CREDIT]),
        prints=np.vstack(prints),
        printed=np.repeat(np.arange(len(prints)), [len(some) for some in prints]),
    )


def _on_bands(spectra: Floats, wavelengths: Floats) -> Floats:
    """Spectra in steps of 1 nm, averaged onto the prior's bands; NaN beyond their end."""
    means = spectra @ gaussian_means(wavelengths, _WAVELENGTHS, _BAND_NM)
    return np.where(wavelengths[-1] >= _WAVELENGTHS, means, np.nan)
