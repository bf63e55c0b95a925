"""phytospec's own methods: the stack, the baseline, the ten-band model and vegetation indices."""

from phytospec.training.estimators import SpectralClassifier, SpectralRegressor

__all__ = ["SpectralClassifier", "SpectralRegressor"]
