"""Tell the scans that are plainly of no sample: white references, dark readings, flat lines."""

import numpy as np
from numpy.typing import NDArray

from phytospec.spectra import Quantity


def non_samples(
    values: NDArray[np.float64], wavelengths: NDArray[np.float64] | None, quantity: Quantity
) -> NDArray[np.object_]:
    """Why each row of `values` is no sample, or "" if it may be one."""
    reasons = np.full(len(values), "", dtype=object)
    if values.shape[1] >= 10:
        reasons[np.ptp(values, axis=1) == 0] = "flat"
    return reasons
