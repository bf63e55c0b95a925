"""From spectra and lab values to a compared, saved and applied model."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that predicting does not pay for importing what fitting needs.
_HOMES = {
    "compare": "phytospec.studies.compare.comparison",
    "Comparison": "phytospec.studies.compare.comparison",
    "write_comparison": "phytospec.studies.compare.folder",
    "dataset_of": "phytospec.datasets.load",
    "CompareClassifier": "phytospec.studies.compare.estimators",
    "CompareRegressor": "phytospec.studies.compare.estimators",
    "SpectralClassifier": "phytospec.modeling.estimators",
    "SpectralRegressor": "phytospec.modeling.estimators",
    "Model": "phytospec.modeling.model",
    "ModelSet": "phytospec.modeling.model",
    "load_model": "phytospec.modeling.model_file",
    "save_model": "phytospec.modeling.model_file",
    "evaluate": "phytospec.evaluation.new_data",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
