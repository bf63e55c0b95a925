"""Plant spectra to models that can be trusted."""

from importlib import import_module
from typing import Any

from phytospec.version import __version__ as __version__

# Loaded on first use, so that the command's help and `predict` start quickly.
_HOMES = {
    "read_spectra": "phytospec.io.reader",
    "load_dataset": "phytospec.datasets.load",
    "compare": "phytospec.studies.compare.comparison",
    "load_model": "phytospec.prediction.model_file",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
