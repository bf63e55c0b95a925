from importlib import import_module

import numpy as np
import pytest


@pytest.fixture
def loops(monkeypatch, pytestconfig):
    """The plain implementations that the benchmark also races against."""
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return import_module("benchmarks.loops")


@pytest.fixture(params=[(30, 90), (70, 25)], ids=["wide", "tall"])
def mixtures(request):
    n, p = request.param
    random = np.random.default_rng(1)
    peaks = np.exp(-(((np.linspace(0, 1, p) - random.random((8, 1))) / 0.1) ** 2))
    amounts = random.random((n, 8))
    return amounts @ peaks + random.normal(0, 0.02, (n, p)), amounts[:, 0] + random.normal(
        0, 0.02, n
    )
