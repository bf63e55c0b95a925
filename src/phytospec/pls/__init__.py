"""Partial least squares for one target: fits, cross-validation and kernel PLS on one engine."""

from phytospec.pls._estimators import PLS, PLSCV
from phytospec.pls._kernel import kernel_cv_predictions, kernel_fit
from phytospec.pls._validation import cv_predictions, rmsecv

__all__ = ["PLS", "PLSCV", "cv_predictions", "kernel_cv_predictions", "kernel_fit", "rmsecv"]
