"""A fitted estimator holds only data, so a model file needs trust in no helper of ours."""

import pickle

import numpy as np
import pytest
import skops.io
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator

from phytospec import autoencoder, embedding, pls, preprocessing, screening, selection

PACKAGES = (autoencoder, embedding, pls, preprocessing, selection)
EXPORTED = [getattr(package, name) for package in PACKAGES for name in package.__all__]
ESTIMATORS = [
    screening.VariationScreen,
    *(kind for kind in EXPORTED if isinstance(kind, type) and issubclass(kind, BaseEstimator)),
]
METHODS = ("predict", "transform", "reconstruct", "predict_gains", "get_feature_names_out")
WAVELENGTHS = np.r_[400:440, 600:640].astype(float)
SETTINGS = {"wavelengths": WAVELENGTHS, "epochs": 1, "depth": 1, "n_iterations": 50}


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_fitted_estimator_survives_skops_and_pickle(kind):
    random = np.random.default_rng(0)
    amounts = random.random((50, 4))
    X = 1 + amounts @ random.random((4, 80)) + random.normal(0, 0.01, (50, 80))
    y = amounts[:, 0] > 0.5 if kind is screening.VariationScreen else amounts[:, 0]
    model = kind(**{name: SETTINGS[name] for name in SETTINGS.keys() & kind().get_params()})
    model.fit(X[:40], y[:40])

    trusted = [f"{known.__module__}.{known.__name__}" for known in ESTIMATORS]
    copies = skops.io.loads(skops.io.dumps(model), trusted), pickle.loads(pickle.dumps(model))
    methods = [name for name in METHODS if hasattr(model, name)]
    assert methods
    for copy in copies:
        for name in methods:
            given = () if name == "get_feature_names_out" else (X[40:],)
            assert_array_equal(getattr(copy, name)(*given), getattr(model, name)(*given))
