"""Steps and methods from their names, as `params.yaml` gives them."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from inspect import Parameter, isclass, isfunction, signature
from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline

from phytospec.errors import InputError, suggestion
from phytospec.evaluation.details import describe_pls
from phytospec.evaluation.methods import Method, Step
from phytospec.pls import PLSCV
from phytospec.settings import check_settings

_PACKAGES = (
    "preprocessing",
    "selection",
    "screening",
    "embedding",
    "autoencoder",
    "pls",
    "training",
)
# Settings of meta-estimators that take other steps, and those that take several by name.
_NESTED = ("estimator", "final_estimator", "regressor", "transformer")
_BY_NAME = ("estimators", "transformer_list")


def own_estimators() -> dict[str, type]:
    """phytospec's public estimators, by name."""
    packages = (import_module(f"phytospec.{name}") for name in _PACKAGES)
    exported = (getattr(package, name) for package in packages for name in package.__all__)
    return {kind.__name__: kind for kind in exported if hasattr(kind, "fit")}


def preprocessing_of(written: Any, place: str) -> tuple[Step, ...]:
    """The steps that take the place of a paper's own preprocessing."""
    steps = _steps(written, place)
    _require("transform", steps)
    return tuple(replace(step, rows="prepare", keeps_bands=True) for step in steps)


def method_of(name: str, written: Any, place: str) -> Method:
    """A user's method: a list of steps, or from Python also an estimator or a Pipeline."""
    if not (steps := _steps(written, place)):
        raise InputError(f"{place}: there is no step")
    _require("transform", steps[:-1])
    _require("predict", steps[-1:])
    return Method(name, steps, family=name)


def _require(action: str, steps: tuple[Step, ...]) -> None:
    for step in steps:
        # An unfitted stacking model hides its `predict`.
        is_model = isinstance(step.estimator, RegressorMixin | ClassifierMixin)
        if not (hasattr(step.estimator, action) or (action == "predict" and is_model)):
            order = (
                "end with a model, such as PLSCV" if action == "predict" else "a model goes last"
            )
            raise InputError(f"{step.place}: it cannot {action}; {order}")


def _steps(written: Any, place: str) -> tuple[Step, ...]:
    if isinstance(written, Pipeline):
        written = [
            estimator for _, estimator in written.steps if estimator not in (None, "passthrough")
        ]
    steps = []
    for number, one in enumerate(written if isinstance(written, list | tuple) else [written], 1):
        estimator = _estimator(one, f"{place}, step {number}")
        where = f"{place}, step {number} ({type(estimator).__name__})"
        cv = getattr(estimator, "cv", None)
        is_default = cv is None or cv == getattr(_settings(type(estimator)).get("cv"), "default", 0)
        folds: Any = "fold" if is_default else cv if isinstance(cv, int) else None
        describe = describe_pls if isinstance(estimator, PLSCV) else None
        steps.append(Step(estimator, folds=folds, describe=describe, place=where))
    return tuple(steps)


def _estimator(written: Any, place: str) -> Any:
    if hasattr(written, "fit") and not isclass(written):
        return written
    if isinstance(written, str):
        written = {written: None}
    if not isinstance(written, Mapping) or len(written) != 1:
        raise InputError(f"{place}: write a name, or {{name: {{setting: value}}}}, not {written!r}")
    ((name, settings),) = written.items()
    kind = _class_named(str(name), place)
    place = f"{place} ({name})"
    if not isinstance(settings := settings or {}, Mapping):
        raise InputError(f"{place}: write its settings as {{setting: value}}, not {settings!r}")
    known = _settings(kind)
    for key in settings:
        if key not in known and Parameter.VAR_KEYWORD not in (one.kind for one in known.values()):
            hint = suggestion(str(key), known) or f"; it takes {', '.join(known) or 'none'}"
            raise InputError(f"{place}: unknown setting {key!r}{hint}")
    values = {key: _value(key, value, known.get(key), place) for key, value in settings.items()}
    try:
        estimator = clone(kind(**values))
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{place}: {' '.join(str(error).split())}") from error
    if kind.__module__.startswith("phytospec."):
        check_settings(estimator, place)
    return estimator


def _value(key: str, written: Any, parameter: Parameter | None, place: str) -> Any:
    """A setting of a kind that YAML lacks: other steps, a tuple or a function."""
    default = parameter.default if parameter else None
    if key in _NESTED and written:
        return _inner(written, place)
    if key in _BY_NAME:
        if not isinstance(written, Mapping):
            raise InputError(f"{place}: write {key} as {{name: step, name: [step, step]}}")
        return [(str(name), _inner(one, f"{place}, {name}")) for name, one in written.items()]
    if isinstance(written, list) and isinstance(default, tuple):
        return tuple(written)
    if (
        isinstance(written, str)
        and "." in written
        and (key.endswith("func") or isfunction(default))
    ):
        return _imported(written, place)
    return written


def _inner(written: Any, place: str) -> Any:
    """What a meta-estimator wraps: one step, or a list of them."""
    if isinstance(written, list) and written:
        return make_pipeline(*(_estimator(one, place) for one in written))
    return _estimator(written, place)


def _settings(kind: type) -> Mapping[str, Parameter]:
    return signature(kind).parameters


def _class_named(name: str, place: str) -> type:
    if "." not in name:
        if name not in (own := own_estimators()):
            hint = suggestion(name, own) or "; give another library's by its import path"
            raise InputError(f"{place}: phytospec has no estimator {name!r}{hint}")
        return own[name]
    kind = _imported(name, place)
    if not (isclass(kind) and hasattr(kind, "fit") and hasattr(kind, "get_params")):
        raise InputError(f"{place}: {name} is not a scikit-learn estimator")
    return kind


def _imported(name: str, place: str) -> Any:
    module_name, _, attribute = name.rpartition(".")
    try:
        module = import_module(module_name)
    except Exception as error:  # a user's own module can fail in any way
        cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise InputError(f"{place}: cannot import {name!r} ({cause})") from error
    if (found := getattr(module, attribute, None)) is None:
        hint = suggestion(attribute, dir(module))
        raise InputError(f"{place}: {module_name} has no {attribute!r}{hint}")
    return found
