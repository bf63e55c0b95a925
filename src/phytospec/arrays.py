"""Names for the kinds of array that annotations use most."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Singles = NDArray[Any]  # float32, which most of NumPy's annotations cannot mix with `Floats`
Indices = NDArray[np.intp]
