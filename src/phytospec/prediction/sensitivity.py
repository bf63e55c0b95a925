"""Which wavelengths a saved model responds to, whatever its method."""

import numpy as np
import pandas as pd

from phytospec.arrays import Floats
from phytospec.prediction.model import Model

_MOST_WINDOWS = 80
# The step, and the most rows. Trees and bare class calls move in jumps, so they need more of both.
_SMOOTH, _JUMPY = (0.01, 16), (1, 64)


def sensitivity(model: Model, spectra: Floats, wavelengths: Floats) -> pd.DataFrame:
    """A row a window: how far predictions move when (n_samples, n_bands) spectra rise there.

    The windows are overlapping triangles, and the rise is one standard deviation of each band.
    `sensitivity` is the mean size of the change over a sample of rows, and `low` and `high` its
    10th and 90th percentile: in the target's unit, or as the probability that changes class.
    """
    bands = np.arange(spectra.shape[1])
    centres = np.unique(np.linspace(0, bands[-1], _MOST_WINDOWS).round().astype(int))
    windows = np.array([np.interp(bands, centres, peak) for peak in np.eye(len(centres))])
    step, most_rows = _SMOOTH if model.predictor else _JUMPY
    rises = np.vstack([np.zeros(len(bands)), step * spectra.std(axis=0) * windows])
    rows = spectra[:: -(-len(spectra) // most_rows)]
    raised = (rises[:, None] + rows).reshape(-1, len(bands))
    responses = _responses(model, model.on_grid(raised, wavelengths))
    responses = responses.reshape(len(rises), len(rows), -1)
    # What one class gains another loses, so the sum counts it twice.
    sizes = np.abs(responses[1:] - responses[0]).sum(axis=2) / step / (1 + bool(model.classes))
    low, high = np.percentile(sizes, [10, 90], axis=1)
    axis = "wavelength" if model.has_wavelengths else "band"
    return pd.DataFrame(
        {axis: wavelengths[centres], "sensitivity": sizes.mean(axis=1), "low": low, "high": high}
    )


def _responses(model: Model, values: Floats) -> Floats:
    outputs = model.outputs(values)
    if not model.classes:
        return outputs[:, :1]
    probabilities = outputs[:, 1 : 1 + len(model.classes)]
    if np.isnan(probabilities).any():
        return np.eye(len(model.classes))[outputs[:, 0].astype(int)]
    return probabilities
