"""A model's prediction for every pixel of a cube."""

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.imaging import Cube, fill_dead
from phytospec.prediction.model import Model

# Pixels are moved to the model's grid this many values at a time.
_CELLS = 1_000_000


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
    model = model.for_pixels()
    lines, samples, n_bands = cube.shape
    image = np.full((lines * samples, len(model.output_names)), np.nan, np.float32)
    wanted = np.ones(len(image), bool) if mask is None else mask.ravel()
    step = max(_CELLS // max(n_bands, len(model.wavelengths)), 1)
    precision = np.float32 if model.pipeline is None else np.float64
    for line, block in cube.blocks():
        pixels, first = block.reshape(-1, n_bands), line * samples
        rows = np.flatnonzero(wanted[first : first + len(pixels)])
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            spectra = fill_dead(pixels[some], cube.wavelengths)
            spectra = model.on_grid(spectra, cube.wavelengths).astype(precision, copy=False)
            image[first + some] = model.outputs(spectra)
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
