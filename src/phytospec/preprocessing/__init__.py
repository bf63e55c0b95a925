"""Scatter correction, denoising, derivatives and resampling."""

from phytospec.grid import resample
from phytospec.preprocessing.oplec import OPLEC
from phytospec.preprocessing.savitzky_golay import SavitzkyGolay
from phytospec.preprocessing.scatter import MSC, SNV
from phytospec.preprocessing.wavelet import WaveletDenoiser

__all__ = ["MSC", "OPLEC", "SNV", "SavitzkyGolay", "WaveletDenoiser", "resample"]
