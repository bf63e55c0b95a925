"""What `phytospec predict` does with a cube."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from phytospec.cli.options import open_given_cube
from phytospec.errors import InputError, about

if TYPE_CHECKING:
    from phytospec.imaging import Cube, Mask
    from phytospec.prediction.model import Model

_MAP_SUFFIXES = (".hdr", ".img", ".png", ".tif")


def _cube_for(model: Model, arguments: argparse.Namespace) -> Cube:
    n_bands = len(model.wavelengths)
    cube = open_given_cube(arguments.data, arguments, likely_bands=n_bands)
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


def _mask_for(model: Model, cube: Cube, asked: str | None) -> Mask | None:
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


def predict_cube(model: Model, arguments: argparse.Namespace) -> None:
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
        with about(arguments.data):
            wanted = mask.labels > 0 if mask else None
            image, notes = predict_map(model, cube, wanted, exact=arguments.exact)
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
