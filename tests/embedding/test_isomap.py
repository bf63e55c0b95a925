import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn import manifold
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GroupKFold, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.embedding import MAX_SAMPLES, ImIsomap, Isomap, grid_rmsecv
from phytospec.errors import InputError

# scikit-learn warns when it joins the pieces of a graph.
pytestmark = pytest.mark.filterwarnings(
    "ignore:The number of connected components", "ignore::scipy.sparse.SparseEfficiencyWarning"
)


def peaks(n_samples, seed=0):
    """Spectra whose peak moves with the target, which makes a curved manifold."""
    random = np.random.default_rng(seed)
    y = random.uniform(0.2, 0.8, n_samples)
    X = np.exp(-(((np.linspace(0, 1, 40) - y[:, None]) / 0.2) ** 2))
    return X * random.uniform(0.7, 1.3, (n_samples, 1)) + random.normal(0, 0.02, X.shape), y


def assert_same_but_for_signs(ours, theirs):
    assert_allclose(ours, theirs * np.sign(np.sum(ours * theirs, axis=0)), atol=1e-6)


def among_neighbours(model, new):
    around = model.embedding_[model.nbrs_.kneighbors(new, return_distance=False)]
    return np.clip(model.transform(new), around.min(axis=1), around.max(axis=1))


@pytest.mark.parametrize("kind", [Isomap, ImIsomap])
def test_a_strange_spectrum_lands_among_the_training_spectra(kind):
    X = peaks(60)[0]
    model = kind(5, 20).fit(X)
    placed = model.transform(
        [X[X.argmax(axis=1).argmin()] + X[X.argmax(axis=1).argmax()], 5 * X[0]]
    )
    assert (np.abs(placed) <= np.abs(model.embedding_).max(axis=0)).all()


@parametrize_with_checks([Isomap(), ImIsomap()])
def test_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("n_samples", "k", "joined"), [(60, 8, 0), (60, 1, 1), (700, 10, 0)])
def test_isomap_matches_scikit_learn(n_samples, k, joined):
    X, new = peaks(n_samples)[0], peaks(300, seed=1)[0]
    ours, theirs = Isomap(k, 4).fit(X), manifold.Isomap(n_neighbors=k, n_components=4).fit(X)
    assert (ours.n_connected_components_ > 1) == joined
    assert_same_but_for_signs(ours.embedding_, theirs.embedding_)
    assert_same_but_for_signs(ours.transform(new), among_neighbours(theirs, new))


@pytest.mark.parametrize("k", [6, 30])
def test_imisomap_is_isomap_on_the_published_distances(k):
    X, new = peaks(60)[0], peaks(15, seed=1)[0]
    ours = ImIsomap(k, 3, n_classes=3).fit(X)

    def reshaped(spectra):
        ratio = cdist(spectra, X) ** 2 / pdist(X).mean()
        same = ours.clusterer_.predict(spectra)[:, None] == ours.clusterer_.labels_
        return np.where(same, np.sqrt(1 - np.exp(-ratio)), np.sqrt(np.exp(ratio)) - 0.5)

    theirs = manifold.Isomap(n_neighbors=k, n_components=3, metric="precomputed").fit(reshaped(X))
    assert_same_but_for_signs(ours.embedding_, theirs.embedding_)
    assert_same_but_for_signs(ours.transform(new), among_neighbours(theirs, reshaped(new)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [Isomap, ImIsomap])
@given(
    n_samples=st.integers(2, 25),
    k=st.integers(1, 30),
    q=st.integers(1, 30),
    scale=st.sampled_from([1e-3, 1, 100, 6e4]),
)
def test_training_spectra_are_placed_where_they_were_embedded(kind, n_samples, k, q, scale):
    X = scale * peaks(n_samples)[0]
    model = kind(k, q).fit(X)
    assert model.embedding_.shape == (n_samples, q)
    assert_allclose(model.transform(X), model.embedding_, atol=1e-3 * np.ptp(model.embedding_))


@pytest.mark.parametrize("kind", [Isomap, ImIsomap])
def test_duplicates_share_their_coordinates(kind):
    X = np.tile(peaks(8)[0], (4, 1))
    coordinates = kind(2, 2).fit_transform(X)
    assert_allclose(coordinates[:8], coordinates[24:], atol=1e-5)
    assert not kind().fit_transform(np.ones((6, 3))).any()


@pytest.mark.parametrize("kind", [Isomap, ImIsomap])
def test_too_many_spectra_are_refused(kind):
    with pytest.raises(InputError, match="at most 5,000, not 5,001"):
        kind().fit(np.zeros((MAX_SAMPLES + 1, 2)))


@pytest.mark.parametrize("embedder", [Isomap(), ImIsomap(n_classes=2)], ids=repr)
@pytest.mark.parametrize("refit", [True, False])
def test_the_grid_matches_a_plain_loop(embedder, refit):
    X, y = peaks(31)
    groups = np.arange(31) // 2 if refit else None
    neighbours, dimensions = [9, 4], [1, 5, 2]
    cv = 3 if refit else LeaveOneOut()
    errors = grid_rmsecv(embedder, X, y, neighbours, dimensions, 3, cv, groups, refit=refit)

    assert errors.shape == (2, 3, 3)
    for (i, j, count), error in np.ndenumerate(errors):
        model = clone(embedder).set_params(n_neighbors=neighbours[i], n_components=dimensions[j])
        pls = PLSRegression(min(count + 1, dimensions[j]), scale=False)
        if refit:
            pipeline = make_pipeline(model, pls)
            predicted = cross_val_predict(pipeline, X, y, groups=groups, cv=GroupKFold(3))
        else:
            predicted = cross_val_predict(pls, model.fit_transform(X), y, cv=cv)
        assert error == pytest.approx(np.sqrt(np.mean((predicted - y) ** 2)), rel=1e-7)


def test_dimensions_that_the_data_lack_repeat_the_last_error():
    X, y = peaks(10)
    errors = grid_rmsecv(Isomap(), X, y, [50], [12, 40], 2, cv=5)
    assert np.isfinite(errors).all()
    assert_array_equal(errors[0, 0].round(12), errors[0, 1].round(12))
