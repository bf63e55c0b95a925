"""Simulated twins of the papers' data, one module each, with `Recipe` and `load`."""
