"""Partial least squares for one target: fits, cross-validation and kernel PLS on one engine."""

from phytospec.pls.estimators import PLS, PLSCV
from phytospec.pls.kernel import kernel_cv_predictions, kernel_fit
from phytospec.pls.validation import cv_predictions, rmsecv

__all__ = ["PLS", "PLSCV", "cv_predictions", "kernel_cv_predictions", "kernel_fit", "rmsecv"]
