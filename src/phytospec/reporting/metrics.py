"""The files behind `dvc metrics` and `dvc plots`.

DVC prints a row a file and a column a key, so every metrics file has the same few flat keys.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from phytospec.case import Case
from phytospec.evaluation.folds import LEAK_FREE, PROTOCOLS
from phytospec.io.wording import file_names
from phytospec.output import replacing, write_csv, write_text

_MOST_POINTS = 1000
_DIGITS = "%.5g"


class Tracked(NamedTuple):
    """What DVC shows of one case.

    Attributes
    ----------
    name : str
        Of its files.
    method, baseline : str
        The methods in its headline.
    errors : DataFrame
        A row a method, with a column a protocol and perhaps a `verdict`.
    predictions : DataFrame
        The `measured` and the leak-free `predicted` values of `method`.
    """

    name: str
    case: Case
    measure: str
    method: str
    baseline: str
    errors: pd.DataFrame
    predictions: pd.DataFrame


def write_tracked(
    cases: Sequence[Tracked],
    origin: str,
    folders: tuple[Path, Path, Path],
    claims: pd.DataFrame | None = None,
) -> None:
    """Replace the folders of the headlines, of every method and verdict, and of the plots' data."""
    with (
        replacing(folders[0]) as headlines,
        replacing(folders[1]) as methods,
        replacing(folders[2]) as plots,
    ):
        for one in cases:
            figures = one.errors.to_dict("index")
            headline = {
                "data": origin,
                "method": one.method,
                "measure": one.measure,
                **one.errors.filter(PROTOCOLS).loc[one.method],
                "baseline": one.errors.at[one.baseline, LEAK_FREE],
            }
            _write(headline, headlines, one.name)
            _write_each(figures, methods / one.name if len(cases) > 1 else methods)
            write_csv(_error_points(one), plots / f"errors/{one.name}.csv", _DIGITS)
            write_csv(_prediction_points(one), plots / f"predictions/{one.name}.csv", _DIGITS)
        if claims is not None:
            verdicts = {
                str(claim): dict(zip(rows["protocol"], rows["verdict"], strict=True))
                for claim, rows in claims.groupby("claim", sort=False)
            }
            _write_each(verdicts, methods / "claims")


def _write_each(by_name: Mapping[str, Mapping[str, Any]], folder: Path) -> None:
    for name, figures in zip(file_names(list(by_name)), by_name.values(), strict=True):
        _write(figures, folder, name or "method")


def _write(figures: Mapping[str, Any], folder: Path, name: str) -> None:
    rounded = {
        key.replace("-", "_"): value if isinstance(value, str) else float(_DIGITS % value)
        for key, value in figures.items()
        if value != ""
    }
    text = json.dumps(rounded, indent=2, ensure_ascii=False, allow_nan=False)
    write_text(text + "\n", folder / f"{name}.json")


def _quantity(one: Tracked) -> str:
    """The plots give each of these a panel, so that no axis mixes units."""
    return f"{one.case.target} ({one.case.unit})" if one.case.unit else one.case.target


def _error_points(one: Tracked) -> pd.DataFrame:
    errors = one.errors.filter(PROTOCOLS).reset_index(names="method")
    points = errors.melt("method", var_name="protocol", value_name="error")
    return points.assign(quantity=f"{one.measure} of {_quantity(one)}")


def _prediction_points(one: Tracked) -> pd.DataFrame:
    """A point a row, or for classes one for each pair of them, with its count."""
    points = one.predictions[["measured", "predicted"]]
    if one.case.classes:
        points = points.groupby(list(points)).size().reset_index(name="count")
    else:
        points = points.iloc[:: -(-len(points) // _MOST_POINTS)]
    return points.assign(method=one.method, quantity=_quantity(one))
