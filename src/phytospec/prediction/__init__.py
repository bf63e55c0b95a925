"""Saved models and their predictions. Our own need only NumPy, so they start quickly."""
