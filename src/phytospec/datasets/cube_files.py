"""The `cubes` block of dataset.yaml, and the files that it names."""

import re
from pathlib import Path, PurePosixPath
from typing import Literal

import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from phytospec.datasets.source import OwnFile
from phytospec.errors import InputError, suggestion
from phytospec.imaging.envi import open_scan
from phytospec.io.envi_header import find_header
from phytospec.io.options import Decimal
from phytospec.io.samples import apply_pattern, excluded_rows
from phytospec.schema import Block
from phytospec.spectra import Quantity


class Lens(Block):
    """One camera's cubes. In `white`, `dark` and `mask`, {name} and {folder} are each cube's."""

    path: OwnFile = "."
    exclude_files: tuple[str, ...] = ()
    pattern: str | None = None
    white: OwnFile | None = None
    dark: OwnFile | None = None
    white_reflectance: float = Field(default=1.0, gt=0, le=1)
    scale: PositiveFloat | None = None
    quantity: Quantity | None = None
    mask: OwnFile = "auto"
    tile_size: PositiveInt = 10


class CubesSource(Lens):
    """Where the cubes and the lab sheet are. A block under `views` overrides the keys above it."""

    views: dict[str, Lens] = Field(default_factory=dict)
    objects: Literal["one", "separate"] = "one"
    rows: Literal["means", "tiles", "pixels"] = "means"
    labels: OwnFile | None = None
    labels_id: str | None = None
    labels_sheet: str | None = None
    encoding: str | None = None
    decimal: Decimal | None = None


def find_cubes(lens: Lens, folder: Path) -> pd.DataFrame:
    """List each cube's header `file`, unique `cube` name, sample `id` and the pattern's fields."""
    place = folder / lens.path
    headers = _headers(place)
    files = [header.relative_to(folder).as_posix() for header in headers]
    # References and masks lie among the cubes. Fields of the pattern are not known yet.
    not_cubes = {
        find_header(path)
        for template in filter(None, (lens.white, lens.dark, lens.mask))
        for glob in {_filled(template, _place_of(file), unknown="*") for file in files}
        for path in _matches(folder / glob)
    }
    files = [file for file, header in zip(files, headers, strict=True) if header not in not_cubes]
    places = pd.DataFrame(map(_place_of, files), columns=["folder", "name"])
    long_names = (places["folder"] + "/" + places["name"]).str.removeprefix("./")
    names = places["name"] if places["name"].is_unique else long_names
    table = pd.DataFrame({"id": names, "cube": names, "file": files})
    kept = ~excluded_rows(table, lens.exclude_files)
    if not kept.any():
        raise InputError(f"{place}: no ENVI cube (a .hdr file and its data) is there")
    table = table[kept]
    if lens.pattern:
        table = apply_pattern(table, lens.pattern, long_names[kept].tolist())
    for entry in table.to_dict("records"):
        for template in filter(None, (lens.white, lens.dark)):
            open_scan(path_for(template, folder, entry))
        open_scan(folder / entry["file"])
    return table


def _matches(pattern: Path) -> list[Path]:
    if pattern.exists():
        return [pattern]
    root = next(parent for parent in pattern.parents if parent.is_dir())
    return list(root.glob(str(pattern.relative_to(root))))


def _headers(place: Path) -> list[Path]:
    paths = place.rglob("*.[hH][dD][rR]") if place.is_dir() else _matches(place)
    headers = (find_header(path) for path in paths if not path.name.startswith("."))
    return sorted({header for header in headers if header})


def _place_of(file: str) -> dict[str, str]:
    """Return a header's folder, and its name without `.hdr` or an ending such as `.bil.hdr`."""
    path = PurePosixPath(file)
    name = re.sub(r"(?i)(\.(bi[lpn]|bsq|raw|dat|img|cube))?\.hdr$", "", path.name)
    return {"folder": str(path.parent), "name": name}


def _filled(template: str, fields: dict[str, str], unknown: str | None = None) -> str:
    def value(field: re.Match[str]) -> str:
        if (found := fields.get(field[1], unknown)) is None:
            raise InputError(f"{template!r}: {field[0]} is not known{suggestion(field[1], fields)}")
        return found

    return re.sub(r"\{(\w+)\}", value, template)


def path_for(template: str, folder: Path, entry: dict[str, str]) -> Path:
    """Return the reference or mask that `template` names for one cube of `find_cubes`."""
    return folder / _filled(template, entry | _place_of(entry["file"]))
