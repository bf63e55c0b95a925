"""The options that cubes take, and what `phytospec predict` does with a cube."""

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
    from phytospec.imaging import Cube, Mask
    from phytospec.prediction.model import Model

_OPTIONS = ("white", "dark", "white_reflectance", "mask", "band_axis")
_SHARED_OPTIONS = ("scale", "quantity", "wavelengths", "sheet")
_MAP_SUFFIXES = (".hdr", ".img", ".png", ".tif")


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


def _cube_for(model: "Model", arguments: argparse.Namespace) -> "Cube":
    n_bands = len(model.wavelengths)
    cube = open_given_cube(arguments.data, arguments, n_bands)
    if model.quantity == "reflectance" and cube.quantity != "reflectance":
        raise InputError(
            f"{arguments.data}: the model takes reflectance, but the cube's quantity is "
            f"{cube.quantity}; give --white and --dark, or --scale for the value of 100%"
        )
    if cube.has_wavelengths or not model.has_wavelengths:
        return cube
    if cube.shape[2] != n_bands:
        raise InputError(
            f"{arguments.data}: has {cube.shape[2]} bands without wavelengths, and the model "
            f"takes {n_bands}; give them with --wavelengths"
        )
    note = f"The cube has no wavelengths; its {n_bands} bands are taken for the model's."
    return replace(
        cube, wavelengths=model.wavelengths, has_wavelengths=True, notes=(*cube.notes, note)
    )


def _mask_for(model: "Model", cube: "Cube", asked: str | None) -> "Mask | None":
    from phytospec.imaging.masks import find_mask

    if asked or not model.pixels or model.pixels.mask == "all":
        return find_mask(cube, asked) if asked else None
    try:
        mask = find_mask(cube, model.pixels.mask)
    except InputError:
        # A close-up has no background to mask.
        note = f"The training cubes' mask ({model.pixels.mask}) finds no object; all is mapped."
        return replace(find_mask(cube, "all"), notes=(note,))
    note = f"The cube is masked as in training ({model.pixels.mask}); --mask all maps every pixel."
    return replace(mask, notes=(*mask.notes, note))


def predict_cube(model: "Model", arguments: argparse.Namespace) -> None:
    """Write the map of the cube `arguments.data`, under the name `arguments.out`."""
    from phytospec import imaging
    from phytospec.io.envi_header import find_header, read_header
    from phytospec.output import claiming
    from phytospec.prediction.maps import predict_map
    from phytospec.reporting.maps import draw_map

    cube = _cube_for(model, arguments)
    out: Path = arguments.out
    if out.suffix.lower() not in (*_MAP_SUFFIXES, ".csv"):
        out = out.with_name(f"{out.name}.hdr")
    header, values, picture, geotiff = (out.with_suffix(suffix) for suffix in _MAP_SUFFIXES)
    as_geotiff = bool(cube.scan.geotiff_tags) or out == geotiff
    paths = [geotiff, picture] if as_geotiff else [header, values, picture]
    given = [arguments.white, arguments.dark, Path(arguments.mask or "")]
    given = [path for path in given if path and path.is_file()]
    headers = [read_header(path) for path in given if find_header(path)]
    inputs = [arguments.model, *cube.scan.files, *given, *map(Path, arguments.wavelengths or ())]
    inputs += [path for other in headers for path in (other.path, other.data_file)]
    with claiming(paths, inputs, arguments.force, "predict"):
        mask = _mask_for(model, cube, arguments.mask)
        try:
            image, notes = predict_map(model, cube, mask.labels > 0 if mask else None)
        except InputError as error:
            raise InputError(f"{arguments.data}: {error}") from error
        draw_map(image, model, picture)
        if as_geotiff:
            from phytospec.imaging.tiff import write_geotiff

            write_geotiff(image, geotiff, model.output_names, cube.scan.geotiff_tags)
        else:
            imaging.write_image(image, header, model.output_names, cube.scan.envi_place)
    if model.classes:
        numbers = (f"{number} {name}" for number, name in enumerate(model.classes))
        notes.append(f"Classes are numbered {', '.join(numbers)}.")
    done = f"Wrote {', '.join(map(str, paths))}."
    print(*cube.notes, *(mask.notes if mask else ()), *notes, done, sep="\n")
