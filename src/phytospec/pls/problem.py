"""Centred data in the form that makes the engine fastest, and what is computed from its fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled import WIDTH
from phytospec.pls.compiled.engine import centre, fit_weighted, score_weighted
from phytospec.pls.compiled.gram import score_folds
from phytospec.pls.compiled.products import cross_products, kernel_of
from phytospec.pls.folds import Folds

MAX_KERNEL_ROWS = 8_000  # 512 MB; with more rows the spectra are used as they are
BANDS_PER_PASS = 14  # XX' or X'X gains this many terms in the time it takes to apply it once
MIN_SHARE_LEFT = 0.25  # subtracting more of a kernel's trace would leave its rounding error to fit
WEAKEST_FROM_GRAM = 1e-9  # of X's sum of squares, which leaves a component seven digits
LARGE = 1_000_000  # values, from which a copy of the spectra takes as long as a few components
BLOCK_VALUES = 16_000  # models leave the engine in blocks that stay in cache


def centred(values: Floats, *, roughly: bool = False) -> Floats:
    """A copy less its column means, in which a constant column is exactly zero.

    `roughly` takes the means of a few dozen rows. That saves a pass and does for residuals, since
    the engine centres each model anyway and only needs large offsets gone.
    """
    table = np.ascontiguousarray(values, dtype=np.float64).reshape(len(values), -1)
    out = np.empty(table.shape)
    centre(table, 1 + len(table) // 64 if roughly else 1, out)
    return out.reshape(values.shape)


def _passes(n_models: int, n_components: int) -> int:
    return -(-n_models // WIDTH) * n_components


def kernel_is_faster(n_samples: int, n_bands: int, n_models: int, n_components: int) -> bool:
    """Whether forming XX' once costs less than applying X and X' for every component."""
    passes = _passes(n_models, n_components)
    kernel_cost = n_samples * (n_bands / BANDS_PER_PASS + 0.7 * passes)
    return n_samples <= MAX_KERNEL_ROWS and kernel_cost < 2 * n_bands * passes


class Fits(NamedTuple):
    """A block of models; the arrays are those of `fit_weighted`."""

    models: slice
    residuals: Floats
    coefficients: Floats
    explained: Floats


@dataclass(frozen=True)
class Problem:
    """Centred spectra, or their kernel, with a centred target."""

    matrix: Floats
    is_kernel: bool
    y: Floats
    n_components: int

    @classmethod
    def of(cls, X: Floats, y: Floats, n_components: int, n_models: int) -> Self:
        """Pose centred `X` and `y` in the faster form for fitting `n_models` models."""
        X = np.ascontiguousarray(X)
        if kernel_is_faster(len(X), X.shape[1], n_models, n_components):
            return cls(kernel_of(X, np.arange(X.shape[1])), True, y, n_components)
        return cls(X, False, y, n_components)

    def fit(self, weights: Floats) -> Iterator[Fits]:
        """Fit a model for each row of `weights`, a block at a time so that memory is bounded."""
        block = WIDTH * (1 + BLOCK_VALUES // (WIDTH * self.n_components * max(self.matrix.shape)))
        for start in range(0, len(weights), block):
            models = slice(start, start + block)
            yield Fits(
                models,
                *fit_weighted(
                    self.matrix, self.is_kernel, self.y, weights[models], self.n_components
                ),
            )

    def rmsecv(self, folds: Folds) -> Floats:
        """The pooled error of all held-out rows, for 1, 2, ... components."""
        press, _ = score_weighted(
            self.matrix, self.is_kernel, self.y, folds.train, folds.test, self.n_components
        )
        return np.sqrt(press / folds.n_predictions)

    def held_out_residuals(self, folds: Folds) -> Floats:
        """(n_samples, n_components): averaged if a row is held out often, NaN if never."""
        sums = np.zeros((len(self.y), self.n_components))
        for fits in self.fit(folds.train):
            sums += np.einsum("fan,fn->na", fits.residuals[:, 1:], folds.test[fits.models])
        counts = folds.test.sum(axis=0)
        return sums / np.where(counts > 0, counts, np.nan)[:, None]


def _gram_is_faster(n_samples: int, n_bands: int, n_models: int, n_components: int) -> bool:
    """Whether forming and applying each model's X'X takes fewer cycles, as measured with AVX2."""
    passes, groups = _passes(n_models, min(n_components, n_bands)), _passes(n_models, 1)
    per_entry = n_samples / 12 + 3.5 * passes + (9 + 2 * n_models) * groups
    per_row = min(n_bands * min(0.4 + 0.3 * n_models, 2.4), 1.2 * n_samples) + 4 * n_components + 45
    return n_bands * (n_bands * per_entry + 5 * n_samples) < passes * n_samples * per_row


def score_by_gram(
    X: Floats, y: Floats, bands: Indices, left_out: Floats, n_folds: int, n_components: int
) -> tuple[Floats, Floats] | None:
    """As `score_weighted`, if X'X is the faster form and holds enough digits.

    Each mask of `left_out` is a model, and the first `n_folds` are a partition.
    """
    if not _gram_is_faster(len(X), len(bands), len(left_out), n_components):
        return None
    products = cross_products(X, y, bands, left_out)
    return score_products(products, n_folds, np.arange(len(bands)), n_components)


def score_products(
    products: Floats, n_folds: int, bands: Indices, n_components: int
) -> tuple[Floats, Floats] | None:
    """As `score_folds`, unless a component is too weak for X'X to hold its digits."""
    press, last_model, weakest = score_folds(products, n_folds, bands, n_components)
    return (press, last_model) if weakest > WEAKEST_FROM_GRAM else None


def cross_validate(X: Floats, y: Floats, n_components: int, folds: Folds) -> Floats:
    """RMSECV for 1, 2, ... components."""
    X, y, n_folds = np.require(X, requirements=["C", "W"]), centred(y), len(folds.train)
    bands, left_out = np.arange(X.shape[1]), folds.test
    if folds.is_partition and (fit := score_by_gram(X, y, bands, left_out, n_folds, n_components)):
        return np.sqrt(fit[0] / folds.n_predictions)
    if _needs_centring(X, n_components, n_folds):
        X = centred(X, roughly=True)
    return Problem.of(X, y, n_components, n_folds).rmsecv(folds)


def _needs_centring(X: Floats, n_components: int, n_folds: int) -> bool:
    """Whether a centred copy is worth its time. On X, a small offset costs one digit."""
    if X.size < LARGE:
        return True
    some = X[:: 1 + len(X) // 16]
    is_far = np.square(some.mean(axis=0)).sum() > 100 * some.var(axis=0).sum()
    return bool(is_far) or kernel_is_faster(len(X), X.shape[1], n_folds, n_components)


def vip_scores(directions: Floats, explained: Floats) -> Floats:
    """(..., n_bands) variable importance in projection; zero where nothing is explained.

    `directions`, (..., n_components, n_bands), are NIPALS's weights at any length.
    """
    squares = directions * directions
    shares = ratio(explained, explained.sum(axis=-1, keepdims=True))
    factors = ratio(squares.shape[-1] * shares, np.vecdot(directions, directions))
    return np.sqrt(factors[..., None, :] @ squares)[..., 0, :]


def ratio(numerator: Floats, denominator: Floats | float) -> Floats:
    """Divide, with zero wherever the denominator is zero."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
