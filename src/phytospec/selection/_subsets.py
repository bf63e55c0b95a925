"""The step that CARS and Random Frog repeat: score a subset of bands and weigh its members."""

import numpy as np

from phytospec.pls.engine import score_weighted
from phytospec.pls.lanes import Floats, compiled
from phytospec.pls.problem import kernel_is_faster
from phytospec.selection._base import Calibration, Indices


class SubsetModels:
    """Fits the folds and one more model, for its coefficients, in the same pass of the engine."""

    def __init__(self, data: Calibration, max_components: int) -> None:
        self.data = data
        self.max_components = max_components
        self.all_rows = np.ones((1, len(data.y)))
        self.train = np.vstack([data.folds.train, self.all_rows])
        self.test = np.vstack([data.folds.test, 0 * self.all_rows])

    def score(self, bands: Indices, rows: Floats | None = None) -> tuple[float, Floats]:
        """The best RMSECV of any component count, and |coefficients| fitted to `rows` or all."""
        if rows is None and self.data.fold_products:
            errors, coefficients = self.data.fold_products.fit(bands, self.max_components)
            return errors.min(), np.abs(coefficients)
        self.train[-1] = 1.0 if rows is None else rows
        press, weights = self._fit(bands, self.train, self.test)
        return (press / self.data.folds.n_predictions) ** 0.5, weights

    def weigh(self, bands: Indices) -> Floats:
        """|coefficients| of a fit to all rows."""
        if self.data.fold_products:
            return self.score(bands)[1]
        return self._fit(bands, self.all_rows, self.all_rows)[1]

    def _fit(self, bands: Indices, train: Floats, test: Floats) -> tuple[float, Floats]:
        X = _columns(self.data.X, bands)
        count = min(self.max_components, len(bands))
        use_kernel = kernel_is_faster(len(X), len(bands), len(train), count)
        press, coefficients = score_weighted(
            X @ X.T if use_kernel else X, use_kernel, self.data.y, train, test, count
        )
        return min(press.tolist()), np.abs(coefficients @ X if use_kernel else coefficients)


@compiled
def _columns(X: Floats, bands: Indices) -> Floats:
    columns = np.empty((len(X), len(bands)))
    for i in range(len(X)):
        for j in range(len(bands)):
            columns[i, j] = X[i, np.uintp(bands[j])]
    return columns
