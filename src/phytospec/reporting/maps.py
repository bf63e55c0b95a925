"""The picture of a map."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from numpy.typing import NDArray

from phytospec.drawing import COLOURS, ORANGE, SKY, drawable, figure
from phytospec.prediction.model import Model

_MOST_DRAWN_PIXELS = 1200


def draw_map(image: NDArray[np.float32], model: Model, path: Path) -> None:
    """Draw the planes of `predict_map` as a PNG file."""
    step = -(-max(image.shape[:2]) // _MOST_DRAWN_PIXELS)
    planes = dict(zip(model.output_names, np.moveaxis(image[::step, ::step], 2, 0), strict=True))
    prediction, outside = planes["prediction"], planes["outside_domain"]
    lines, samples = image.shape[:2]
    extent = (0, samples, lines, 0)
    height = float(np.clip(3.8 * lines / samples + 1.6, 3, 8))
    with figure(path, 9, height) as made:
        left, right = made.subplots(1, 2, sharex=True, sharey=True)
        draw = _draw_classes if model.classes else _draw_values
        draw(left, prediction, outside, extent, model)
        colours = ListedColormap([SKY, ORANGE])
        right.imshow(outside, colours, vmin=0, vmax=1, extent=extent, interpolation="nearest")
        _legend(
            right,
            {"like the training data": SKY, "outside the domain": ORANGE},
            "outside lower right",
        )
        left.set(title=f"Predicted {model.target}", xlabel="Sample", ylabel="Line")
        right.set(title="Where to trust it", xlabel="Sample")


def _draw_values(
    axes: Axes, values: NDArray, outside: NDArray, extent: tuple[int, int, int, int], model: Model
) -> None:
    # The background's wild values must not set the colour scale.
    trusted = values[outside == 0] if (outside == 0).sum() > 20 else values[~np.isnan(values)]
    low, high = np.percentile(trusted, [1, 99]) if trusted.size else (0, 1)
    drawn = axes.imshow(
        values, vmin=low, vmax=high, alpha=_opacity(outside), extent=extent, interpolation="nearest"
    )
    axes.figure.colorbar(drawn, ax=axes, label=model.unit, extend="both", shrink=0.8)


def _draw_classes(
    axes: Axes, numbers: NDArray, outside: NDArray, extent: tuple[int, int, int, int], model: Model
) -> None:
    n = len(model.classes)
    palette = COLOURS[:n] if n <= len(COLOURS) else colormaps["turbo"](np.linspace(0, 1, n))
    colours = ListedColormap(list(palette))
    axes.imshow(
        numbers,
        colours,
        vmin=-0.5,
        vmax=n - 0.5,
        alpha=_opacity(outside),
        extent=extent,
        interpolation="nearest",
    )
    if n <= 2 * len(COLOURS):
        _legend(axes, dict(zip(model.classes, palette, strict=True)), "outside lower left")


def _opacity(outside: NDArray) -> NDArray:
    """Fade what is outside the domain, unless that would leave hardly anything to see."""
    return np.where((outside == 1) & (np.nanmean(outside) < 0.98), 0.2, 1.0)


def _legend(axes: Axes, colours: dict[str, str], place: Any) -> None:
    handles = [Patch(color=colour) for colour in colours.values()]
    labels = [drawable(name) for name in colours]
    axes.figure.legend(handles, labels, loc=place, ncols=2)
