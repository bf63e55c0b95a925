"""Spectra from the objects of a cube: their means, checkerboard tiles, or single pixels."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from phytospec.imaging.cube import Cube, fill_dead
from phytospec.imaging.objects import MAX_OBJECTS, Mask
from phytospec.io.limits import VIEW_VALUES
from phytospec.spectra import Spectra

_SAMPLED_TILES = 4


def object_means(cube: Cube, mask: Mask) -> Spectra:
    """Average each object's pixels, leaving out dead cells. `meta` has `id` and `number`."""
    numbers = np.array(list(mask.boxes()))
    row_of = np.full(numbers.max() + 1, -1)
    row_of[numbers] = np.arange(len(numbers))
    meta = pd.DataFrame({"id": numbers.astype(str), "number": numbers})
    return _means(cube, meta, lambda start, stop: row_of[mask.labels[start:stop]])


def tile_means(
    cube: Cube, mask: Mask, size: int, most: int | None = None, rng: Generator | int = 0
) -> Spectra:
    """Cut each object into squares of `size` pixels and average those that lie wholly inside it.

    At most `most` tiles an object are kept, at random. `meta` has `id`, the object's `number`, and
    the `line` and `sample` of the tile's first pixel, counted from 0.
    """
    meta = _choose_tiles(cube, mask, size, most, np.random.default_rng(rng))
    lines, samples = meta["line"].to_numpy(), meta["sample"].to_numpy()

    def rows_at(start: int, stop: int) -> NDArray[np.intp]:
        rows = np.full((stop - start, cube.shape[1]), -1)
        for row in np.flatnonzero((lines < stop) & (lines + size > start)):
            top, left = lines[row] - start, samples[row]
            rows[max(top, 0) : top + size, left : left + size] = row
        return rows

    return _means(cube, meta, rows_at)


def sample_pixels(cube: Cube, mask: Mask, count: int, rng: Generator | int = 0) -> Spectra:
    """Draw up to `count` different pixels from each object, with dead cells interpolated."""
    pixels = tile_means(cube, mask, 1, count, rng)
    return replace(pixels, values=fill_dead(pixels.values, pixels.wavelengths))


def pixels_of_tiles(cube: Cube, tiles: Spectra, size: int, count: int, rng: Generator) -> Spectra:
    """Draw about `count` pixels for each object from a few of its tiles, with the tiles' `meta`."""
    shuffled = tiles.meta.iloc[rng.permutation(len(tiles))]
    some = shuffled.groupby("number").head(_SAMPLED_TILES).head(MAX_OBJECTS)
    labels = np.zeros(cube.shape[:2], np.uint16)
    for number, (line, sample) in enumerate(zip(some["line"], some["sample"], strict=True), 1):
        labels[line : line + size, sample : sample + size] = number
    pixels = sample_pixels(cube, Mask(labels), -(-count // _SAMPLED_TILES), rng)
    return replace(pixels, meta=some.iloc[pixels.meta["number"] - 1].reset_index(drop=True))


def _choose_tiles(
    cube: Cube, mask: Mask, size: int, most: int | None, rng: Generator
) -> pd.DataFrame:
    chosen = [np.empty((0, 3), int)]
    for number, box in mask.boxes().items():
        inside = mask.labels[box] == number
        down, across = np.array(inside.shape) // size
        grid = inside[: down * size, : across * size].reshape(down, size, across, size)
        whole = grid.all(axis=(1, 3))
        # Tiles are picked by rank, as listing every pixel of a large object takes much memory.
        before = np.r_[0, np.cumsum(whole.sum(axis=1))]
        kept = before[-1] if most is None else min(most, before[-1])
        VIEW_VALUES.check(cube.name, (sum(map(len, chosen)) + kept) * cube.shape[2])
        ranks = np.sort(rng.choice(before[-1], kept, replace=False))
        rows = np.searchsorted(before, ranks, side="right") - 1
        for row in np.unique(rows):
            columns = np.flatnonzero(whole[row])[ranks[rows == row] - before[row]]
            corner = (box[0].start + row * size, box[1].start + columns * size)
            chosen.append(np.column_stack(np.broadcast_arrays(number, *corner)))
    numbers, lines, samples = np.concatenate(chosen).T
    ids = [f"{line}:{sample}" for line, sample in zip(lines, samples, strict=True)]
    return pd.DataFrame({"id": ids, "number": numbers, "line": lines, "sample": samples})


def _means(cube: Cube, meta: pd.DataFrame, rows_at: Callable[[int, int], NDArray]) -> Spectra:
    """Average in one pass; `rows_at` gives each pixel of some lines its row of `meta`, or -1."""
    VIEW_VALUES.check(cube.name, len(meta) * cube.shape[2])
    total = np.zeros((len(meta), cube.shape[2]))
    count = np.zeros(total.shape, np.int32)
    n_dead = 0
    for start, stop in cube.scan.spans():
        rows = rows_at(start, stop)
        used = rows >= 0
        if not used.any():
            continue
        values = cube.read(start, stop)[used].astype(np.float64)
        present, member_of, sizes = np.unique(rows[used], return_inverse=True, return_counts=True)
        members = sparse.csc_array((np.ones(len(values)), member_of, np.arange(len(values) + 1)))
        count[present] += sizes[:, None]
        if (dead := np.isnan(values)).any():
            pixels, bands = np.nonzero(dead)
            np.subtract.at(count, (present[member_of[pixels]], bands), 1)
            values[dead] = 0
            n_dead += len(pixels)
        total[present] += members @ values
    with np.errstate(invalid="ignore"):
        total /= count
    notes = ("Dead, saturated and missing cells are masked.",) if n_dead else ()
    return Spectra(
        total, cube.wavelengths, meta, cube.quantity, cube.has_wavelengths, cube.notes + notes
    )
