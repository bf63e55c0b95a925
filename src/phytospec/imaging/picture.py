"""A picture by which to check a mask."""

from pathlib import Path

import numpy as np

from phytospec.drawing import ORANGE, figure
from phytospec.imaging.cube import Cube, mean_of_known
from phytospec.imaging.masks import Mask

_MOST_PIXELS_A_SIDE = 700
_MOST_NUMBERS = 200


def draw_mask(cube: Cube, mask: Mask, path: Path, title: str = "") -> None:
    """Draw the cube's brightness with each object outlined, beside the numbered objects."""
    lines, samples, _ = cube.shape
    down, across = (-(-side // _MOST_PIXELS_A_SIDE) for side in (lines, samples))
    brightness = np.array(
        [mean_of_known(cube.read(n, n + 1)[0, ::across], axis=1) for n in range(0, lines, down)]
    )
    inside = mask.labels[::down, ::across] > 0
    extent = (-0.5, samples - 0.5, lines - 0.5, -0.5)
    shape = np.clip(lines / samples, 0.3, 2.0)
    boxes = mask.boxes()
    with figure(path, 8, 3.4 * shape + 0.9) as made:
        scene, objects = made.subplots(1, 2, sharex=True, sharey=True)
        low, high = np.percentile(np.nan_to_num(brightness), (1, 99))
        look = {"extent": extent, "aspect": "auto", "interpolation": "nearest"}
        scene.imshow(brightness, cmap="gray", vmin=low, vmax=high, **look)
        if min(inside.shape) > 1 and inside.any() and not inside.all():
            scene.contour(inside, [0.5], colors=ORANGE, extent=extent, origin="upper")
        objects.imshow(inside, cmap="Blues", vmin=-0.2, vmax=2, **look)
        for number, (rows, columns) in list(boxes.items())[:_MOST_NUMBERS]:
            middle = ((columns.start + columns.stop - 1) / 2, (rows.start + rows.stop - 1) / 2)
            objects.annotate(str(number), middle, ha="center", va="center")
        scene.set(title=title or Path(cube.name).stem, xlabel="Sample", ylabel="Line")
        share = np.count_nonzero(mask.labels) / mask.labels.size
        objects.set(title=f"Objects: {len(boxes)}, on {share:.0%} of the image", xlabel="Sample")
