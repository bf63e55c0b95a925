import numpy as np
import pytest


@pytest.fixture(autouse=True)
def two_local_workers(monkeypatch):
    monkeypatch.setenv("PHYTOSPEC_WORKERS", "2")
    monkeypatch.delenv("DASK_SCHEDULER_ADDRESS", raising=False)


@pytest.fixture
def data():
    """Spectra that are a strided view, as slices of bands are, and a target."""
    X = np.random.default_rng(0).normal(size=(80, 600))[:, ::2]
    return X, X[:, :5].sum(axis=1)


@pytest.fixture
def score():
    """A real fit. Workers cannot import test modules, so tasks are defined inside functions."""

    def task(seed, X, y):
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import KFold, cross_val_score

        folds = KFold(3, shuffle=True, random_state=seed)
        return cross_val_score(Ridge(), X, y, cv=folds).tolist(), float(X[seed] @ X[0])

    return task
