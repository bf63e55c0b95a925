"""Splits, protocols, error statistics and verdicts."""

from phytospec.validation._spxy import kennard_stone, spxy

__all__ = ["kennard_stone", "spxy"]
