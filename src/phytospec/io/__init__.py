"""Instrument files and tables in; tidy tables out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phytospec.io.options import ReadOptions, reading_for

if TYPE_CHECKING:
    from phytospec.io.reader import read_spectra
    from phytospec.io.writer import write_spectra

__all__ = ["ReadOptions", "read_spectra", "reading_for", "write_spectra"]

# The command's help lists the options, and must not wait for pandas.
_MODULES = {"read_spectra": "reader", "write_spectra": "writer"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
