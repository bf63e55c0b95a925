"""The `cubes` block of dataset.yaml, and the files that it names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal

import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from phytospec.datasets.source import OwnFile
from phytospec.errors import InputError, suggestion
from phytospec.imaging.arrays import ARRAY_FORMATS
from phytospec.imaging.formats import is_cube, open_scan
from phytospec.imaging.options import BandAxis, CubeOptions
from phytospec.io.envi_header import find_header, read_header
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
    wavelengths: OwnFile | tuple[PositiveFloat, ...] | None = None
    band_axis: BandAxis | None = None
    variable: str | None = None

    def options(self, folder: Path) -> CubeOptions:
        """What the keys say about the cubes in `folder`."""
        given = self.wavelengths
        return CubeOptions(
            wavelengths=folder / given if isinstance(given, str) else given,
            band_axis=self.band_axis,
            variable=self.variable,
        )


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
    """List each cube's `file`, unique `cube` name, sample `id` and the pattern's fields."""
    place = folder / lens.path
    paths = _candidates(place)
    files = [path.relative_to(folder).as_posix() for path in paths]
    # References and masks lie among the cubes. Fields of the pattern are not known yet.
    not_cubes = {
        find_header(path) or path
        for template in filter(None, (lens.white, lens.dark, lens.mask))
        for glob in {_filled(template, _place_of(file), unknown="*") for file in files}
        for path in _matches(folder / glob)
    }
    cubes = _cubes_among([path for path in paths if path not in not_cubes], lens.exclude_files)
    files = [path.relative_to(folder).as_posix() for path in cubes]
    places = pd.DataFrame(map(_place_of, files), columns=["folder", "name"])
    long_names = (places["folder"] + "/" + places["name"]).str.removeprefix("./")
    names = places["name"] if places["name"].is_unique else long_names
    table = pd.DataFrame({"id": names, "cube": names, "file": files})
    kept = ~excluded_rows(table, lens.exclude_files)
    if not kept.any():
        raise InputError(f"{place}: no ENVI, NumPy, MATLAB or TIFF cube is there")
    table = table[kept]
    if lens.pattern:
        table = apply_pattern(table, lens.pattern, long_names[kept].tolist())
    for entry in table.to_dict("records"):
        for template in filter(None, (lens.white, lens.dark)):
            if not is_cube(path := path_for(template, folder, entry)):
                open_scan(path)
        open_scan(folder / entry["file"], lens.options(folder))
    return table


def cubes_in(folder: Path, references: Sequence[Path] = ()) -> list[Path]:
    """List the cubes in and under a folder."""
    left_out = {(find_header(path) or path).resolve() for path in references}
    return _cubes_among([path for path in _candidates(folder) if path.resolve() not in left_out])


def _matches(pattern: Path) -> list[Path]:
    if pattern.exists():
        return [pattern]
    root = next(parent for parent in pattern.parents if parent.is_dir())
    return list(root.glob(str(pattern.relative_to(root))))


def _candidates(place: Path) -> list[Path]:
    """List the ENVI headers and the files of arrays."""
    paths = place.rglob("*") if place.is_dir() else _matches(place)
    shown = (path for path in paths if not path.name.startswith(".") and path.is_file())
    found = (path if path.suffix.lower() in ARRAY_FORMATS else find_header(path) for path in shown)
    return sorted(set(filter(None, found)))


def _cubes_among(paths: list[Path], excluded: Sequence[str] = ()) -> list[Path]:
    """Keep the ENVI cubes, or if there are none the arrays: beside ENVI files they are exports."""
    headers = [
        path for path in paths if path.suffix.lower() not in ARRAY_FORMATS and not _is_map(path)
    ]
    arrays = [path for path in paths if path.suffix.lower() in ARRAY_FORMATS]
    if not arrays or any(read_header(path).data_file for path in headers):
        return headers
    # A file that is to be left out may be too damaged to be asked what it holds.
    return [
        path for path in arrays if {path.name, path.stem} & {*excluded} or is_cube(path)
    ] or headers


def _is_map(header: Path) -> bool:
    with suppress(InputError):
        return "outside_domain" in read_header(header).items("band names")
    return False


def _place_of(file: str) -> dict[str, str]:
    """Return a cube's folder, and its name without an ending such as `.npy` or `.bil.hdr`."""
    path = PurePosixPath(file)
    name = (
        re.sub(r"(?i)(\.(bi[lpn]|bsq|raw|dat|img|cube))?\.hdr$", "", path.name)
        if path.suffix.lower() == ".hdr"
        else path.stem
    )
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
