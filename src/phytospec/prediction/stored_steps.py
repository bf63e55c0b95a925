"""Fitted scikit-learn steps as bytes, in skops's format, which builds only trusted types."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from io import BytesIO
from itertools import count
from typing import Any

import numpy as np
import sklearn
import skops.io
from sklearn.base import BaseEstimator

from phytospec.errors import InputError

_TREE = "sklearn.tree._tree.Tree"
# Plain data that skops does not list. Trees are checked after loading.
_HARMLESS = re.compile(
    rf"{_TREE}|sklearn\.metrics\._scorer\._PassthroughScorer"
    r"|sklearn\.model_selection\._split\.\w*(KFold|Split|Out|IterableWrapper)"
    r"|sklearn\.utils\._bunch\.Bunch"
    r"|sklearn\.neural_network\._stochastic_optimizers\.\w+Optimizer"
    r"|sklearn\.gaussian_process\.kernels\.(Sum|Product|RBF|Matern|(Constant|White)Kernel)"
)


def dump_steps(pipeline: Any) -> bytes:
    """The same steps always give the same bytes, though skops names objects by their addresses."""
    try:
        source = zipfile.ZipFile(BytesIO(skops.io.dumps(pipeline)))
    except (TypeError, skops.io.exceptions.UnsupportedTypeException) as error:
        raise InputError(f"a step cannot be saved: {error}") from error
    numbers: dict[str, int] = defaultdict(count(1).__next__)

    def renamed(key: str, value: Any) -> Any:
        if key == "file":
            return f"{numbers[value]}.{value.rpartition('.')[2]}"
        return numbers[str(value)] if key == "__id__" else value

    def node(keys: dict[str, Any]) -> dict[str, Any]:
        return {key: renamed(key, v) for key, v in keys.items()} if "__loader__" in keys else keys

    schema = json.loads(source.read("schema.json"), object_hook=node)
    files = {renamed("file", n): source.read(n) for n in source.namelist() if n != "schema.json"}
    with zipfile.ZipFile(made := BytesIO(), "w") as archive:
        for name, content in {"schema.json": json.dumps(schema).encode(), **files}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return made.getvalue()


def load_steps(content: bytes, trust: bool) -> Any:
    """Build the steps. Without `trust`, only from scikit-learn's and phytospec's estimators."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > len(content):
            raise ValueError("its steps are compressed")
    names = skops.io.get_untrusted_types(data=content)
    foreign = [name for name in names if not (_HARMLESS.fullmatch(name) or _is_ours(name))]
    if foreign and not trust:
        raise InputError(
            f"it names code that is not known to be safe ({', '.join(foreign)}); "
            "if you trust its maker, add --trust (in Python, trust=True)"
        )
    try:
        pipeline = skops.io.loads(content, trusted=names)
    except (ImportError, AttributeError) as error:
        raise InputError(f"it needs code that is not here: {error}") from error
    except (TypeError, ValueError) as error:
        raise InputError(
            f"scikit-learn {sklearn.__version__} cannot build its steps, which are damaged or from "
            "another version; use the one that saved it, or train again"
        ) from error
    if _TREE in names:
        _check_trees(pipeline)
    return pipeline


def _is_ours(name: str) -> bool:
    module, _, kind = name.rpartition(".")
    if not module.startswith("phytospec.") or "._" in module:
        return False
    try:
        found = getattr(import_module(module), kind, None)
    except ImportError:
        return False
    return (
        isinstance(found, type) and issubclass(found, BaseEstimator) and found.__module__ == module
    )


def _check_trees(pipeline: Any) -> None:
    """scikit-learn follows a tree's indices unchecked, so a damaged one would read stray memory."""
    for tree in (part for part in _parts(pipeline) if type(part).__name__ == "Tree"):
        forks = np.flatnonzero(tree.children_left != -1)
        children = np.array([tree.children_left[forks], tree.children_right[forks]])
        features = tree.feature[forks]
        if not (
            ((children > forks) & (children < tree.node_count)).all()
            and ((features >= 0) & (features < tree.n_features)).all()
        ):
            raise ValueError("a decision tree points outside itself")


def _parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, BaseEstimator):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value:
            yield from _parts(item)
