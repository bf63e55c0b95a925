import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from sklearn import config_context
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline

from phytospec.pls import PLS
from phytospec.preprocessing import OPLEC

WAVELENGTHS = np.r_[500:700:2, 760:900:2].astype(float)


def mixtures(n_samples, noise, seed=0):
    """Four constituents seen through a random path length, over a quadratic baseline."""
    random = np.random.default_rng(seed)
    pure = np.exp(-(((WAVELENGTHS - np.array([[560], [620], [680], [820]])) / 30) ** 2))
    shares = random.dirichlet(np.ones(4), n_samples)
    gains = random.uniform(1, 3, n_samples)
    baselines = random.normal(size=(n_samples, 3)) @ np.vander(WAVELENGTHS / 700, 3).T
    spectra = gains[:, None] * (shares @ pure) + baselines
    return spectra + random.normal(0, noise, spectra.shape), shares[:, 0], gains


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-7), (1e-3, 1e-2)])
@pytest.mark.parametrize("seed", range(3))
def test_recovers_the_rank_and_the_path_lengths(noise, tolerance, seed):
    X, y, gains = mixtures(80, noise, seed)
    model = OPLEC(WAVELENGTHS).fit(X[:40], y[:40])
    relative = gains / gains[:40].min()
    assert model.rank_ == 4
    assert_allclose(model.gains_, relative[:40], rtol=tolerance)
    assert_allclose(model.predict_gains(X[40:]), relative[40:], rtol=tolerance)


@pytest.mark.parametrize("origin", [np.min, np.mean, np.max])
def test_zero_and_negative_targets_give_the_same_path_lengths(origin):
    X, y, gains = mixtures(40, 1e-4)
    model = OPLEC(WAVELENGTHS, rank=4).fit(X, y - origin(y))
    assert_allclose(model.gains_, gains / gains.min(), rtol=1e-2)


@given(st.integers(0, 10_000), st.integers(1, 12))
def test_gains_solve_the_published_quadratic_programme(seed, rank):
    X, y, _ = mixtures(30, 0.05, seed)
    baselines = np.linalg.qr(np.vander(WAVELENGTHS / 700, 3))[0]
    basis = np.linalg.svd(X - X @ baselines @ baselines.T)[0][:, :rank]
    outside = np.eye(30) - basis @ basis.T
    stacked = np.vstack([outside, outside * y / y.max()])
    excess, distance = nnls(stacked, -stacked.sum(axis=1))
    model = OPLEC(WAVELENGTHS, rank).fit(X, y)
    assert_allclose(model.gains_, 1 + excess, rtol=1e-7)
    assert model.misfits_[-1] == pytest.approx(distance**2 / 2)


def test_correction_makes_the_target_linear_in_new_spectra():
    X, y, _ = mixtures(140, 1e-3)
    corrected = make_pipeline(OPLEC(WAVELENGTHS), PLS(3)).fit(X[:40], y[:40])
    plain = PLS(7).fit(X[:40], y[:40])
    errors = [np.std(model.predict(X[40:]) - y[40:]) for model in (corrected, plain)]
    assert errors[0] < errors[1] / 20


def test_a_gain_at_or_under_zero_neither_flips_nor_blows_up_a_spectrum():
    X, y, _ = mixtures(40, 1e-3)
    model = OPLEC(WAVELENGTHS).fit(X, y)
    first, second = model.predict_gains(X[:2])
    odd = np.array([-X[0], X[0] / first - X[1] / second, 0 * X[0]])
    assert model.predict_gains(odd)[0] < 0
    corrected, usual = model.transform(odd), model.transform(X)
    assert corrected[0] @ usual[0] < 0
    assert np.linalg.norm(corrected, axis=1).max() < 2.1 * np.linalg.norm(usual, axis=1).max()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("flat", ["spectra", "target"])
def test_data_without_variation_give_finite_spectra(flat):
    X, y, _ = mixtures(12, 1e-3)
    X, y = (0 * X, y) if flat == "spectra" else (X, 0 * y)
    assert np.isfinite(OPLEC().fit_transform(X, y)).all()


def test_rank_stays_under_half_the_spectra():
    X, y, _ = mixtures(12, 1e-3)
    assert OPLEC(rank=30).fit(X, y).rank_ == 5


def test_groups_reach_the_inner_folds_through_a_pipeline():
    X, y, _ = mixtures(30, 1e-2)
    groups = np.arange(30) % 3
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(OPLEC(), PLS(2)).fit(X, y, groups=groups)
    explicit = OPLEC(cv=list(LeaveOneGroupOut().split(X, y, groups))).fit(X, y)
    assert_allclose(pipeline[0].gain_model_.rmsecv_, explicit.gain_model_.rmsecv_)
