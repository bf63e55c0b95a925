"""Partial least squares for one target: fits and cross-validation on one compiled engine."""

from phytospec.pls.estimators import PLS, PLSCV
from phytospec.pls.validation import cv_predictions, rmsecv

__all__ = ["PLS", "PLSCV", "cv_predictions", "rmsecv"]
