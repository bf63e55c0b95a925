"""Plant spectra to models that can be trusted."""

from phytospec.lazy import lazy_getattr
from phytospec.version import __version__ as __version__

_HOMES = {
    "read_spectra": "phytospec.io.reader",
    "load_dataset": "phytospec.datasets.load",
    "compare": "phytospec.studies.compare.comparison",
    "load_model": "phytospec.prediction.model_file",
}
__all__ = list(_HOMES)
__getattr__ = lazy_getattr(__name__, _HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
