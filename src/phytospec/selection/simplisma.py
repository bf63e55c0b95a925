"""Simple-to-use interactive self-modelling mixture analysis."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from phytospec.pls.problem import centred, ratio
from phytospec.pls.ties import largest_first
from phytospec.selection.base import Selector
from phytospec.settings import Count, ZeroToOne, check_settings

WEIGHT_FLOOR = 1e-22  # columns have about unit length, so less than this is rounding error
CENTRED = 1e-9  # means this small beside the SD are what centring leaves


class SIMPLISMA(Selector):
    """Choose the purest bands, each as independent as can be of those before; `y` is not used.

    Windig and Guilment, Anal. Chem. 63 (1991) 1425. Purity is SD / mean, so it means most
    on uncorrected spectra. If a band's mean is negative, as after a derivative or SNV, all values
    are lifted until the lowest mean is zero. Centred bands have no means to go by, so they are
    lifted until the lowest value is zero, and their purity follows their SD.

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

    def __init__(self, n_features: Count = 10, offset: ZeroToOne = 0.03) -> None:
        self.n_features = n_features
        self.offset = offset

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Select from (n_samples, n_bands) spectra."""
        check_settings(self)
        spectra = validate_data(self, X, dtype=np.float64)
        mean, sd = spectra.mean(axis=0), centred(spectra).std(axis=0)
        all_centred = np.abs(mean).max() < CENTRED * sd.max()
        lift = max(0, -(spectra if all_centred else mean).min())
        spectra, mean = spectra + lift, mean + lift
        offset = self.offset * mean.max()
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
