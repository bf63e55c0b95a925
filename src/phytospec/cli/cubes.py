"""The options that cubes take, and where their masks are drawn."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.errors import InputError

if TYPE_CHECKING:
    from phytospec.imaging import Cube

_OPTIONS = ("white", "dark", "white_reflectance", "mask", "band_axis")
_SHARED_OPTIONS = ("scale", "quantity", "wavelengths", "sheet")


def add_cube_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that only cubes take."""
    add = parser.add_argument_group("cubes").add_argument
    add("--white", type=Path, metavar="FILE", help="the white reference, if the cube holds counts")
    add("--dark", type=Path, metavar="FILE", help="the dark reference")
    add("--white-reflectance", type=float, metavar="R", help="of the panel, as a fraction (1)")
    add(
        "--mask", help="the pixels to use: auto, vegetation, all, a rule as in '800>0.2', or a file"
    )
    add("--band-axis", choices=("first", "middle", "last"), help="where an array has its bands")


def cube_options(arguments: argparse.Namespace) -> list[str]:
    """Name those of `add_cube_options` that were given."""
    return [name for name in _OPTIONS if getattr(arguments, name) is not None]


def open_given_cube(
    path: Path, arguments: argparse.Namespace, likely_bands: int | None = None
) -> "Cube":
    """Open a cube as the options say."""
    from phytospec.cli.reading import reading_options
    from phytospec.imaging import CubeOptions, open_cube

    given: dict[str, Any] = reading_options(arguments)
    if unsuited := [name for name in given if name not in _SHARED_OPTIONS]:
        raise InputError(f"{path}: is a cube, so --{unsuited[0].replace('_', '-')} does not apply")
    panel = arguments.white_reflectance
    if panel is not None and not 0 < panel <= 1:
        raise InputError(f"--white-reflectance is a fraction above 0 and up to 1, not {panel:g}")
    options = CubeOptions(
        wavelengths=given.get("wavelengths"),
        band_axis=arguments.band_axis,
        variable=given.get("sheet"),
        likely_bands=likely_bands,
    )
    references = (arguments.white, arguments.dark)
    cube = open_cube(
        path, *references, white_reflectance=panel or 1, scale=given.get("scale"), options=options
    )
    # Only references, a scale or the values themselves make a cube reflectance.
    named = given.get("quantity", "reflectance")
    return cube if named == "reflectance" else replace(cube, quantity=named)


@contextmanager
def mask_pictures(folder: Path | None, force: bool) -> Iterator[Path | None]:
    """Yield a place to draw masks in. The pictures reach `folder` even if some cube had no mask."""
    from phytospec.output import claiming, replacing

    if folder is None:
        yield None
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        finally:
            drafts = {folder / draft.name: draft for draft in Path(scratch).iterdir()}
            with claiming(list(drafts), [], force, "inspect --masks"):
                for path, draft in drafts.items():
                    with replacing(path) as made:
                        shutil.copyfile(draft, made)
            if drafts:
                print(f"Drew the masks in {folder}.", flush=True)
