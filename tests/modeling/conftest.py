import numpy as np
import pandas as pd
import pytest

from phytospec.modeling import compare, dataset_of
from phytospec.spectra import Spectra

GRID = np.arange(500.0, 900.0, 10)


def simulate(n, seed=0, grid=GRID):
    """Reflectance of three absorbers under scatter; the trait is the amount of the first."""
    random = np.random.default_rng(seed)
    amounts = random.uniform(0.2, 2.5, (n, 3))
    peaks = np.exp(-(((grid - np.array([[670], [560], [820]])) / 45) ** 2))
    values = random.uniform(0.4, 0.7, (n, 1)) * np.exp(-amounts @ peaks)
    values += random.normal(0, 0.001, values.shape) + 0.02
    trait = 20 * amounts[:, 0] + random.normal(0, 0.5, n)
    kind = np.array(["low", "mid", "high"])[np.digitize(trait, [20, 35])]
    meta = pd.DataFrame({"id": [f"s{row}" for row in range(n)], "trait": trait, "kind": kind})
    return Spectra(values, grid, meta)


@pytest.fixture(autouse=True, scope="module")
def one_worker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHYTOSPEC_WORKERS", "1")
        yield


@pytest.fixture(scope="session")
def leaves():
    return simulate


@pytest.fixture(scope="module")
def regression():
    return compare(dataset_of(simulate(100), "trait", unit="mg"), papers=())


@pytest.fixture(scope="module")
def classification():
    return compare(dataset_of(simulate(100), "kind"), papers=())
