"""Simple-to-use interactive self-modelling mixture analysis."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from phytospec.errors import InputError
from phytospec.pls.problem import centred, ratio
from phytospec.pls.ties import largest_first
from phytospec.selection.base import Selector

WEIGHT_FLOOR = 1e-22  # columns have about unit length, so less than this is rounding error


class SIMPLISMA(Selector):
    """Choose the purest bands, each as independent as can be of those before; `y` is not used.

    Windig and Guilment, Anal. Chem. 63 (1991) 1425. Purity is SD / mean, so select on spectra
    that have not been centred, differentiated or passed through SNV or OPLEC. Negative noise
    about a dark band is fine.

    Parameters
    ----------
    n_features : int
        Fewer are chosen if the rank of the data is lower.
    offset : float
        Added to the means, as a share of the largest, so that dark, noisy bands do not look pure.

    Attributes
    ----------
    order_ : (n_selected,)
        The bands in the order of choosing.
    purity_ : (n_bands,)
    """

    def __init__(self, n_features: int = 10, offset: float = 0.03) -> None:
        self.n_features = n_features
        self.offset = offset

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Select from (n_samples, n_bands) spectra."""
        self._check_counts(n_features=1)
        self._check_between("offset", 0, 1)
        spectra = validate_data(self, X, dtype=np.float64)
        mean, sd = spectra.mean(axis=0), centred(spectra).std(axis=0)
        offset = self.offset * mean.max()
        if mean.min() < -offset / 2:
            raise InputError(
                f"Negative values in data passed to SIMPLISMA: band {mean.argmin()} has mean "
                f"{mean.min():.3g}; select on uncorrected spectra"
            )
        self.purity_ = ratio(sd, mean + offset)
        residuals = ratio(spectra, np.sqrt(len(spectra)) * np.hypot(sd, mean + offset))

        order: list[int] = []
        for _ in range(min(self.n_features, *spectra.shape)):
            # In proportion to the paper's determinants, which underflow.
            weights = np.einsum("np,np->p", residuals, residuals)
            merit = self.purity_ * weights * (weights > WEIGHT_FLOOR)
            if not merit.any():
                break
            band = largest_first(merit)[0]
            order.append(band)
            axis = residuals[:, band] / np.sqrt(weights[band])
            residuals -= np.outer(axis, axis @ residuals)
        self.order_ = np.array(order or [0], dtype=np.intp)
        return self._keep(self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
