"""A model's prediction for every pixel of a cube."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.imaging import Cube, fill_dead
from phytospec.prediction.model import Model
from phytospec.prediction.sketch import ROUGH_TO_FINE, sketched

# Pixels are moved to the model's grid this many values at a time.
_CELLS = 1_000_000
# Fewer pixels take no longer to predict exactly than a sketch does to make.
_FEWEST_TO_SKETCH = 10_000
_LINES_TRIED, _PIXELS_TRIED = 16, 32
# Root mean squares by which a sketch may move predictions, as shares of their intervals'
# half-widths; probabilities; and distances, as shares of themselves or of the domain's limit.
_TOLERATED_SHIFT, _TOLERATED_PROBABILITY, _TOLERATED_DISTANCE = 0.05, 0.005, 0.05


def predict_map(
    model: Model, cube: Cube, mask: NDArray[np.bool_] | None = None, *, exact: bool = False
) -> tuple[NDArray[np.float32], list[str]]:
    """Predict a cube a block at a time; only the result is held whole.

    Unless `exact`, a large map takes a sketch of the model, if one gives nearly the same outputs.

    Returns
    -------
    image : (lines, samples, n_outputs)
        A plane for each of `model.output_names`. A class is its position in `model.classes`.
        Pixels outside `mask`, or that lack most bands, are NaN.
    notes : list of str
    """
    notes = model.check(cube.wavelengths, cube.has_wavelengths, cube.quantity)
    model = model.for_pixels()
    lines, samples, n_bands = cube.shape
    image = np.full((lines * samples, len(model.output_names)), np.nan, np.float32)
    wanted = np.ones(len(image), bool) if mask is None else mask.ravel()
    step = max(_CELLS // max(n_bands, len(model.wavelengths)), 1)
    is_sketched = False
    if not exact and wanted.sum() >= _FEWEST_TO_SKETCH and model.pipeline is None:
        tried = _spread_over(cube, wanted.reshape(lines, samples))
        if near := _near_sketch(model, _on_grid(model, tried, cube).astype(np.float64)):
            (model, shift), is_sketched = near, True
            what = "probability" if model.classes else "prediction"
            notes.append(
                f"To save time the model is approximated. On {len(tried):,} of these pixels that "
                f"moves a {what} by about {shift:.1g}; --exact avoids it."
            )
    for line, block in cube.blocks():
        pixels, first = block.reshape(-1, n_bands), line * samples
        rows = np.flatnonzero(wanted[first : first + len(pixels)])
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            spectra = _on_grid(model, pixels[some], cube)
            outputs = model.outputs(_single(spectra) if is_sketched else spectra.astype(float))
            with np.errstate(over="ignore"):  # a no-data value is infinitely far out
                image[first + some] = outputs
    planes = dict(zip(model.output_names, image.T, strict=True))
    predicted = ~np.isnan(planes["outside_domain"])
    if not predicted.any():
        raise InputError("no pixel has all of the model's bands")
    values, outside = planes["prediction"][predicted], planes["outside_domain"][predicted] == 1
    notes.append(
        f"{len(values):,} pixels predicted, {outside.mean():.1%} of them outside the domain."
    )
    if not (model.classes or outside.all()):
        overall, inside = (part.mean(dtype=np.float64) for part in (values, values[~outside]))
        notes.append(
            f"Their mean {model.target} is {overall:.4g}; inside the domain, {inside:.4g}."
        )
    return image.reshape(lines, samples, -1), notes


def _on_grid(model: Model, pixels: NDArray[np.float32], cube: Cube) -> Floats:
    whole = fill_dead(pixels, cube.wavelengths) if np.isnan(pixels).any() else pixels
    return model.on_grid(whole, cube.wavelengths)


def _single(spectra: Floats) -> NDArray[Any]:
    """In single precision, unless a square would overflow it, as of an undeclared no-data value."""
    largest = max(np.fmax.reduce(spectra, axis=None), -np.fmin.reduce(spectra, axis=None))
    return spectra.astype(np.float32 if largest < 1e9 else np.float64, copy=False)


def _spread_over(cube: Cube, wanted: NDArray[np.bool_]) -> NDArray[np.float32]:
    """A few hundred of the wanted pixels, from all over the cube."""
    shares = (np.arange(_LINES_TRIED) + 0.5) / _LINES_TRIED
    lines = np.quantile(wanted.nonzero()[0], shares, method="lower")
    rows = (cube.read(line, line + 1)[0, wanted[line]] for line in np.unique(lines))
    return np.vstack([row[:: -(-len(row) // _PIXELS_TRIED)] for row in rows])


def _near_sketch(model: Model, spectra: Floats) -> tuple[Model, float] | None:
    """The roughest sketch that gives these spectra nearly their exact outputs, and by how much."""
    exact = model.outputs(spectra)
    known = ~np.isnan(exact[:, 0])
    if model.predictor is None or not known.any():
        return None
    spectra, exact = _single(spectra[known]), exact[known]
    distances = exact[:, -1:]
    columns, tolerated = slice(1, -2), np.full_like(distances, _TOLERATED_PROBABILITY)
    if model.intervals:
        # Past the intervals' reach a pixel is held to the widest of them.
        within = np.minimum(distances, model.intervals.reach or np.inf)
        columns = slice(0, 1)
        tolerated = _TOLERATED_SHIFT * model.intervals.half_widths(exact[:, columns], within)
    for roughness in ROUGH_TO_FINE:
        sketch = model.model_copy(update={"predictor": sketched(model.predictor, roughness)})
        shifts = sketch.outputs(spectra) - exact
        moved = shifts[:, -1:] / (_TOLERATED_DISTANCE * np.maximum(distances, 1))
        shares = np.hstack([shifts[:, columns] / np.maximum(tolerated, 1e-100), moved])
        if (np.mean(shares**2, axis=0) <= 1).all():
            return sketch, float(np.sqrt(np.mean(shifts[:, columns] ** 2)))
    return None
