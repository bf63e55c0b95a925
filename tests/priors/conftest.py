import numpy as np
import pandas as pd
import pytest

from phytospec.priors.synthesis import simulate_leaves
from phytospec.spectra import Spectra

CAMERA = np.arange(400.0, 1001, 7.5)


def simulate(count, seed=1, grid=CAMERA):
    """Leaves of a physical model, with a little noise in their spectra and lab values."""
    rng = np.random.default_rng(seed)
    values, traits = simulate_leaves(count, grid, rng)
    meta = pd.DataFrame({name: y * rng.lognormal(0, 0.03, count) for name, y in traits.items()})
    meta.insert(0, "id", [f"leaf {seed} {row}" for row in range(count)])
    return Spectra(values + rng.normal(0, 3e-4, values.shape), grid, meta, "reflectance")


@pytest.fixture(autouse=True, scope="module")
def one_worker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHYTOSPEC_WORKERS", "1")
        yield


@pytest.fixture(scope="session")
def leaves():
    return simulate
