"""A model's prediction for every pixel of a cube."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from numpy.typing import NDArray

from phytospec.drawing import COLOURS, ORANGE, SKY, drawable, figure
from phytospec.errors import InputError
from phytospec.imaging import Cube, fill_dead, write_image
from phytospec.modeling.model import Model

SUFFIXES = (".hdr", ".img", ".png")

# Pixels are moved to the model's grid this many values at a time.
_CELLS = 1_000_000
_MOST_DRAWN_PIXELS = 1200


def predict_map(
    model: Model, cube: Cube, mask: NDArray[np.bool_] | None = None
) -> tuple[NDArray[np.float32], list[str]]:
    """Predict a cube a block at a time; only the result is held whole.

    Returns
    -------
    image : (lines, samples, n_outputs)
        A plane for each of `model.output_names`. A class is its position in `model.classes`.
        Pixels outside `mask`, or that lack most bands, are NaN.
    notes : list of str
    """
    notes = model.check(cube.wavelengths, cube.has_wavelengths, cube.quantity)
    lines, samples, n_bands = cube.shape
    image = np.full((lines * samples, len(model.output_names)), np.nan, np.float32)
    wanted = np.ones(len(image), bool) if mask is None else mask.ravel()
    step = max(_CELLS // max(n_bands, len(model.wavelengths)), 1)
    for line, block in cube.blocks():
        pixels, first = block.reshape(-1, n_bands), line * samples
        rows = np.flatnonzero(wanted[first : first + len(pixels)])
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            spectra = fill_dead(pixels[some], cube.wavelengths)
            image[first + some] = model.outputs(model.on_grid(spectra, cube.wavelengths))
    flags = image[~np.isnan(image[:, -1]), -1]
    if not len(flags):
        raise InputError(f"{cube.name}: no pixel has all of the model's bands")
    notes.append(f"{len(flags):,} pixels predicted, {flags.mean():.1%} of them outside the domain.")
    if flags.mean() > 0.5 and model.method == "stack":
        notes.append("Pixels are noisier than mean spectra; --save baseline tolerates more noise.")
    return image.reshape(lines, samples, -1), notes


def write_map(image: NDArray[np.float32], model: Model, path: Path) -> None:
    """Write the planes as ENVI and draw them, at `path` with each of `SUFFIXES`."""
    step = -(-max(image.shape[:2]) // _MOST_DRAWN_PIXELS)
    prediction, outside = image[::step, ::step, 0], image[::step, ::step, -1]
    lines, samples = image.shape[:2]
    extent = (0, samples, lines, 0)
    height = float(np.clip(3.8 * lines / samples + 1.6, 3, 8))
    with figure(path.with_suffix(".png"), 9, height) as made:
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
    write_image(image, path, model.output_names)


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
