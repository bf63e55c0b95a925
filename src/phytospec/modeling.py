"""The public names for comparing methods, and for saving and applying a model."""

from phytospec.lazy import lazy_getattr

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
__getattr__ = lazy_getattr(__name__, _HOMES)
