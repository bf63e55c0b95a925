import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.embedding import SpectralAngleKMeans


def planted(n_classes, n_bands):
    """Classes that differ in shape, under brightness that varies far more."""
    random = np.random.default_rng(n_classes)
    classes = np.arange(60) % n_classes
    shapes = random.uniform(0.3, 0.6, (n_classes, n_bands))[classes]
    return random.uniform(1, 10, (60, 1)) * random.normal(shapes, 0.02), classes


@parametrize_with_checks([SpectralAngleKMeans(), SpectralAngleKMeans(3)])
def test_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_bands", [20, 200])
@pytest.mark.parametrize("n_classes", [2, 4, 7])
def test_finds_planted_classes_and_their_count(n_classes, n_bands):
    X, classes = planted(n_classes, n_bands)
    model = SpectralAngleKMeans().fit(X)
    assert model.n_classes_ == n_classes
    assert adjusted_rand_score(classes, model.labels_) == 1
    angles = squareform(np.arccos(1 - pdist(X, "cosine")))
    expected = silhouette_score(angles, classes, metric="precomputed")
    assert_allclose(model.criterion_[model.class_counts_ == n_classes], expected)


def test_the_result_is_a_fixed_point_of_assigning_and_averaging():
    X = np.random.default_rng(0).random((50, 80))
    model = SpectralAngleKMeans(4).fit(X)
    directions = X / np.linalg.norm(X, axis=1, keepdims=True)
    means = np.array([directions[model.labels_ == label].mean(axis=0) for label in range(4)])
    assert_allclose(model.cluster_centers_, means / np.linalg.norm(means, axis=1, keepdims=True))
    assert_array_equal(model.predict(3 * X), model.labels_)


def test_too_many_spectra_for_a_matrix_of_angles_get_the_same_classes(monkeypatch):
    X = np.random.default_rng(0).random((50, 8))
    expected = SpectralAngleKMeans(5).fit(X).labels_
    monkeypatch.setattr("phytospec.embedding.kmeans.MAX_SAMPLES", 49)
    assert_array_equal(SpectralAngleKMeans(5).fit(X).labels_, expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_classes", [None, 3])
@pytest.mark.parametrize("level", [0, 1])
def test_spectra_of_one_shape_are_one_class(n_classes, level):
    X = level * np.outer(np.arange(1, 9), [1, 2, 4])
    assert SpectralAngleKMeans(n_classes).fit(X).n_classes_ == 1
