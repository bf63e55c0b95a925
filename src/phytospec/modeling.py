"""The public names for comparing methods, and for saving and applying a model."""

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
    "SpectralClassifier": "phytospec.training.estimators",
    "SpectralRegressor": "phytospec.training.estimators",
    "Model": "phytospec.prediction.model",
    "ModelSet": "phytospec.prediction.model",
    "load_model": "phytospec.prediction.model_file",
    "save_model": "phytospec.prediction.model_file",
    "estimate": "phytospec.priors.estimating",
    "choose": "phytospec.training.choosing",
    "evaluate": "phytospec.evaluation.new_data",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
