"""Wavelet denoising."""

from typing import Annotated, Self

import numpy as np
import pywt
from numpy.typing import ArrayLike
from pydantic import AfterValidator
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats
from phytospec.errors import suggestion
from phytospec.grid import check_wavelengths, segments
from phytospec.settings import Count, check_settings

_MEDIAN_ABSOLUTE_NORMAL = 0.6745


def _known(wavelet: str) -> str:
    if wavelet not in (known := pywt.wavelist(kind="discrete")):
        hint = suggestion(wavelet, known) or ", such as sym8 or db4"
        raise ValueError(f"it should be a discrete wavelet of PyWavelets{hint}")
    return wavelet


class WaveletDenoiser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Denoise each spectrum by soft-thresholding its wavelet details.

    The threshold is sigma * sqrt(2 ln n_bands), with the noise level sigma estimated from the
    spectrum's own finest details. Each run of bands between gaps is treated alone. A run too
    short for `level` gets as many levels as fit; with none (under 30 bands for sym8) it is kept
    as it is.

    Donoho and Johnstone, Biometrika 81 (1994) 425.

    Parameters
    ----------
    wavelengths : array-like of shape (n_bands,), optional
        Used to find gaps. Without them the bands are one run.
    wavelet : str
        A discrete wavelet of PyWavelets.
    level : int
        Levels of decomposition.
    """

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        wavelet: Annotated[str, AfterValidator(_known)] = "sym8",
        level: Count = 4,
    ) -> None:
        self.wavelengths = wavelengths
        self.wavelet = wavelet
        self.level = level

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the gaps. Nothing is learnt from the spectra."""
        validate_data(self, X)
        check_settings(self)
        self.segments_ = segments(check_wavelengths(self.wavelengths, self.n_features_in_))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Denoise each row of X, of shape (n_samples, n_bands)."""
        check_is_fitted(self)
        denoised = validate_data(self, X, dtype=np.float64, reset=False, copy=True)
        for bands in self.segments_:
            denoised[:, bands] = self._denoise(denoised[:, bands])
        return denoised

    def _denoise(self, run: Floats) -> Floats:
        n_bands = run.shape[1]
        level = min(self.level, pywt.dwt_max_level(n_bands, self.wavelet))
        if level == 0:
            return run
        approximation, *details = pywt.wavedec(run, self.wavelet, "symmetric", level)
        noise = np.median(np.abs(details[-1]), axis=1, keepdims=True) / _MEDIAN_ABSOLUTE_NORMAL
        threshold = noise * np.sqrt(2 * np.log(n_bands))
        shrunk = [detail - np.clip(detail, -threshold, threshold) for detail in details]
        # An odd length comes back one longer.
        return pywt.waverec([approximation, *shrunk], self.wavelet, "symmetric")[:, :n_bands]
