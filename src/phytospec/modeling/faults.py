"""Training rows that are plainly wrong: a slip in the lab value, or a bad scan."""

import numpy as np
from numpy.typing import NDArray

from phytospec.modeling.training import Training


def find_faults(data: Training) -> NDArray[np.str_]:
    """For each row, why it must not be trained on; "" for a sound row."""
    wrong = np.zeros(len(data.y), dtype=bool)
    if not data.n_classes:
        low, high = np.quantile(data.y, [0.25, 0.75])
        wrong = (np.abs(data.y - np.median(data.y)) > 15 * (high - low)) & (high > low)
    return np.where(wrong, "lab value far from all others", "")
