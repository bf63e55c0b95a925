"""The step that CARS, Random Frog and MC-UVE repeat: score a subset and weigh its bands."""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.engine import score_weighted
from phytospec.pls.problem import MIN_SHARE_LEFT, kernel_is_faster
from phytospec.pls.products import add_kernel, columns, kernel_of
from phytospec.selection.base import Calibration


class SubsetModels:
    """Fits the folds and one more model, for its coefficients, in the same pass of the engine."""

    def __init__(self, data: Calibration, max_components: int) -> None:
        self.data = data
        self.max_components = max_components
        self.all_rows = np.ones((1, len(data.y)))
        self.train = np.vstack([data.folds.train, self.all_rows])
        self.test = np.vstack([data.folds.test, 0 * self.all_rows])
        self.kernel = _RunningKernel(data.X)

    def score(self, bands: Indices, rows: Floats | None = None) -> tuple[float, Floats]:
        """The best RMSECV of any component count, and |coefficients| fitted to `rows` or all."""
        if rows is None and self.data.fold_products:
            errors, coefficients = self.data.fold_products.fit(bands, self.max_components)
            return errors.min(), np.abs(coefficients)
        self.train[-1] = 1.0 if rows is None else rows
        error, coefficients, is_dual = self._fit(bands, self.train, self.test)
        return error, self._sizes(bands, coefficients, is_dual)

    def error(self, bands: Indices) -> float:
        """The first result of `score` alone."""
        if self.data.fold_products:
            return self.score(bands)[0]
        return self._fit(bands, self.data.folds.train, self.data.folds.test)[0]

    def weigh(self, bands: Indices) -> Floats:
        """|coefficients| of a fit to all rows."""
        if self.data.fold_products:
            return self.score(bands)[1]
        return self._sizes(bands, *self._fit(bands, self.all_rows, self.all_rows)[1:])

    def _fit(self, bands: Indices, train: Floats, test: Floats) -> tuple[float, Floats, bool]:
        """The best error, the last model's coefficients, and whether those are a kernel's."""
        X, count = self.data.X, min(self.max_components, len(bands))
        use_kernel = kernel_is_faster(len(X), len(bands), len(train), count)
        matrix = self.kernel.of(bands) if use_kernel else columns(X, bands)
        press, coefficients = score_weighted(matrix, use_kernel, self.data.y, train, test, count)
        return (
            (min(press.tolist()) / self.data.folds.n_predictions) ** 0.5,
            coefficients,
            use_kernel,
        )

    def _sizes(self, bands: Indices, coefficients: Floats, is_dual: bool) -> Floats:
        return np.abs((coefficients @ self.data.X)[bands] if is_dual else coefficients)


class _RunningKernel:
    """XX' of a changing subset of bands, updated with only the bands that come and go."""

    def __init__(self, X: Floats) -> None:
        self.X = X
        self.members = np.zeros(X.shape[1], dtype=bool)
        self.matrix = np.zeros((0, 0))
        self.turnover = 0.0  # the trace of all that was added, which sets the rounding error

    def of(self, bands: Indices) -> Floats:
        """The kernel of `bands`, which lasts until the next call."""
        before, self.members = self.members, np.zeros_like(self.members)
        self.members[bands] = True
        coming, going = (self.members > before).nonzero()[0], (self.members < before).nonzero()[0]
        if len(coming) + len(going) < len(bands):
            trace = self.matrix.trace()
            add_kernel(self.X, coming, 1.0, self.matrix)
            self.turnover += self.matrix.trace() - trace
            add_kernel(self.X, going, -1.0, self.matrix)
            if self.matrix.trace() >= MIN_SHARE_LEFT * self.turnover:
                return self.matrix
        self.matrix = kernel_of(self.X, bands)
        self.turnover = self.matrix.trace()
        return self.matrix
