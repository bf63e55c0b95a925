"""The step that CARS and Random Frog repeat: score a subset of bands and weigh its members."""

import numpy as np

from phytospec.pls.engine import Floats, held_out_squares
from phytospec.pls.problem import Problem
from phytospec.selection._base import Calibration, Indices


class SubsetModels:
    """Fits the folds and one more model, for its coefficients, in the same pass of the engine."""

    def __init__(self, data: Calibration, max_components: int) -> None:
        self.data = data
        self.max_components = max_components
        self.all_rows = np.ones((1, len(data.y)))
        self.train = np.vstack([data.folds.train, self.all_rows])
        self.test = np.vstack([data.folds.test, 0 * self.all_rows])

    def score(self, bands: Indices, rows: Floats | float = 1.0) -> tuple[float, Floats]:
        """The lowest RMSECV over component counts, and |coefficients| of a fit to `rows`."""
        X = self.data.X.take(bands, axis=1)
        self.train[-1] = rows
        problem = Problem.of(X, self.data.y, min(self.max_components, len(bands)), len(self.train))
        squares = np.zeros(problem.n_components)
        for fits in problem.fit(self.train):
            squares += held_out_squares(fits.residuals, self.test[fits.models])
        coefficients = fits.coefficients[-1, -1]
        if problem.is_kernel:
            coefficients = coefficients @ X
        return (squares.min() / self.data.folds.n_predictions) ** 0.5, np.abs(coefficients)

    def weigh(self, bands: Indices) -> Floats:
        """|coefficients| of a fit to all rows."""
        problem = Problem(self.data.X.take(bands, axis=1), False, self.data.y, self.max_components)
        return np.abs(next(problem.fit(self.all_rows)).coefficients[0, -1])
