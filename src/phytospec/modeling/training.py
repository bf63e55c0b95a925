"""Training rows in the form that every method here is fitted on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from phytospec.modeling.predictor import Calibration
from phytospec.modeling.record import Floats
from phytospec.validation.protocol import grouped_splits
from phytospec.validation.splits import Rows, Split


@dataclass(frozen=True, eq=False)
class Training:
    """Spectra, targets and groups.

    Attributes
    ----------
    X : (n_samples, n_bands)
    y : (n_samples,)
        Values or, if `n_classes` is not zero, class numbers from 0.
    wavelengths : (n_bands,) or None
    """

    X: Floats
    y: NDArray[Any]
    groups: NDArray[Any]
    wavelengths: Floats | None = None
    n_classes: int = 0
    seed: int = 0

    @classmethod
    def of(
        cls,
        X: Floats,
        y: NDArray[Any],
        groups: NDArray[Any] | None = None,
        wavelengths: Floats | None = None,
        classify: bool = False,
        seed: int = 0,
    ) -> Self:
        """Number the groups, by default one a row, and the classes, in sorted order."""
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if not classify:
            return cls(X, y.astype(np.float64), groups, wavelengths, 0, seed)
        classes, numbers = np.unique(y, return_inverse=True)
        return cls(X, numbers, groups, wavelengths, len(classes), seed)

    @cached_property
    def Y(self) -> Floats:
        """The (n_samples, n_outputs) targets: the values, or an indicator for each class."""
        return np.eye(self.n_classes)[self.y] if self.n_classes else self.y[:, None]

    @cached_property
    def n_groups(self) -> int:
        return len(np.unique(self.groups))

    def splits(self, n_folds: int) -> list[Split]:
        """Shuffled folds of whole groups."""
        stratify = bool(self.n_classes) and np.bincount(self.y).max() > 1
        return grouped_splits(self.y, self.groups, n_folds, self.seed, stratify)

    def take(self, rows: Rows) -> Self:
        return replace(self, X=self.X[rows], y=self.y[rows], groups=self.groups[rows])

    def sample(self, n_rows: int) -> Rows:
        """At most `n_rows` rows, drawn at random but from at least two groups."""
        order = np.random.default_rng(self.seed).permutation(len(self.y))
        stranger = np.argmax(self.groups[order] != self.groups[order[0]])
        if stranger >= n_rows:
            order[1] = order[stranger]
        return np.sort(order[:n_rows])

    def calibrate(self, held_out: Floats, use_priors: bool = True) -> Calibration | None:
        """Fit probabilities to (n_samples, n_classes) held-out scores; None for regression.

        One slope is shared by all classes, and as the scores lose their skill the class
        frequencies take over. Without `use_priors` the top score is always the likeliest class.
        """
        if not self.n_classes:
            return None
        counts = self.Y.sum(axis=0)
        log_priors = np.log((counts + 0.5) / (counts + 0.5).sum()) * use_priors
        # As in Platt scaling, soft targets keep the slope finite when no row is wrong.
        doubt = 1 / (len(self.y) + 2)
        targets = self.Y * (1 - doubt) + doubt / self.n_classes

        def loss(theta: Floats) -> tuple[float, Floats]:
            logs = log_softmax(theta[0] * held_out + theta[1] * log_priors, axis=1)
            excess = np.exp(logs) - targets
            gradient = np.array([(excess * held_out).sum(), (excess * log_priors).sum()])
            return -(targets * logs).sum(), gradient

        bounds = [(0.01, 200), (0, 1)]
        best = minimize(loss, [5, 0.5], jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12)
        return Calibration(slope=best.x[0], offsets=best.x[1] * log_priors)
