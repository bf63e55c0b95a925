"""Compare two copies of a table or metrics file, within the tolerances of its methods.

A tolerance is a share of an error, or for figures between 0 and 1 a difference.
"""

import csv
import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from phytospec.evaluation.methods import EXACT
from phytospec.io.wording import file_names
from phytospec.studies.catalogue import load_paper, paper_names

_SHARES = re.compile(r"accuracy|(^|_)r2?$|_margin$")
# Figures that can lie near zero, and the column that gives their scale.
_SCALED_BY = {"bias": "rmse", "effect": "rival_loss", "low": "rival_loss", "high": "rival_loss"}
# A network's tolerance is about the largest change seen, so the check allows a multiple of it:
# one for errors, and one for the figures that magnify them.
_FOR_ERRORS, _FOR_MAGNIFIED = 2, 5
_MAGNIFIED = re.compile(r"^(effect|low|high|verdict|verdict_margin|gain|bias|slope)$|(^|_)r2$")
# These follow from figures that are compared, but without any bound.
_UNBOUNDED = re.compile(r"gain_(low|high)|paper_gain.*|holds|undecided|reversed")
_KEY_COLUMNS = (
    "study",
    "dataset",
    "case",
    "claim",
    "figure",
    "protocol",
    "fold",
    "method",
    "setting",
)

_Cells = Mapping[str, str]
# By study and name of a method.
Tolerances = Mapping[tuple[str, str], float]


def method_tolerances(params: Mapping[str, Any]) -> Tolerances:
    """The tolerance of each method and family, by its names in its study, `compare` and files."""
    tolerances = {}
    for study in paper_names():
        methods = load_paper(study, params if study in params else None).own_methods()
        by_name = {method.family: method.tolerance for method in methods if method.family}
        for name, tolerance in (by_name | {m.name: m.tolerance for m in methods}).items():
            for section, label in ((study, name), ("compare", f"{study}: {name}")):
                [stem] = file_names([label])
                tolerances[section, label] = tolerances[section, stem] = tolerance
    return tolerances


def differences(
    committed: Path, rerun: Path, tolerances: Tolerances, study: str = ""
) -> Iterator[str]:
    """Yield a line with the key and both values for each difference. A row may name its study."""
    before, after = _read(committed), _read(rerun)
    if len(before) != len(after):
        yield f"rows: committed {len(before)}, rerun {len(after)}"
        return
    columns = list(before[0]) if before else []
    if after and columns != list(after[0]):
        yield f"keys: committed {columns}, rerun {list(after[0])}"
        return
    # Rounding errors follow a column's large values, not each small one.
    floors = {name: 0.01 * max(abs(_number(row[name]) or 0) for row in before) for name in columns}
    for line, (old, new) in enumerate(zip(before, after, strict=True), start=2):
        tolerance = _tolerance(old, tolerances, study or old.get("study", ""))
        if committed.suffix == ".json" and "measure" not in old and tolerance > EXACT:
            floors = dict.fromkeys(columns, 1.0)  # it may be a rate; scores.csv has it too
        for name in columns:
            if not _agrees(name, old, new, tolerance, floors[name]):
                key = name if committed.suffix == ".json" else f"{_place(old, line)}, {name}"
                yield f"{key}: committed {old[name] or 'nothing'}, rerun {new[name] or 'nothing'}"


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        if path.suffix == ".json":
            figures = {"method": path.stem} | json.load(stream)
            return [{key: str(value) for key, value in figures.items()}]
        return list(csv.DictReader(stream, restval=""))


def _number(cell: str) -> float | None:
    try:
        value = float(cell)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _place(row: _Cells, line: int) -> str:
    names = [row[name] for name in _KEY_COLUMNS if row.get(name)]
    return f"line {line} ({', '.join(names)})" if names else f"line {line}"


def _tolerance(row: _Cells, tolerances: Tolerances, study: str) -> float:
    """That of the least exact method in a row. A side of a claim may be the mean of several."""
    sides = (name for side in ("favoured", "rival") for name in row.get(side, "").split(" + "))
    return max(tolerances.get((study, name), EXACT) for name in (row.get("method", ""), *sides))


def _agrees(name: str, old: _Cells, new: _Cells, tolerance: float, floor: float) -> bool:
    if old[name] == new[name]:
        return True
    if name.startswith("paper") and not name.startswith("paper_gain"):
        return False
    # The baseline in a metrics file is never a network, whatever the tracked method is.
    tolerance = EXACT if name == "baseline" else tolerance
    if tolerance > EXACT:
        if _UNBOUNDED.fullmatch(name):
            return True
        tolerance *= _FOR_MAGNIFIED if _MAGNIFIED.search(name) else _FOR_ERRORS
    if (margin := _number(old.get(f"{name}_margin", ""))) is not None:
        return margin <= tolerance  # a discrete choice may change only if it was that close
    if name.startswith("train_") and any(old[c] != new[c] for c in old if f"{c}_margin" in old):
        return True  # near-equals on the test rows can fit their training rows quite differently
    before, after = _number(old[name]), _number(new[name])
    if before is None or after is None:
        return False
    is_rate = "error rate" in (old.get("measure"), old.get("loss")) or "accuracy" in old.get(
        "figure", ""
    )
    if name.startswith("gain"):
        # A share of the rival's error, which magnifies any change where that is a small rate.
        scale = (1 + abs(before)) * (1 + 3 * is_rate)
    elif is_rate or _SHARES.search(name):
        scale = 1.0
    else:
        scale = abs(_number(old.get(_SCALED_BY.get(name, name), "")) or 0)
    return abs(after - before) <= tolerance * max(scale, floor)
