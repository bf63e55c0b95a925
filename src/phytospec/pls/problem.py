"""Centred data in the form that makes the engine fastest, and what is computed from its fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from phytospec.arrays import Floats
from phytospec.pls.engine import centre, fit_weighted, score_weighted
from phytospec.pls.folds import Folds
from phytospec.pls.lanes import WIDTH
from phytospec.pls.products import kernel_of
from phytospec.pls.tall import FoldProducts, is_tall

MAX_KERNEL_ROWS = 8_000  # 512 MB; with more rows the spectra are used as they are
BANDS_PER_PASS = 14  # XX' or X'X gains this many terms in the time it takes to apply it once
MIN_SHARE_LEFT = 0.25  # subtracting more of a kernel's trace would leave its rounding error to fit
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


def _gram_is_faster(X: Floats, n_components: int, folds: Folds) -> bool:
    few_bands = X.shape[1] < 2 * BANDS_PER_PASS * _passes(len(folds.train), n_components)
    return few_bands and is_tall(X, folds)


def needs_centring(X: Floats, n_components: int, folds: Folds) -> bool:
    """Whether `cross_validate` is worth a centred copy. On X, a small offset costs one digit."""
    if X.size < LARGE or not X.flags.writeable or _gram_is_faster(X, n_components, folds):
        return True
    some = X[:: 1 + len(X) // 16]
    is_far = np.square(some.mean(axis=0)).sum() > 100 * some.var(axis=0).sum()
    return bool(is_far) or kernel_is_faster(len(X), X.shape[1], len(folds.train), n_components)


def cross_validate(X: Floats, y: Floats, n_components: int, folds: Folds) -> Floats:
    """RMSECV for 1, 2, ... components, of centred `X` and `y`."""
    if _gram_is_faster(X, n_components, folds):
        return FoldProducts(X, y, folds).fit(slice(None), n_components)[0]
    return Problem.of(X, y, n_components, len(folds.train)).rmsecv(folds)


def vip_scores(directions: Floats, explained: Floats) -> Floats:
    """(..., n_bands) variable importance in projection; zero where nothing is explained.

    `directions`, (..., n_components, n_bands), are NIPALS's weights at any length.
    """
    squares = directions * directions
    shares = ratio(explained, explained.sum(axis=-1, keepdims=True))
    factors = ratio(squares.shape[-1] * shares, squares.sum(axis=-1))
    return np.sqrt(np.einsum("...a,...ap->...p", factors, squares))


def ratio(numerator: Floats, denominator: Floats | float) -> Floats:
    """Divide, with zero wherever the denominator is zero."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
