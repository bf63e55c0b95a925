"""The successive projections algorithm."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.special import fdtri

from phytospec.arrays import Floats, Indices
from phytospec.errors import InputError
from phytospec.pls.compiled.chain_errors import least_squares_press, pls_press
from phytospec.pls.compiled.chains import BLOCK, grow_chains
from phytospec.pls.folds import Folds
from phytospec.pls.problem import centred, ratio
from phytospec.pls.ties import first_lowest, largest_first
from phytospec.selection.base import Calibration, SupervisedSelector
from phytospec.settings import Count

MAX_BANDS = 10_000  # X'X then takes 800 MB


class SPA(SupervisedSelector):
    """From every band grow a chain of least collinear bands, and keep the best prefix of any.

    Araújo et al., CILS 57 (2001) 65; the pruning is from Galvão et al., CILS 92 (2008) 83. Time and
    memory grow with the square of the band count, and more than 10,000 bands are refused.

    Parameters
    ----------
    max_features : int
        The longest chain. Chains also stay shorter than the training rows and within their rank.
    scorer : "least_squares" or "pls"
        Score prefixes by least squares and then prune the best by an F-test, as in the papers
        above; or by PLS with the best component count, without pruning.
    max_components : int
        For the "pls" scorer.
    cv : None, int, splitter, or list of (train, test) rows
        None is leave-one-out for least squares without groups, and otherwise five folds. Given a
        single split, chains grow on its training rows and are scored on its validation rows.
    min_features : int
        The fewest bands to keep, if the chains are that long.
    alpha : float
        Pruning keeps the fewest bands whose error is not worse than the lowest at this level.
    scale : bool
        Give all bands the same variance before projecting. Scoring never scales.

    Attributes
    ----------
    chain_ : (n_chosen,)
        The best prefix, before pruning, in the order of growing.
    rmsecv_ : (length,)
        The lowest error of any prefix of 1, 2, ... bands; infinite where no chain is that long.
    """

    def __init__(
        self,
        max_features: Count = 20,
        scorer: Literal["least_squares", "pls"] = "least_squares",
        max_components: Count = 10,
        cv: Any = None,
        min_features: Count = 1,
        alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.25,
        scale: bool = False,
    ) -> None:
        self.max_features = max_features
        self.scorer = scorer
        self.max_components = max_components
        self.cv = cv
        self.min_features = min_features
        self.alpha = alpha
        self.scale = scale

    def _select(self, data: Calibration) -> Indices:
        if self.max_features < self.min_features:
            raise InputError(f"SPA: max_features is under min_features ({self.min_features})")
        n_samples, n_bands = data.X.shape
        if n_bands > MAX_BANDS:
            raise InputError(
                f"SPA takes at most {MAX_BANDS:,} bands, not {n_bands:,}; "
                "resample the spectra or narrow them with BiPLS first"
            )
        classic = self.scorer == "least_squares"
        folds = None if classic and self.cv is None and data.groups is None else data.folds
        n_train = n_samples - 1 if folds is None else np.count_nonzero(folds.train, axis=1).min()
        length = int(max(1, min(self.max_features, n_bands, n_train - 1)))
        rows = data.folds.train[0] > 0 if len(data.folds.train) == 1 else slice(None)

        X = centred(data.X[rows])
        projected = ratio(X, X.std(axis=0)) if self.scale else X
        padded = np.pad(projected, ((0, 0), (0, -n_bands % BLOCK)))
        # Of a view, NumPy forms half the product and mirrors it, which pays only on many rows.
        bands = padded.T if len(padded) > 64 else padded.T.copy()
        chains = grow_chains(bands @ padded, length)[:n_bands]
        if classic:
            errors = _least_squares_errors(data, chains.clip(min=0), folds)
        else:
            errors = _pls_errors(data, chains.clip(min=0), min(self.max_components, length))
        errors[chains < 0] = np.inf
        self.rmsecv_ = errors.min(axis=0)

        n_scored = int(np.isfinite(self.rmsecv_).sum())
        if not n_scored:  # no band varies, or too few rows to tell
            self.chain_ = np.zeros(1, dtype=np.intp)
            return self.chain_
        fewest = min(self.min_features, n_scored)
        size = fewest + first_lowest(self.rmsecv_[fewest - 1 :], data.tolerance)
        self.chain_ = chains[first_lowest(errors[:, size - 1], data.tolerance), :size].copy()
        if not classic:
            return self.chain_
        ranked = self.chain_[_by_relevance(X[:, self.chain_], data.y[rows])]
        return ranked[: max(fewest, self._fewest_as_good(data, ranked, folds))]

    def _fewest_as_good(self, data: Calibration, ranked: Indices, folds: Folds | None) -> int:
        """How many leading bands give a PRESS that an F-test cannot tell from the lowest."""
        errors = _least_squares_errors(data, ranked[None], folds)[0]
        n_residuals = len(data.y) if folds is None else folds.n_predictions
        margin = np.sqrt(fdtri(n_residuals, n_residuals, 1 - self.alpha)) - 1
        return 1 + first_lowest(errors, margin * errors.min() + data.tolerance)


def _least_squares_errors(data: Calibration, chains: Indices, folds: Folds | None) -> Floats:
    """The RMSECV of every prefix of every chain; without `folds`, by leave-one-out."""
    every_row = np.ones((1, len(data.y)))
    used = folds or Folds(every_row, every_row, len(data.y))
    press = least_squares_press(data.X, data.y, chains, used.train, used.test, folds is None)
    return np.sqrt(press / used.n_predictions)


def _pls_errors(data: Calibration, chains: Indices, max_components: int) -> Floats:
    """The same by PLS, with the best component count for each prefix."""
    folds, sizes = data.folds, np.arange(1, chains.shape[1] + 1)
    press = pls_press(data.X, data.y, chains, folds.train, folds.test, sizes, max_components)
    return np.sqrt(press.min(axis=2) / folds.n_predictions)


def _by_relevance(X: Floats, y: Floats) -> Indices:
    """Order centred bands by |least-squares coefficient| x SD."""
    return largest_first(np.abs(np.linalg.lstsq(ratio(X, X.std(axis=0)), centred(y))[0]))
