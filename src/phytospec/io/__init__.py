"""Instrument files and tables in; tidy tables out."""

from typing import TYPE_CHECKING

from phytospec.io.options import ReadOptions, reading_for
from phytospec.lazy import lazy_getattr

if TYPE_CHECKING:
    from phytospec.io.reader import read_spectra
    from phytospec.io.writer import write_spectra

__all__ = ["ReadOptions", "read_spectra", "reading_for", "write_spectra"]

# The command's help lists the options, and must not wait for pandas.
_HOMES = {"read_spectra": "phytospec.io.reader", "write_spectra": "phytospec.io.writer"}
__getattr__ = lazy_getattr(__name__, _HOMES)
