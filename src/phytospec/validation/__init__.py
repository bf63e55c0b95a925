"""Splits, protocols, error statistics and verdicts."""
