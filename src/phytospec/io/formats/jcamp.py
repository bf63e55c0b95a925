"""JCAMP-DX text, with one block or many."""

import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.io.limits import check_shape, check_whole
from phytospec.io.parsed import NoSpectraError, Parsed, refusing_damage
from phytospec.io.quantities import quantity_named
from phytospec.io.tables.bands import unit_named
from phytospec.io.tables.one_sample import has_signals

_TABLE = re.compile(r"^##(XYDATA|XYPOINTS)\s*=([^\n]*)\n([^#]*)", re.IGNORECASE | re.MULTILINE)
_NEEDED = re.compile(
    r"^##\s*(TITLE|[XY] ?UNITS|[XY]FACTOR|FIRSTX|LASTX|NPOINTS)\s*=(.*)",
    re.IGNORECASE | re.MULTILINE,
)
# Raman shifts have the unit of wavenumbers.
_NOT_OPTICAL = re.compile(r"^##DATA ?TYPE\s*=.*?(RAMAN|NEUTRON)", re.IGNORECASE | re.MULTILINE)
_REPEATED = re.compile(r"([@A-Ia-i%J-Rj-r][\d.]*)([S-Zs])(\d*)")


def parse_jcamp(path: Path, lines: list[str]) -> Parsed:
    """Read every block that has a spectrum. They have to share one axis."""
    text = "\n".join(line.partition("$$")[0].strip() for line in lines)
    if kind := _NOT_OPTICAL.search(text):
        raise NoSpectraError(f"{path}: holds {kind[1]} data, not a spectrum of wavelengths")
    blocks: list[dict[str, Any]] = []
    for block in re.split(r"(?im)^(?=##TITLE)", text):
        if table := _TABLE.search(block):
            blocks.append(_read_block(path, block, table))
            check_shape(path, len(blocks), len(blocks[-1]["y"]))
    promised = re.search(r"(?im)^##BLOCKS\s*=\s*(\d{1,9})", text)
    n_titles, n_ends = (
        len(re.findall(rf"(?im)^##{label}\s*=", text)) for label in ("TITLE", "END")
    )
    if not n_ends or n_ends < n_titles - 1 or (promised and n_ends < int(promised[1])):
        raise InputError(f"{path}: lacks an ##END line, so it is cut short")
    if not blocks:
        raise NoSpectraError(f"{path}: has no XYDATA or XYPOINTS; export the spectrum as those")
    # A scan may bring along the dark and the white from which it was computed.
    blocks = [block for block in blocks if not has_signals([block["name"]])] or blocks
    first = blocks[0]
    x_unit, y_unit = (str(first.get(key, "")) for key in ("xunits", "yunits"))
    if not all(
        np.array_equal(b["x"], first["x"]) and b.get("yunits", "") == y_unit for b in blocks
    ):
        raise InputError(f"{path}: its blocks differ in axis or unit; export them one a file")
    if not (unit_named(x_unit) or re.search(r"nanom|microm|\b[uµ]m\b", x_unit, re.IGNORECASE)):
        raise InputError(f"{path}: its axis is in {x_unit!r}, not wavelengths or wavenumbers")
    titles = [block["name"] or f"row{n + 1}" for n, block in enumerate(blocks)]
    return Parsed(
        path,
        "JCAMP-DX",
        np.array([block["y"] for block in blocks]),
        first["x"],
        pd.DataFrame({"id": titles}) if blocks[1:] else None,
        unit=unit_named(x_unit) or "nm",
        quantity=quantity_named([y_unit.replace(" ", "") if "/" in y_unit else y_unit], True),
        usual_scale=100 if "%" in y_unit else None,
    )


def _read_block(path: Path, block: str, table: re.Match[str]) -> dict[str, Any]:
    """Give the library only the labels that it needs, since free text can trip it."""
    import jcamp

    labels = {key.replace(" ", "").upper(): text.strip() for key, text in _NEEDED.findall(block)}
    name = labels.pop("TITLE", "")
    with refusing_damage(path, "JCAMP-DX file"), redirect_stdout(StringIO()) as complaints:
        n_left = n_points = int(labels["NPOINTS"])
        check_shape(path, 1, n_points)

        # The library repeats only differences, and at most nine times.
        def spelt_out(repeat: re.Match[str]) -> str:
            nonlocal n_left
            count = int(f"{'STUVWXYZs'.index(repeat[2]) + 1}{repeat[3]}")
            if (n_left := n_left - count + 1) < 0:
                raise ValueError("more values than NPOINTS")
            return repeat[1] * count

        header = [f"##{key}={text}" for key, text in labels.items()]
        rows = _REPEATED.sub(spelt_out, table[3]).splitlines()
        read = jcamp.read([*header, f"##{table[1]}={table[2].replace(' ', '').upper()}", *rows])
    check_whole(path, len(read["y"]), n_points, "values")
    if len(read["y"]) != n_points or len(read["x"]) != n_points:
        raise InputError(f"{path}: does not hold the {n_points:,} values that it promises")
    if "Y-Check failed" in complaints.getvalue():
        raise InputError(f"{path}: a line does not start with the last one's value; it is damaged")
    return read | {"name": name}
