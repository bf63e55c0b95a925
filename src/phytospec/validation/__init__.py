"""Splits, protocols, error statistics and verdicts."""

from phytospec.validation.distance_splits import kennard_stone, spxy

__all__ = ["kennard_stone", "spxy"]
