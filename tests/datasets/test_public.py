"""The public sources, against the published files read plainly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.blueprint import BLUEPRINT
from phytospec.datasets.download import public_file
from phytospec.datasets.load import load_dataset
from phytospec.datasets.public import spectra_db
from phytospec.datasets.sampling import Sampling
from phytospec.errors import InputError

pytestmark = pytest.mark.usefixtures("public_sets")
SETS = BLUEPRINT / "data" / "sets"


def campaign(name, seed=0, **keys):
    recipe = spectra_db.Recipe(campaign=name, **keys)
    return spectra_db.load(recipe, Sampling(seed=seed)).views["spectra"]


@pytest.mark.parametrize(
    ("name", "shape", "n_groups", "first"),
    [
        ("arctic-chlorophyll", (104, 601), 9, 44.77),
        ("arctic-nitrogen", (419, 401), 9, 24.1),
        ("brazil-age", (166, 401), 18, "young"),
        ("brazil-water", (166, 701), 18, 75.9388646),
        ("california-nitrogen", (284, 401), 16, 30.95),
        ("california-water", (264, 701), 15, 76.85),
        ("conifer-chlorophyll", (504, 350), 22, 77.48),
        ("conifer-damage", (248, 380), 20, "green"),
        ("forest-needle-age", (177, 401), 31, "this year"),
        ("forest-nitrogen", (535, 401), 63, 20.37),
        ("forest-water", (534, 701), 63, 60),
        ("hyspiri-nitrogen", (122, 401), 23, 20.4),
        ("potato-virus", (761, 407), 76, "healthy"),
        ("seeds-oil", (56, 131), 56, 2.91415),
    ],
)
def test_named_sets(name, shape, n_groups, first):
    data = load_dataset(SETS / name)
    view = next(iter(data.views.values()))
    values = np.hstack([one.values for one in data.views.values()])
    assert (values.shape, view.meta.group.nunique()) == (shape, n_groups)
    assert view.meta.loc[0, list(data.targets)].tolist() == pytest.approx([first])
    assert np.isfinite(values).all()
    assert data.credit
    assert (data.pixels is not None) == (name == "seeds-oil")


@pytest.mark.parametrize("name", spectra_db.CAMPAIGNS)
def test_traits_have_one_unit_in_every_campaign(name):
    usual = {"lma": (30, 250), "ewt": (80, 250), "nitrogen": (10, 40), "chlorophyll": (20, 80)}
    view = campaign(name)
    assert 0.4 < np.nanmedian(view.values[:, view.wavelengths == 780]) < 0.6
    for trait in usual.keys() & set(view.meta):
        assert usual[trait][0] < view.meta[trait].median() < usual[trait][1]


def test_water_per_area_is_corrected():
    leaf = campaign("ecosis_californiatraits").meta.iloc[0]
    assert (leaf.lma, leaf.ewt) == pytest.approx((34.7, 34.7 * 76.85 / 23.15))


def test_transmittance_is_left_out_wherever_it_stands():
    leaf = "SOAP_Tower_PIPO_L4B1_2014-06-15_se-psm3500|2014"
    stored = pd.read_csv(public_file(f"nasa_hyspiri/spectra/nasa_hyspiri|{leaf}.csvy"), comment="#")
    view = campaign("nasa_hyspiri")
    assert_allclose(view.values[view.meta.id == leaf][0], stored.iloc[:, 2])


def test_rows_are_capped_after_the_unmeasured_are_dropped():
    whole = campaign("ngee_arctic")
    some, other = (campaign("ngee_arctic", seed, having="chlorophyll", rows=30) for seed in (0, 1))
    assert some.meta.chlorophyll.count() == 30
    assert "Scaled down to 30 of 104 leaves, drawn at random." in some.notes
    assert_array_equal(some.values, whole.values[whole.meta.id.isin(some.meta.id)])
    assert set(some.meta.id) != set(other.meta.id)
    with pytest.raises(InputError, match="'ewt' is none of"):
        campaign("ngee_arctic", having="ewt")


def test_sugarcane_has_the_same_samples_in_every_view():
    views = load_dataset(SETS / "sugarcane").views
    assert len(views) == 6
    assert views["SCiO"].values[1, 0] == 0.30383
    for view in views.values():
        assert view.meta.loc[1, ["id", "sugar", "protein"]].tolist() == ["101", 48.4, 2.37]
        assert (len(view), view.meta.sugar.count()) == (60, 57)


def test_tiles_of_a_seed_stay_together():
    meta = load_dataset(SETS / "seeds-lots", Sampling(tiles_per_object=4)).views["spectra"].meta
    assert (len(meta), meta.group.nunique()) == (224, 56)
    assert set(meta.lot) == {"11.2", "115.4", "170.3", "191.7"}
