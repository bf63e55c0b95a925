"""The step that CARS, Random Frog and MC-UVE repeat: score a subset and weigh its bands."""

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.engine import score_weighted
from phytospec.pls.compiled.products import add_kernel, columns, kernel_of
from phytospec.pls.problem import MIN_SHARE_LEFT, kernel_is_faster
from phytospec.selection.base import Calibration


class SubsetModels:
    """Fits the folds and one more model, for its coefficients, in the same pass of the engine."""

    def __init__(self, data: Calibration, max_components: int) -> None:
        self.data = data
        self.max_components = max_components
        self.all_rows = np.ones((1, len(data.y)))
        self.train = np.vstack([data.folds.train, self.all_rows])
        self.test = np.vstack([data.folds.test, 0 * self.all_rows])
        self.left_out = self.test.copy()
        self.kernel = _RunningKernel(data.X)

    def score(self, bands: Indices, rows: Floats | None = None) -> tuple[float, Floats]:
        """The best RMSECV of any component count, and |coefficients| fitted to `rows` or all."""
        self.train[-1], self.left_out[-1] = (1.0, 0.0) if rows is None else (rows, 1 - rows)
        fit = self.data.by_gram(bands, self.max_components, self.left_out)
        press, coefficients = fit or self._fit(bands, self.train, self.test)
        return self._lowest(press), np.abs(coefficients)

    def error(self, bands: Indices) -> float:
        """The first result of `score` alone."""
        folds = self.data.folds
        fit = self.data.by_gram(bands, self.max_components, folds.test)
        return self._lowest((fit or self._fit(bands, folds.train, folds.test, weigh=False))[0])

    def weigh(self, bands: Indices) -> Floats:
        """|coefficients| of a fit to all rows."""
        if self.data.fold_products is not None:
            return self.score(bands)[1]
        return np.abs(self._fit(bands, self.all_rows, self.all_rows)[1])

    def _fit(
        self, bands: Indices, train: Floats, test: Floats, *, weigh: bool = True
    ) -> tuple[Floats, Floats]:
        """As `score_weighted`. Unless to `weigh`, the coefficients may be a kernel's."""
        X, count = self.data.X, min(self.max_components, len(bands))
        use_kernel = kernel_is_faster(len(X), len(bands), len(train), count)
        matrix = self.kernel.of(bands) if use_kernel else columns(X, bands)
        press, last = score_weighted(matrix, use_kernel, self.data.y, train, test, count)
        return press, (last @ X)[bands] if use_kernel and weigh else last

    def _lowest(self, press: Floats) -> float:
        return (min(press.tolist()) / self.data.folds.n_predictions) ** 0.5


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
