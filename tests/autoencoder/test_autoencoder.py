import pickle
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.autoencoder import ConvAutoencoder, network, training
from phytospec.autoencoder.backend import keras
from phytospec.errors import InputError

FILTERS = (32, 16, 8, 4, 1)


@pytest.fixture(scope="module")
def spectra():
    random = np.random.default_rng(0)
    shapes = np.exp(-(((np.linspace(0, 1, 45) - np.array([[0.1], [0.5], [0.9]])) / 0.3) ** 2))
    return 30 + random.random((100, 3)) @ shapes


@pytest.fixture
def standard_network(monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return import_module("benchmarks.autoencoder").standard_network


def small(**settings):
    return ConvAutoencoder(**{"depth": 2, "epochs": 3, **settings})


@parametrize_with_checks([ConvAutoencoder(depth=1, epochs=1)])
def test_estimator_contract(estimator, check):
    check(estimator)


def test_the_layers_are_the_papers():
    layers = network.build_network(448, FILTERS, 3).layers
    assert [layer.filters for layer in layers if layer.weights] == [*FILTERS, 4, 8, 16, 32, 1]


@pytest.mark.parametrize(
    ("depth", "kernel_size", "n_features"),
    [(2, 3, 112), (3, 3, 56), (4, 3, 28), (5, 3, 14), (2, 1, 112), (3, 5, 56), (2, 7, 112)],
)
def test_the_folded_layers_equal_the_standard_ones(
    standard_network, depth, kernel_size, n_features
):
    random = np.random.default_rng(0)
    ours = network.build_network(448, FILTERS[-depth:], kernel_size)
    theirs = standard_network(FILTERS[-depth:], kernel_size)
    weights = [array + random.uniform(0, 0.1, array.shape) for array in ours.get_weights()]
    ours.set_weights(weights)
    theirs.set_weights(weights)
    X = random.normal(size=(5, 448)).astype(np.float32)
    features = keras.Model(ours.input, network.features_of(ours))(X)
    assert features.shape == (5, n_features, 1)
    assert np.std(ours(X), axis=0).min() > 0
    assert_allclose(features, theirs.layers[0](X[..., None]), rtol=1e-4, atol=1e-5)
    assert_allclose(ours(X), theirs(X[..., None])[..., 0], rtol=1e-4, atol=1e-5)


def test_training_follows_the_standard_layers_step_for_step(standard_network):
    X = np.random.default_rng(0).normal(size=(40, 48, 1)).astype(np.float32)
    theirs = standard_network((4, 1), 3)
    theirs.set_weights(network.build_network(48, (4, 1), 3, seed=7).get_weights())
    theirs.compile(keras.optimizers.Adam(0.01), "mse")
    # One batch an epoch, so that the order of the rows does not matter.
    expected = theirs.fit(X[:25], X[:25], 32, 6, verbose=0, validation_data=(X[25:], X[25:]))

    ours = training.train((48, (4, 1), 3), X[:25, :, 0], X[25:, :, 0], 6, 32, 0.01, seed=7)
    assert_allclose(ours.losses, expected.history["loss"], rtol=1e-4)
    assert_allclose(ours.validation_losses, expected.history["val_loss"], rtol=1e-4)
    for found, wanted in zip(ours.weights, theirs.get_weights(), strict=True):
        assert_allclose(found, wanted, atol=1e-4)


def test_editing_the_network_changes_what_is_trained(spectra, monkeypatch):
    class Clipped(network.UpsampleAndConvolve):
        def call(self, inputs):
            return keras.ops.clip(super().call(inputs), -0.1, 0.1)

    monkeypatch.setattr(network, "UpsampleAndConvolve", Clipped)
    monkeypatch.setattr(training, "_compiled", training._compiled.__wrapped__)
    model = small(depth=1, epochs=20, learning_rate=0.05).fit(spectra)
    errors = (model.reconstruct(spectra) - spectra)[model.validation_rows_] / spectra.std(axis=0)
    assert model.validation_loss_curve_[-1] == pytest.approx(np.mean(errors**2), rel=1e-3)
    assert model.loss_curve_[-1] > 0.6


def test_a_fit_owes_nothing_to_those_before_it(spectra):
    first = small().fit(spectra)
    small(learning_rate=0.03, random_state=1).fit(spectra[:80] ** 2)
    assert_array_equal(small().fit_transform(spectra), first.transform(spectra))


def test_it_learns_to_rebuild_spectra_of_any_band_count(spectra):
    model = small(epochs=150, learning_rate=0.01).fit(spectra)
    assert model.transform(spectra).shape == (100, 12)
    assert len(model.validation_rows_) == 30
    errors = (model.reconstruct(spectra) - spectra)[model.validation_rows_] / spectra.std(axis=0)
    assert np.mean(errors**2) == pytest.approx(model.validation_loss_curve_[-1], rel=1e-3)
    assert np.mean(errors**2) < 0.1 < model.loss_curve_[0]


def test_validation_takes_whole_groups(spectra):
    groups = np.array(list("abcdefghij") * 10)
    rows = small().fit(spectra, groups=groups).validation_rows_
    assert (len(set(groups[rows])), len(rows)) == (3, 30)
    assert np.isnan(small().fit(spectra, groups=np.zeros(100)).validation_loss_curve_).all()


def test_another_process_trains_the_same_model_in_silence(spectra):
    code = (
        "import pickle, sys\n"
        "model, X = pickle.load(sys.stdin.buffer)\n"
        "assert 'tensorflow' not in sys.modules\n"
        "model.fit(X).transform(X)\n"
        "pickle.dump(model, sys.stdout.buffer)"
    )
    sent = pickle.dumps((small(), spectra))
    done = subprocess.run([sys.executable, "-c", code], input=sent, capture_output=True, check=True)
    assert done.stderr == b""
    features = small().fit_transform(spectra)
    assert_array_equal(pickle.loads(done.stdout).transform(spectra), features)
    assert not np.allclose(small(random_state=1).fit_transform(spectra), features)


@pytest.fixture
def kill(monkeypatch, spectra):
    """Make the first attempts start with one layer's ReLU shut."""

    def patch(layer, n_attempts):
        small().fit(spectra)  # builds the compiled network, which is not an attempt
        seeds = []

        def build_network(n_bands, filters, kernel_size, seed):
            model = network.build_network(n_bands, filters, kernel_size, seed)
            seeds.append(seed)
            if len(seeds) <= n_attempts:
                bias = model.weights[2 * layer + 1]
                bias.assign(bias - 100)
            return model

        monkeypatch.setattr(training, "build_network", build_network)
        return seeds

    return patch


@pytest.mark.parametrize("layer", [0, 1, 2], ids=["encoder", "bottleneck", "decoder"])
def test_a_dead_network_is_trained_again_from_another_seed(spectra, kill, layer):
    seeds = kill(layer, n_attempts=2)
    model = small().fit(spectra)
    assert model.n_restarts_ == 2
    assert len(set(seeds)) == 3
    assert model.transform(spectra).std(axis=0).max() > 0


def test_a_bottleneck_that_stays_dead_is_an_error_within_one_epoch(spectra, kill):
    kill(layer=1, n_attempts=99)
    with pytest.raises(InputError, match="bottleneck died in all 6 attempts"):
        small(epochs=10**6).fit(spectra)


def test_a_death_in_the_last_epoch_is_noticed(spectra, monkeypatch):
    def strike(self, epoch, logs=None):
        if epoch == 2:
            self.model.weights[3].assign([-100.0])

    monkeypatch.setattr(training.StopIfDead, "on_epoch_begin", strike)
    with pytest.raises(InputError, match="bottleneck died"):
        small(epochs=3).fit(spectra)


def test_identical_spectra_are_refused():
    with pytest.raises(InputError, match="all spectra are the same"):
        small().fit(np.ones((10, 8)))
