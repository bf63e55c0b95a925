"""Contact sheets by which to check masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from phytospec.drawing import BLACK, ORANGE, SKY, figure
from phytospec.imaging.cube import Cube, mean_of_known
from phytospec.imaging.objects import Mask

_MOST_PIXELS_A_SIDE = 500
_MOST_NUMBERS = 200
_WIDTH = 10


@dataclass(frozen=True, eq=False)
class Preview:
    """A cube's brightness and its mask, small enough to keep for many cubes.

    Attributes
    ----------
    inside : ndarray of bool or None
        None where no mask was found.
    middles : dict
        Each object's (sample, line), by its number.
    """

    title: str
    size: tuple[int, int]
    brightness: NDArray[np.uint8]
    inside: NDArray[np.bool_] | None
    middles: dict[int, tuple[float, float]]

    @classmethod
    def of(cls, cube: Cube, mask: Mask | None, title: str) -> Self:
        lines, samples, n_bands = cube.shape
        down, across = (-(-side // _MOST_PIXELS_A_SIDE) for side in (lines, samples))
        bands = slice(n_bands // 10, n_bands - n_bands // 10, max(n_bands // 40, 1))
        rows = (cube.read(n, n + 1)[0, ::across, bands] for n in range(0, lines, down))
        level = np.array([np.nan_to_num(mean_of_known(row, axis=1)) for row in rows])
        low, high = np.percentile(level, (0.5, 99.5))
        # The root shows shaded flanks, where a mask most often errs.
        shades = 255 * np.sqrt(np.clip((level - low) / (high - low or 1), 0, 1))
        middles = {
            number: ((x.start + x.stop - 1) / 2, (y.start + y.stop - 1) / 2)
            for number, (y, x) in (mask.boxes() if mask else {}).items()
        }
        inside = mask.labels[::down, ::across] > 0 if mask else None
        return cls(title, (lines, samples), shades.astype(np.uint8), inside, middles)


def draw_masks(previews: Sequence[Preview], folder: Path, prefix: str = "") -> None:
    """Outline each mask on its cube, in `masks-1.png`, `masks-2.png` and so on.

    A sheet holds 64 small cubes or 16 large ones, and 4 if their objects have to be numbered.
    """
    most = 8 if max(max(preview.size) for preview in previews) <= 200 else 4
    if any(len(preview.middles) > 1 for preview in previews):
        most = 2
    n_columns = min(most, int(np.ceil(len(previews) ** 0.5)))
    for number, start in enumerate(range(0, len(previews), most**2), 1):
        some = previews[start : start + most**2]
        n_rows = -(-len(some) // n_columns)
        shape = float(np.clip(np.median([p.size[0] / p.size[1] for p in some]), 0.3, 1.5))
        cell = min(_WIDTH / n_columns, 6)
        size = (cell * n_columns, n_rows * (cell * shape + 0.25))
        with figure(folder / f"{prefix}masks-{number}.png", *size) as made:
            made.set_layout_engine("none")
            gap = 0.25 / size[1]
            for place, preview in enumerate(some):
                row, column = divmod(place, n_columns)
                corner = ((column + 0.02) / n_columns, 1 - (row + 1) / n_rows + gap / 8)
                _draw(made.add_axes((*corner, 0.96 / n_columns, 1 / n_rows - gap)), preview, cell)


def _draw(axes: Axes, preview: Preview, width: float) -> None:
    (lines, samples), inside = preview.size, preview.inside
    extent = (-0.5, samples - 0.5, lines - 0.5, -0.5)
    axes.imshow(
        preview.brightness,
        "gray",
        vmin=0,
        vmax=255,
        extent=extent,
        interpolation="nearest",
        aspect="equal" if 0.2 < lines / samples < 3 else "auto",
    )
    if inside is not None and min(inside.shape) > 1 and inside.any() and not inside.all():
        axes.contour(inside, [0.5], colors=ORANGE, linewidths=0.8, extent=extent, origin="upper")
    if list(preview.middles) != [1]:
        label = {"facecolor": SKY, "linewidth": 0, "pad": 1}
        for number, middle in list(preview.middles.items())[:_MOST_NUMBERS]:
            axes.annotate(str(number), middle, ha="center", va="center", size=7, bbox=label)
    title = preview.title if inside is not None else f"{preview.title}: no mask"
    if len(title) > (room := int(16 * width)):
        title = f"…{title[1 - room :]}"
    axes.set_title(title, size=7, pad=2, color=ORANGE if inside is None else BLACK)
    axes.set_axis_off()
