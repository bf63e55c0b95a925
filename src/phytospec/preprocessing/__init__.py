"""Scatter correction, denoising, derivatives and resampling."""

from phytospec.grid import resample
from phytospec.preprocessing._oplec import OPLEC
from phytospec.preprocessing._savitzky_golay import SavitzkyGolay
from phytospec.preprocessing._scatter import MSC, SNV
from phytospec.preprocessing._wavelet import WaveletDenoiser

__all__ = ["MSC", "OPLEC", "SNV", "SavitzkyGolay", "WaveletDenoiser", "resample"]
