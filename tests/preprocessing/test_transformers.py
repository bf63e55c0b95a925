import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.utils.estimator_checks import parametrize_with_checks

from phytospec.errors import InputError
from phytospec.preprocessing import MSC, OPLEC, SNV, SavitzkyGolay, WaveletDenoiser


@pytest.fixture
def spectra():
    return np.sin(np.linspace(0, 9, 301)) + np.random.default_rng(0).normal(2, 0.05, (6, 301))


@parametrize_with_checks([SNV(), MSC(), OPLEC(), SavitzkyGolay(), WaveletDenoiser()])
def test_estimator_contract(estimator, check):
    check(estimator)


def test_snv_is_the_z_score_of_each_row(spectra):
    assert_allclose(SNV().fit_transform(spectra), zscore(spectra, axis=1, ddof=1), atol=1e-12)


def test_msc_regresses_new_spectra_on_the_training_mean(spectra):
    training, new = spectra[:4], spectra[4:]
    gains, offsets = np.polyfit(training.mean(axis=0), new.T, 1)
    assert_allclose(MSC().fit(training).transform(new), (new - offsets[:, None]) / gains[:, None])


@pytest.mark.parametrize("kind", [SNV, MSC])
@given(gain=st.floats(1e-3, 1e4), offset=st.floats(-10, 10))
def test_scatter_correction_undoes_gain_and_offset(kind, gain, offset):
    spectra = np.random.default_rng(0).random((4, 20))
    model = kind().fit(spectra)
    assert_allclose(model.transform(gain * spectra + offset), model.transform(spectra), atol=1e-8)


@pytest.mark.parametrize("kind", [SNV, MSC])
def test_a_flat_spectrum_stays_flat_and_finite(kind, spectra):
    assert np.ptp(kind().fit(spectra).transform(np.full((1, 301), 0.1))) == 0


@pytest.mark.parametrize(("window", "order", "derivative"), [(11, 2, 0), (7, 2, 1), (21, 4, 2)])
def test_savitzky_golay_matches_scipy_on_an_even_grid(spectra, window, order, derivative):
    model = SavitzkyGolay(400 + 2.0 * np.arange(301), window, order, derivative)
    expected = savgol_filter(spectra, window, order, derivative, delta=2.0)
    assert_allclose(model.fit_transform(spectra), expected, atol=1e-10)


def test_the_derivative_is_exact_across_a_change_of_spacing():
    wavelengths = np.r_[900:1000:1.5, 1000:1200:4]
    slope = SavitzkyGolay(wavelengths, derivative=1).fit_transform([wavelengths**2])
    assert_allclose(slope[0], 2 * wavelengths)


def test_wavelet_denoising_matches_a_plain_loop_and_removes_noise(spectra):
    denoised = WaveletDenoiser().fit_transform(spectra)
    for row, result in zip(spectra, denoised, strict=True):
        parts = pywt.wavedec(row, "sym8", level=4)
        threshold = np.median(np.abs(parts[-1])) / 0.6745 * np.sqrt(2 * np.log(301))
        parts[1:] = [pywt.threshold(part, threshold, "soft") for part in parts[1:]]
        assert_allclose(result, pywt.waverec(parts, "sym8")[:301])
    assert np.std(denoised - np.sin(np.linspace(0, 9, 301))) < 0.02


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [SavitzkyGolay, WaveletDenoiser])
@given(n_bands=st.integers(1, 70))
def test_any_band_count_keeps_a_constant(kind, n_bands):
    assert_allclose(kind().fit_transform(np.full((2, n_bands), 0.3)), np.full((2, n_bands), 0.3))


@pytest.mark.parametrize(
    "model", [SavitzkyGolay(), SavitzkyGolay(derivative=1), WaveletDenoiser()], ids=repr
)
def test_nothing_crosses_a_gap(model, spectra):
    model.set_params(wavelengths=np.r_[400:550, 700, 900:1050]).fit(spectra)
    altered = spectra.copy()
    altered[:, 150:] *= 50
    assert_array_equal(model.transform(altered)[:, :150], model.transform(spectra)[:, :150])


@pytest.mark.parametrize(
    ("model", "cause"),
    [(SavitzkyGolay(window=4), "odd"), (WaveletDenoiser(wavelet="Sym8"), "did you mean 'sym8'")],
)
def test_bad_settings_are_named(model, cause, spectra):
    with pytest.raises(InputError, match=cause):
        model.fit(spectra)
