"""From spectra and lab values to a compared, saved and applied model."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that predicting does not pay for importing what fitting needs.
_HOMES = {
    "compare": "comparison",
    "Comparison": "comparison",
    "Settings": "comparison",
    "compare_to_folder": "results",
    "write_comparison": "results",
    "dataset_of": "problem",
    "CompareClassifier": "estimators",
    "CompareRegressor": "estimators",
    "SpectralClassifier": "estimators",
    "SpectralRegressor": "estimators",
    "Model": "model",
    "load_model": "model_file",
    "save_model": "model_file",
    "evaluate": "evaluation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
