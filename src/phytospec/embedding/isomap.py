"""ISOMAP and ImISOMAP, which differ only in the length that they give an edge."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import euclidean_distances
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats, Indices
from phytospec.embedding.geodesic import Edges, Manifold
from phytospec.embedding.kmeans import SpectralAngleKMeans
from phytospec.embedding.limit import check_size
from phytospec.settings import Count, Several, ZeroToOne, check_settings

_ROWS_AT_ONCE = 256
# Edges within a class are under 1. A far longer one would drown them in the eigenvectors' rounding.
_LONGEST_EDGE = 1e3


class Isomap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Coordinates that keep the distances measured along a graph of nearest neighbours.

    Takes at most 5,000 training spectra, and any number of new ones.

    Tenenbaum, de Silva and Langford, Science 290 (2000) 2319.

    Parameters
    ----------
    n_neighbors : int
        The k of the graph; all other spectra if there are fewer.
    n_components : int
        The dimension q. Coordinates past the last positive eigenvalue are zero.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
    n_connected_components_ : int
        Pieces that the graph fell into. Each pair of them is joined by its shortest edge, so no
        spectrum is dropped.
    """

    def __init__(self, n_neighbors: Count = 5, n_components: Count = 2) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Embed the rows of X, of shape (n_samples, n_bands). The target is not used."""
        check_settings(self)
        spectra = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        manifold = Manifold.fit(self._fit_edges(spectra), self.n_neighbors, self.n_components)
        self.manifold_ = vars(manifold)  # plain arrays, so that a model file needs no more trust
        self.embedding_ = manifold.coordinates
        self.n_connected_components_ = manifold.n_pieces
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """Fit, and return the training spectra's coordinates."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> Floats:
        """Place new spectra in the embedding, each without regard to the others."""
        check_is_fitted(self)
        spectra = validate_data(self, X, dtype=np.float64, reset=False)
        manifold, batches = Manifold(**self.manifold_), gen_batches(len(spectra), _ROWS_AT_ONCE)
        return np.vstack([manifold.place(self._edges(spectra[rows])) for rows in batches])

    def _fit_edges(self, spectra: Floats) -> Edges:
        """Learn all that depends on neither k nor q, and return the training spectra's edges."""
        distances = self._fit_distances(spectra)
        return Edges.of(distances, distances)

    def _edges(self, spectra: Floats) -> Edges:
        distances = self._distances(spectra)
        return Edges.of(distances, distances)

    def _fit_distances(self, spectra: Floats) -> Floats:
        check_size(len(spectra), type(self).__name__)
        # Distances come from inner products, which lose digits unless the spectra are centred.
        self.mean_ = spectra.mean(axis=0)
        self.centred_spectra_ = spectra - self.mean_
        return euclidean_distances(self.centred_spectra_)

    def _distances(self, spectra: Floats) -> Floats:
        return euclidean_distances(spectra - self.mean_, self.centred_spectra_)


class ImIsomap(Isomap):
    """ISOMAP on distances that draw spectra of one spectral-angle class together.

    With d the Euclidean distance and beta its mean, an edge has length sqrt(1 - exp(-d^2 / beta))
    within a class and sqrt(exp(d^2 / beta)) - alpha between classes, here at most 1,000. The
    classes come from the spectra, never from the target. As d^2 / beta has the unit of the
    spectra, their scale matters: give reflectance as a fraction.

    Li and Jia, Spectrosc. Spectral Anal. 33 (2013) 780, after the S-Isomap of Geng, Zhan and
    Zhou, IEEE Trans. SMC-B 35 (2005) 1098.

    Parameters
    ----------
    n_neighbors, n_components : int
        As for `Isomap`.
    alpha : float
        From 0 to 1. Past 0.65, an edge between classes can be shorter than its like within one.
    n_classes, max_classes, random_state
        As for `SpectralAngleKMeans`.

    Attributes
    ----------
    embedding_, n_connected_components_
        As for `Isomap`.
    clusterer_ : SpectralAngleKMeans
    beta_ : float
    """

    def __init__(
        self,
        n_neighbors: Count = 5,
        n_components: Count = 2,
        alpha: ZeroToOne = 0.5,
        n_classes: Count | None = None,
        max_classes: Several = 10,
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_neighbors, n_components)
        self.alpha = alpha
        self.n_classes = n_classes
        self.max_classes = max_classes
        self.random_state = random_state

    def _fit_edges(self, spectra: Floats) -> Edges:
        distances = self._fit_distances(spectra)
        self.beta_ = float(distances.sum() / (distances.size - len(distances))) or 1.0
        self.clusterer_ = SpectralAngleKMeans(
            self.n_classes, self.max_classes, random_state=self.random_state
        ).fit(spectra)
        return self._reshape(distances, self.clusterer_.labels_)

    def _edges(self, spectra: Floats) -> Edges:
        return self._reshape(self._distances(spectra), self.clusterer_.predict(spectra))

    def _reshape(self, distances: Floats, classes: Indices) -> Edges:
        exponents = distances**2 / self.beta_
        lengths = np.exp(np.minimum(exponents / 2, np.log(_LONGEST_EDGE))) - self.alpha
        same_class = classes[:, None] == self.clusterer_.labels_
        lengths[same_class] = np.sqrt(-np.expm1(-exponents[same_class]))
        # Both formulas level off, and there the plain distance still says which is nearer.
        return Edges.of(lengths, distances)
