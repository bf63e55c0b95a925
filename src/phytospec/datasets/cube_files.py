"""The cubes, references and masks that a dataset.yaml names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import pandas as pd

from phytospec.datasets.description import CubeKeys
from phytospec.errors import InputError, suggestion
from phytospec.imaging.arrays import ARRAY_FORMATS
from phytospec.imaging.masks import is_method
from phytospec.imaging.opening import is_cube, open_scan
from phytospec.io.envi_header import find_header, read_header
from phytospec.io.options import CubeOptions
from phytospec.io.samples import apply_pattern, excluded_rows


def find_cubes(keys: CubeKeys, folder: Path) -> list[dict[str, str]]:
    """List each cube's `file`, unique `cube` name, sample `id` and the pattern's fields."""
    place = folder / keys.path
    paths = _candidates(place)
    files = [path.relative_to(folder).as_posix() for path in paths]
    # References and masks lie among the cubes. Fields of the pattern are not known yet.
    not_cubes = {
        find_header(path) or path
        for template in filter(None, (keys.white, keys.dark, keys.mask))
        for glob in {_filled(template, _place_of(file), unknown="*") for file in files}
        for path in _matches(folder / glob)
    }
    cubes = _cubes_among([path for path in paths if path not in not_cubes], keys.exclude_files)
    files = [path.relative_to(folder).as_posix() for path in cubes]
    places = pd.DataFrame(map(_place_of, files), columns=["folder", "name"])
    long_names = (places["folder"] + "/" + places["name"]).str.removeprefix("./")
    names = places["name"] if places["name"].is_unique else long_names
    table = pd.DataFrame({"id": names, "cube": names, "file": files})
    if table.empty:
        raise InputError(f"{place}: no ENVI, NumPy, MATLAB or TIFF cube is there")
    table = table[kept := ~excluded_rows(table, keys.exclude_files)]
    if keys.pattern:
        table = apply_pattern(table, keys.pattern, long_names[kept].tolist())
    for entry in (entries := table.to_dict("records")):
        options = options_for(keys, folder, entry)
        for reference in map(Path, filter(None, (options.white, options.dark))):
            if not is_cube(reference):
                open_scan(reference, options)
        open_scan(folder / entry["file"], options)
    return entries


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
    arrays = [path for path in paths if path.suffix.lower() in ARRAY_FORMATS]
    headers = [path for path in paths if path.suffix.lower() == ".hdr" and not _is_map(path)]
    if not arrays or any(read_header(path).data_file for path in headers):
        return headers
    # A file that is to be left out may be too damaged to be asked what it holds.
    cubes = [path for path in arrays if {path.name, path.stem} & {*excluded} or is_cube(path)]
    return cubes or headers


def _is_map(header: Path) -> bool:
    with suppress(InputError):
        return "outside_domain" in read_header(header).items("band names")
    return False


def _place_of(file: str) -> dict[str, str]:
    """Return a cube's folder, and its name without an ending such as `.npy` or `.bil.hdr`."""
    path = PurePosixPath(file)
    name = re.sub(r"(?i)(\.(bi[lpn]|bsq|raw|dat|img|cube))?\.hdr$|\.\w+$", "", path.name)
    return {"folder": str(path.parent), "name": name}


def _filled(template: str, fields: dict[str, str], unknown: str | None = None) -> str:
    def value(field: re.Match[str]) -> str:
        if (found := fields.get(field[1], unknown)) is None:
            raise InputError(f"{template!r}: {field[0]} is not known{suggestion(field[1], fields)}")
        return found

    return re.sub(r"\{(\w+)\}", value, template)


def options_for(keys: CubeKeys, folder: Path, entry: dict[str, str]) -> CubeOptions:
    """Return the options, with its own references and mask, for one cube of `find_cubes`."""
    fields = entry | _place_of(entry["file"])

    def locate(name: str) -> str | Path:
        return name if is_method(name) else folder / _filled(name, fields)

    return CubeOptions(**keys.options(CubeOptions, locate))
