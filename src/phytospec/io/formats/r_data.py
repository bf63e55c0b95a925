"""R's `.rds`, `.rda` and `.RData` files."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from rdata import conversion, parser

from phytospec.io.formats.variables import Variable, parse_variables
from phytospec.io.limits import FILE_BYTES
from phytospec.io.options import ReadOptions
from phytospec.io.parsed import Parsed, refusing_damage


def parse(path: Path, content: bytes, options: ReadOptions) -> Parsed:
    """Read the spectra among data frames, matrices, and lists or S4 objects of those."""

    def bounded(expand: Any, state: Any) -> Any:
        # R stores 1:n as three numbers, and the library spells it out as Python's integers.
        FILE_BYTES.check(path, 40 * int(state.value[0]))
        return expand(state)

    expanders = {
        name: partial(bounded, expand) if name.startswith(b"compact") else expand
        for name, expand in parser.DEFAULT_ALTREP_MAP.items()
    }
    classes = {
        **conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: np.asarray(pd.to_datetime(_vector(days), unit="D").astype("str")),
    }
    with refusing_damage(path, "R file"):
        tree = parser.parse_data(content, altrep_constructor_dict=expanders)
        _drop_code(tree.object)
        variables = dict(_flattened("", conversion.convert(tree, classes)))
    return parse_variables(path, "R file", variables, options)


def _drop_code(node: Any) -> None:
    """Make NULL of the functions and formulas in a workspace, which the library cannot convert."""
    kinds = type(node.info.type)
    if node.info.type in (kinds.CLO, kinds.LANG, kinds.ENV, kinds.EXPR):
        node.info.type, node.info.object = kinds.NILVALUE, False
        node.value = node.attributes = None
    inner = node.value if node.info.type in (kinds.LIST, kinds.VEC) else ()
    for other in filter(None, (*inner, node.attributes, node.referenced_object)):
        _drop_code(other)


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> Any:
    """Make a table, unless a column is itself a matrix, as spectra are in `pls` and `hyperSpec`."""
    columns = columns or {}
    names = np.asarray(attributes.get("row.names", ()))
    index = names if names.dtype.kind in "UO" else None
    if any(getattr(column, "ndim", 2) > 1 for column in columns.values()):
        return dict(columns) if index is None else {**columns, "id": columns.get("id", index)}
    return pd.DataFrame({str(name): _vector(column) for name, column in columns.items()}, index)


def _vector(value: Any) -> Any:
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.filled(value.astype(np.float64), np.nan)
    return np.asarray(value, dtype=object if isinstance(value, pd.Categorical) else None)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    if isinstance(value, SimpleNamespace):
        value = vars(value)
    if isinstance(value, list):
        value = dict(enumerate(value, start=1))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}".removeprefix("."), inner)
    elif isinstance(value, pd.DataFrame):
        yield name or "table", value
    elif hasattr(value, "to_pandas") and value.ndim == 2:
        yield name or "matrix", value.to_pandas()
    elif getattr(value, "ndim", 0):
        yield name or "matrix", _vector(value)
