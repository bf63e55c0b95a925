"""Splits that keep groups together, or that spread the training rows."""

from phytospec.validation.distance_splits import kennard_stone, spxy

__all__ = ["kennard_stone", "spxy"]
