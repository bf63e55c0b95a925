"""From a user's own cubes to labelled spectra."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.datasets.cube_files import CubesSource, Lens, find_cubes, path_for
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements, stacked, tile_note
from phytospec.errors import InputError
from phytospec.imaging import Cube, Mask, masks, object_means, open_cube, sample_pixels, tile_means
from phytospec.imaging.arrays import ARRAY_FORMATS
from phytospec.imaging.regions import check_size, pixels_of_tiles
from phytospec.io import join_labels
from phytospec.io.wording import counted, named
from phytospec.spectra import Spectra


def load_cubes(
    source: CubesSource, folder: Path, sampling: Sampling, pictures: Path | None = None
) -> Measurements:
    """Correct and mask every cube, and join the lab sheet to the spectra of its objects."""
    lenses = {
        name: source.model_copy(update=lens.model_dump(exclude_unset=True))
        for name, lens in (source.views or {ONLY_VIEW: Lens()}).items()
    }
    # Every file is checked before the first is read through, which can take minutes.
    found = {name: find_cubes(lens, folder) for name, lens in lenses.items()}
    if source.labels and not (folder / source.labels).is_file():
        raise InputError(f"{folder / source.labels}: no such file")
    views: dict[str, Spectra] = {}
    pixels = None
    for name, lens in lenses.items():
        rows: list[Spectra] = []
        drawn: list[Spectra] = []
        prefix = re.sub(r"[/\\:]", "_", f"{name}-") if source.views else ""
        opened = ((entry, _open(lens, folder, entry)) for entry in found[name].to_dict("records"))
        for entry, cube, mask in masked_cubes(opened, lens, folder, pictures, prefix):
            # Seeded by name, so that adding a cube leaves the draws from the others as they were.
            rng = np.random.default_rng([sampling.seed, zlib.crc32(entry["cube"].encode())])
            extracted = _extract(lens, cube, mask, sampling, rng)
            rows.append(_named(extracted, lens, entry))
            _check_alike(rows, cube)
            if lens.rows != "pixels" and not views and (count := sampling.pixels_per_object):
                if lens.rows == "means":
                    some = sample_pixels(cube, mask, count, rng)
                else:
                    some = pixels_of_tiles(cube, extracted, lens.tile_size, count, rng)
                drawn.append(_named(some, lens, entry))
        if drawn:
            pixels = stacked(drawn)
            ids = pd.DataFrame({"id": _row_ids(pixels.meta, lens)})
            # A new cube can be masked as these were, unless that took a file for each.
            reading = {"mask": lens.mask if masks.is_method(lens.mask) else "all"}
            pixels = replace(pixels, meta=ids, reading=reading)
        views[name] = _labelled(stacked(rows), lens, folder)
    first, *others = (set(view.meta["object"]) for view in views.values())
    if any(first.isdisjoint(groups) for groups in others):
        raise InputError(
            f"{folder}: the views share no sample; set pattern, as in '{{id}}_vnir', so that the "
            "cubes of one sample get one id"
        )
    return Measurements(views, pixels)


def _open(lens: Lens, folder: Path, entry: dict[str, str]) -> Cube:
    white, dark = (name and path_for(name, folder, entry) for name in (lens.white, lens.dark))
    cube = open_cube(
        folder / entry["file"],
        white or None,
        dark or None,
        white_reflectance=lens.white_reflectance,
        scale=lens.scale,
        options=lens.options(folder),
    )
    # A camera's own file wants its references. An array has been through someone's hands already.
    is_export = Path(entry["file"]).suffix.lower() in ARRAY_FORMATS and not lens.scale
    is_accepted = lens.quantity != "reflectance" and (lens.quantity or is_export)
    if cube.quantity != "reflectance" and not is_accepted:
        held = "values of unknown scale" if cube.quantity == "unknown" else cube.quantity
        raise InputError(
            f"{cube.name}: holds {held}, not reflectance; give white and dark references, or the "
            f"scale that means 100%, or use it as it is with quantity: {cube.quantity}"
        )
    return replace(cube, quantity=lens.quantity or cube.quantity)


def masked_cubes(
    cubes: Iterable[tuple[dict[str, str], Cube]],
    lens: CubesSource,
    folder: Path,
    pictures: Path | None = None,
    prefix: str = "",
) -> Iterator[tuple[dict[str, str], Cube, Mask]]:
    """Mask the cubes of `find_cubes` one by one. At the end, draw them and name all that failed."""
    previews = []
    failed: dict[str, list[str]] = {}
    for entry, cube in cubes:
        mask, locate = None, partial(path_for, folder=folder, entry=entry)
        try:
            mask = masks.find_mask(cube, lens.mask, lens.objects == "separate", locate)
        except InputError as error:
            cause = str(error).removeprefix(f"{cube.name}: ")
            failed.setdefault(cause, []).append(entry["cube"])
        if pictures:
            from phytospec.imaging import picture  # matplotlib is slow to import

            previews.append(picture.Preview.of(cube, mask, entry["cube"]))
        if mask and not failed:
            yield entry, cube, mask
    if pictures:
        picture.draw_masks(previews, pictures, prefix)
    if failed:
        (cause, names), *others = failed.items()
        message = f"{folder / lens.path}: no mask for {', '.join(names)}: {cause}"
        if rest := [name for _, names in others for name in names]:
            message += f". Nor for {', '.join(rest)} (the first: {others[0][0]})"
        raise InputError(message)


def _extract(
    lens: CubesSource, cube: Cube, mask: Mask, sampling: Sampling, rng: np.random.Generator
) -> Spectra:
    if lens.rows == "means":
        return object_means(cube, mask).noting(*mask.notes)
    if lens.rows == "pixels":
        pixels = sample_pixels(cube, mask, max(sampling.pixels_per_object, 1), rng)
        return pixels.noting(*mask.notes, "Rows are single pixels, drawn at random.")
    tiles = tile_means(cube, mask, lens.tile_size, sampling.tiles_per_object, rng)
    if not len(tiles):
        raise InputError(
            f"{cube.name}: no tile of {lens.tile_size} pixels fits in an object; lower tile_size"
        )
    if small := sorted(mask.boxes().keys() - set(tiles.meta["number"])):
        tiles = tiles.noting(
            f"{Path(cube.name).name}: no tile fits in {counted(len(small), 'object')} "
            f"({named(small)}), left out."
        )
    return tiles.noting(*mask.notes, *tile_note(sampling))


def _named(spectra: Spectra, lens: CubesSource, entry: dict[str, str]) -> Spectra:
    """Give each row its cube's fields, its `region`, and the `id` that a lab sheet would use."""
    meta = spectra.meta.assign(**entry)
    ending = "-" + meta["number"].astype(str) if lens.objects == "separate" else ""
    named_rows = meta.assign(region=meta["cube"] + ending, id=meta["id"] + ending)
    return replace(spectra, meta=named_rows.assign(cube_id=entry["id"]).drop(columns="number"))


def _check_alike(parts: list[Spectra], cube: Cube) -> None:
    first, last = parts[0], parts[-1]
    same_grid = first.wavelengths.shape == last.wavelengths.shape and np.allclose(
        first.wavelengths, last.wavelengths, rtol=0, atol=0.1
    )
    if not same_grid:
        raise InputError(
            f"{cube.name}: its bands are not those of {first.meta['file'].iloc[0]}; "
            "put each camera's cubes under views"
        )
    if (first.quantity == "reflectance") != (last.quantity == "reflectance"):
        raise InputError(
            f"{cube.name}: its values look like {last.quantity}, but those of "
            f"{first.meta['file'].iloc[0]} like {first.quantity}; save all on one scale"
        )
    check_size(cube, sum(map(len, parts)))


def _row_ids(meta: pd.DataFrame, lens: CubesSource) -> pd.Series:
    if lens.rows == "means":
        return meta["region"]
    return meta["region"] + ":" + meta["line"].astype(str) + ":" + meta["sample"].astype(str)


def _labelled(spectra: Spectra, lens: CubesSource, folder: Path) -> Spectra:
    """Join the lab sheet. Rows that share one of its lines are one `object`."""
    meta = spectra.meta
    row_ids = _row_ids(meta, lens)
    meta = meta.drop(columns=["line", "sample"], errors="ignore")

    def joined(ids: pd.Series) -> Spectra:
        ready = replace(spectra, meta=meta.drop(columns=["cube_id", "file"]).assign(id=ids))
        if lens.labels:
            ready = join_labels(
                ready,
                folder / lens.labels,
                id_column=lens.labels_id,
                sheet=lens.labels_sheet,
                encoding=lens.encoding,
                decimal=lens.decimal,
            )
        own = {"id": row_ids, "object": ids, "region": meta["region"], "cube": meta["cube"]}
        return replace(ready, meta=ready.meta.assign(**own))

    try:
        return joined(meta["id"])
    except InputError as by_object:
        # The sheet may have a line for each cube, and none for its separate objects.
        with suppress(InputError):
            return joined(meta["cube_id"])
        raise by_object from None
