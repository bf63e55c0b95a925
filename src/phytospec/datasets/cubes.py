"""From a user's own cubes to labelled spectra."""

import re
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.datasets.cube_files import find_cubes, options_for
from phytospec.datasets.description import CubeKeys, ViewKeys
from phytospec.datasets.sampling import Sampling
from phytospec.datasets.source import ONLY_VIEW, Measurements, stacked, tile_note
from phytospec.errors import InputError
from phytospec.imaging import Cube, Mask, masks, object_means, open_cube, sample_pixels, tile_means
from phytospec.imaging.arrays import ARRAY_FORMATS
from phytospec.imaging.regions import pixels_of_tiles
from phytospec.io.lab_sheets import join_labels
from phytospec.io.limits import VIEW_VALUES
from phytospec.io.options import ReadOptions
from phytospec.io.wording import counted, named
from phytospec.spectra import Spectra


def load_cubes(
    source: CubeKeys, folder: Path, sampling: Sampling, pictures: Path | None = None
) -> Measurements:
    """Correct and mask every cube, and join the lab sheet to the spectra of its objects."""
    by_view = {
        name: source.model_copy(update=keys.model_dump(exclude_unset=True))
        for name, keys in (source.views or {ONLY_VIEW: ViewKeys()}).items()
    }
    # Every file is checked before the first is read through, which can take minutes.
    found = {name: find_cubes(keys, folder) for name, keys in by_view.items()}
    if source.labels and not (folder / source.labels).is_file():
        raise InputError(f"{folder / source.labels}: no such file")
    views: dict[str, Spectra] = {}
    pixels = None
    for name, keys in by_view.items():
        rows: list[Spectra] = []
        drawn: list[Spectra] = []
        prefix = re.sub(r"[/\\:]", "_", f"{name}-") if source.views else ""
        opened = (_open(keys, folder, entry) for entry in found[name])
        separate = keys.objects == "separate"
        masked = masks.find_masks(opened, separate, folder / keys.path, pictures, prefix)
        for (cube, mask), entry in zip(masked, found[name], strict=True):
            # Seeded by name, so that adding a cube leaves the draws from the others as they were.
            rng = np.random.default_rng([sampling.seed, zlib.crc32(entry["cube"].encode())])
            extracted = _extract(keys, cube, mask, sampling, rng)
            rows.append(_named(extracted, keys, entry))
            _check_alike(rows, cube)
            if keys.rows != "pixels" and not views and (count := sampling.pixels_per_object):
                if keys.rows == "means":
                    some = sample_pixels(cube, mask, count, rng)
                else:
                    some = pixels_of_tiles(cube, extracted, keys.tile_size, count, rng)
                drawn.append(_named(some, keys, entry))
        if drawn:
            pixels = stacked(drawn)
            ids = pd.DataFrame({"id": _row_ids(pixels.meta, keys)})
            # A new cube can be masked as these were, unless that took a file for each.
            reading = {"mask": keys.mask if masks.is_method(keys.mask) else "all"}
            pixels = replace(pixels, meta=ids, reading=reading)
        views[name] = _labelled(stacked(rows), keys, folder)
    first, *others = (set(view.meta["object"]) for view in views.values())
    if any(first.isdisjoint(groups) for groups in others):
        raise InputError(
            f"{folder}: the views share no sample; set pattern, as in '{{id}}_vnir', so that the "
            "cubes of one sample get one id"
        )
    return Measurements(views, pixels)


def _open(keys: CubeKeys, folder: Path, entry: dict[str, str]) -> tuple[str, Cube, str | Path]:
    options = options_for(keys, folder, entry)
    cube = open_cube(folder / entry["file"], **vars(options))
    # A camera's own file wants its references. An array has been through someone's hands already.
    is_export = Path(entry["file"]).suffix.lower() in ARRAY_FORMATS and not keys.scale
    is_accepted = keys.quantity != "reflectance" and (keys.quantity or is_export)
    if cube.quantity != "reflectance" and not is_accepted:
        held = "values of unknown scale" if cube.quantity == "unknown" else cube.quantity
        raise InputError(
            f"{cube.name}: holds {held}, not reflectance; give white and dark references, or the "
            f"scale that means 100%, or use it as it is with quantity: {cube.quantity}"
        )
    return entry["cube"], cube, options.mask


def _extract(
    keys: CubeKeys, cube: Cube, mask: Mask, sampling: Sampling, rng: np.random.Generator
) -> Spectra:
    if keys.rows == "means":
        return object_means(cube, mask).noting(*mask.notes)
    if keys.rows == "pixels":
        pixels = sample_pixels(cube, mask, max(sampling.pixels_per_object, 1), rng)
        return pixels.noting(*mask.notes, "Rows are single pixels, drawn at random.")
    tiles = tile_means(cube, mask, keys.tile_size, sampling.tiles_per_object, rng)
    if not len(tiles):
        raise InputError(
            f"{cube.name}: no tile of {keys.tile_size} pixels fits in an object; lower tile_size"
        )
    if small := sorted(mask.boxes().keys() - set(tiles.meta["number"])):
        objects = f"{counted(len(small), 'object')} ({named(small)})"
        tiles = tiles.noting(f"{Path(cube.name).name}: no tile fits in {objects}, left out.")
    return tiles.noting(*mask.notes, *tile_note(sampling))


def _named(spectra: Spectra, keys: CubeKeys, entry: dict[str, str]) -> Spectra:
    """Give each row its cube's fields, its `region`, and the `id` that a lab sheet would use."""
    meta = spectra.meta.assign(**entry)
    ending = "-" + meta["number"].astype(str) if keys.objects == "separate" else ""
    meta = meta.assign(region=meta["cube"] + ending, id=meta["id"] + ending, cube_id=entry["id"])
    return replace(spectra, meta=meta.drop(columns="number"))


def _check_alike(parts: list[Spectra], cube: Cube) -> None:
    first, last = parts[0], parts[-1]
    grids = first.wavelengths, last.wavelengths
    if len(grids[0]) != len(grids[1]) or not np.allclose(*grids, rtol=0, atol=0.1):
        raise InputError(
            f"{cube.name}: its bands are not those of {first.meta['file'].iloc[0]}; "
            "put each camera's cubes under views"
        )
    if (first.quantity == "reflectance") != (last.quantity == "reflectance"):
        raise InputError(
            f"{cube.name}: its values look like {last.quantity}, but those of "
            f"{first.meta['file'].iloc[0]} like {first.quantity}; save all on one scale"
        )
    VIEW_VALUES.check(cube.name, sum(part.values.size for part in parts))


def _row_ids(meta: pd.DataFrame, keys: CubeKeys) -> pd.Series:
    if keys.rows == "means":
        return meta["region"]
    return meta["region"] + ":" + meta["line"].astype(str) + ":" + meta["sample"].astype(str)


def _labelled(spectra: Spectra, keys: CubeKeys, folder: Path) -> Spectra:
    """Join the lab sheet. Rows that share one of its lines are one `object`."""
    meta, options = spectra.meta, ReadOptions(**keys.options(ReadOptions, folder.joinpath))
    row_ids = _row_ids(meta, keys)
    meta = meta.drop(columns=["line", "sample"], errors="ignore")

    def joined(ids: pd.Series) -> Spectra:
        ready = replace(spectra, meta=meta.drop(columns=["cube_id", "file"]).assign(id=ids))
        if options.labels:
            ready = join_labels(ready, Path(options.labels), options)
        own = {"id": row_ids, "object": ids, "region": meta["region"], "cube": meta["cube"]}
        return replace(ready, meta=ready.meta.assign(**own))

    try:
        return joined(meta["id"])
    except InputError as by_object:
        # The sheet may have a line for each cube, and none for its separate objects.
        with suppress(InputError):
            return joined(meta["cube_id"])
        raise by_object from None
