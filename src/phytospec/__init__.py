"""Plant spectra to models that can be trusted."""

__version__ = "0.1.0"
