"""Instrument files and tables in; tidy tables out."""

from phytospec.io.labels import join_labels
from phytospec.io.options import ReadOptions
from phytospec.io.reader import read_spectra
from phytospec.io.writer import write_spectra

__all__ = ["ReadOptions", "join_labels", "read_spectra", "write_spectra"]
