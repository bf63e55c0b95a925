"""Instrument files and tables in; tidy tables out."""
