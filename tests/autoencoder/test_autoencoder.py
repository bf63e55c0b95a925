import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.autoencoder import ConvAutoencoder
from phytospec.autoencoder import network as layers
from phytospec.autoencoder.backend import keras, tf
from phytospec.autoencoder.training import Trainer, forward
from phytospec.errors import InputError

FILTERS = (32, 16, 8, 4, 1)


@pytest.fixture(scope="module")
def spectra():
    random = np.random.default_rng(0)
    shapes = np.exp(-(((np.linspace(0, 1, 45) - np.array([[0.1], [0.5], [0.9]])) / 0.3) ** 2))
    return 30 + random.random((100, 3)) @ shapes


def small(**settings):
    return ConvAutoencoder(**{"depth": 2, "epochs": 3, **settings})


@parametrize_with_checks([ConvAutoencoder(depth=1, epochs=1)])
def test_estimator_contract(estimator, check):
    check(estimator)


def test_the_layers_are_the_papers():
    encoder, decoder = layers.build_network(FILTERS, 3).layers
    assert [layer.filters for layer in encoder.layers[::2]] == [32, 16, 8, 4, 1]
    assert [layer.filters for layer in decoder.layers[1::2]] == [4, 8, 16, 32, 1]


@pytest.mark.parametrize(
    ("depth", "kernel_size", "n_features"),
    [(2, 3, 112), (3, 3, 56), (4, 3, 28), (5, 3, 14), (2, 1, 112), (3, 5, 56), (2, 7, 112)],
)
def test_the_folded_network_equals_the_keras_layers(depth, kernel_size, n_features):
    random = np.random.default_rng(0)
    network = layers.build_network(FILTERS[-depth:], kernel_size)
    weights = [
        (array + random.uniform(0, 0.1, array.shape)).astype(np.float32)
        for array in layers.initial_weights(FILTERS[-depth:], kernel_size, seed=0)
    ]
    network.set_weights(weights)
    X = random.normal(size=(5, 448, 1)).astype(np.float32)
    bottleneck, output = forward([tf.constant(array) for array in weights], tf.constant(X[..., 0]))
    assert bottleneck.shape == (1, n_features, 5)
    assert np.std(output, axis=0).min() > 0
    assert_allclose(np.transpose(bottleneck), network.layers[0](X), rtol=1e-4, atol=1e-5)
    assert_allclose(output, network(X)[..., 0], rtol=1e-4, atol=1e-5)


def test_training_follows_keras_fit_step_for_step():
    X = np.random.default_rng(0).normal(size=(90, 48, 1)).astype(np.float32)
    start = layers.initial_weights((4, 1), 3, seed=0)
    network = layers.build_network((4, 1), 3)
    network.set_weights(start)
    network.compile(keras.optimizers.Adam(0.01), "mse")
    history = network.fit(
        X[:70], X[:70], 32, 3, verbose=0, shuffle=False, validation_data=(X[70:], X[70:])
    ).history

    trainer = Trainer(start, X[..., 0], n_real_bands=48, batch_size=32, learning_rate=0.01)
    for loss, validation_loss in zip(history["loss"], history["val_loss"], strict=True):
        assert trainer.train(np.arange(70)).loss == pytest.approx(loss, rel=1e-4)
        assert trainer.loss(np.arange(70, 90)) == pytest.approx(validation_loss, rel=1e-4)
    for ours, theirs in zip(trainer.weights, network.get_weights(), strict=True):
        assert_allclose(ours, theirs, atol=1e-4)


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
def kill(monkeypatch):
    """Make the first attempts start with one layer's ReLU shut."""

    def patch(layer, n_attempts):
        healthy, seeds = layers.initial_weights, []

        def initial_weights(filters, kernel_size, seed):
            weights = healthy(filters, kernel_size, seed)
            seeds.append(seed)
            if len(seeds) <= n_attempts:
                weights[2 * layer + 1] -= 100
            return weights

        monkeypatch.setattr(layers, "initial_weights", initial_weights)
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


def test_identical_spectra_are_refused():
    with pytest.raises(InputError, match="all spectra are the same"):
        small().fit(np.ones((10, 8)))
