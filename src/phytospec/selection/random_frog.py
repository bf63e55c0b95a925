"""Random Frog."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from phytospec.arrays import Floats, Indices
from phytospec.pls.ties import largest_first
from phytospec.selection.base import Calibration, SupervisedSelector, passing_or_best
from phytospec.selection.subsets import SubsetModels
from phytospec.settings import Count, ZeroToOne

# The paper's theta, omega and eta.
SIZE_SPREAD = 0.3
CANDIDATES_PER_PLACE = 3
WORSE_ACCEPTANCE = 0.1


class RandomFrog(SupervisedSelector):
    """Let a subset grow and shrink at random, and keep the bands that it holds most often.

    Li, Xu and Liang, Anal. Chim. Acta 740 (2012) 20.

    Parameters
    ----------
    n_iterations : int
    n_initial : int
        The size of the first, random subset.
    max_components : int
    cv : int, splitter, or list of (train, test) rows
    threshold : float
        The least selection probability to keep. If no band has it, the likeliest is kept.
    random_state : int, RandomState or None

    Attributes
    ----------
    probabilities_ : (n_bands,)
        The share of iterations that ended with each band in the subset.
    rmsecv_, subset_sizes_ : (n_iterations,)
        Of the subset after each iteration.
    """

    def __init__(
        self,
        n_iterations: Count = 1000,
        n_initial: Count = 20,
        max_components: Count = 10,
        cv: Any = 5,
        threshold: ZeroToOne = 0.2,
        random_state: Any = 0,
    ) -> None:
        self.n_iterations = n_iterations
        self.n_initial = n_initial
        self.max_components = max_components
        self.cv = cv
        self.threshold = threshold
        self.random_state = random_state

    def _select(self, data: Calibration) -> Indices:
        n_bands = data.X.shape[1]
        random = check_random_state(self.random_state)
        bands = np.sort(random.permutation(n_bands)[: self.n_initial])
        jumps = random.standard_normal(self.n_iterations).tolist()
        chances = random.random_sample(self.n_iterations).tolist()
        models = SubsetModels(data, self.max_components)

        def best_of(pool: Indices, weights: Floats, size: int) -> tuple[Indices, float, Floats]:
            candidate = pool[largest_first(weights)[:size]]
            candidate.sort()
            return candidate, *models.score(candidate)

        error, weights = models.score(bands)
        tried = {}  # by size: shrinking the same subset again would give the same candidate
        visits = np.zeros(n_bands)
        errors, sizes = [], []
        for jump, chance in zip(jumps, chances, strict=True):
            size = min(max(round(len(bands) * (1 + SIZE_SPREAD * jump)), 2), n_bands)
            if size != len(bands):
                if size > len(bands):
                    n_outsiders = CANDIDATES_PER_PLACE * (size - len(bands))
                    pool = _with_outsiders(bands, n_outsiders, random.random_sample(n_bands))
                    tried[size] = best_of(pool, models.weigh(pool), size)
                elif size not in tried:
                    tried[size] = best_of(bands, weights, size)
                candidate, new_error, new_weights = tried[size]
                better = new_error < error - data.tolerance
                if better or chance * new_error <= WORSE_ACCEPTANCE * error:
                    bands, error, weights = candidate, new_error, new_weights
                    tried.clear()
            visits[bands] += 1
            errors.append(error)
            sizes.append(len(bands))

        self.rmsecv_, self.subset_sizes_ = np.array(errors), np.array(sizes)
        self.probabilities_ = visits / self.n_iterations
        return passing_or_best(self.probabilities_ >= self.threshold, self.probabilities_)


def _with_outsiders(bands: Indices, n_outsiders: int, keys: Floats) -> Indices:
    """`bands` and the outsiders of lowest random key, in order."""
    keys[bands] = -1.0
    last = min(len(bands) + n_outsiders, len(keys)) - 1
    return (keys <= np.partition(keys, last)[last]).nonzero()[0]
