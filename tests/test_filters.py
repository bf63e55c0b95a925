import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from phytospec.filters import LocalFilters, polynomial_filters
from phytospec.prediction.windows import Window
from phytospec.preprocessing import SNV


@pytest.mark.parametrize(("degree", "power"), [(0, 0), (2, 0), (2, 1), (2, 2), (6, 3)])
def test_polynomial_filters_are_weighted_least_squares(degree, power):
    random = np.random.default_rng(degree)
    offsets = np.arange(-5, 6)[:, None] + random.uniform(-0.4, 0.4, (11, 4))
    weights, values = random.uniform(0.1, 1, (11, 4)), random.normal(size=11)
    expected = [
        np.polynomial.polynomial.polyfit(x, values, degree, w=np.sqrt(w))[power]
        for x, w in zip(offsets.T, weights.T, strict=True)
    ]
    assert_allclose(values @ polynomial_filters(offsets, weights, degree, power), expected)


def test_two_places_give_a_line_and_no_curvature():
    offsets, weights = np.array([[0.0], [1], [2]]), np.array([[1.0], [0], [1]])
    assert_allclose(polynomial_filters(offsets, weights, 2, 1).ravel(), [-0.5, 0, 0.5])
    assert not polynomial_filters(offsets, weights, 2, 2).any()


def test_local_filters_are_their_sparse_matrix():
    random = np.random.default_rng(0)
    matrix = sparse.csr_array(np.triu(np.tril(random.normal(size=(40, 50)), 9)))
    filters = LocalFilters(matrix.data, matrix.indices, matrix.indptr)
    spectra, coefficients = random.normal(size=(3, 50)), random.normal(size=(40, 2))
    assert_allclose(filters.apply(spectra), spectra @ matrix.T)
    assert_allclose(filters.on_bands(coefficients, 50), matrix.T @ coefficients)


@pytest.mark.parametrize("unit", [1e-20, 1, 1e6])
def test_a_saved_models_snv_is_the_transformers_but_for_the_divisor(unit):
    spectra = np.vstack([np.random.default_rng(0).uniform(size=(5, 30)), np.full(30, 0.1)]) * unit
    features = Window(start=0, stop=30, n_features=30, snv=True).features(spectra)
    assert_allclose(features, SNV().fit_transform(spectra) * np.sqrt(30 / 29))
    assert_allclose(features.std(axis=1), [1, 1, 1, 1, 1, 0])
