"""The autoencoder as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length, check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from phytospec.arrays import Floats, Indices
from phytospec.errors import InputError
from phytospec.settings import Count, Odd, Positive, check_settings

_MAX_RESTARTS = 5
_VALUES_AT_ONCE = 2**17


class ConvAutoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Features from the bottleneck of a one-dimensional convolutional autoencoder.

    Each encoder level is a convolution, ReLU and max pooling by 2; the decoder mirrors them with
    upsampling and transposed convolutions. Adam minimises the mean squared error of the spectra,
    standardised band by band. The last band is repeated to fill a multiple of 2 ** depth.

    A one-filter ReLU bottleneck can die and give every spectrum the same features. Training then
    stops and starts again from other weights; after five restarts `fit` raises InputError.

    It runs on one CPU thread, and gives the same result each time on one machine.

    Wang et al., Spectrosc. Spectral Anal. 44 (2024) 2208.

    Parameters
    ----------
    depth : int
        Levels in the encoder. Each halves the bands: 448 give 112, 56, 28, 14 features at 2 to 5.
    epochs : int
        The paper ran 600, and saw the loss settle after about 100.
    batch_size : int
        The paper gives none; 32 is Keras's default.
    learning_rate : float
    kernel_size : int
        Odd.
    filters : sequence of int
        Filters of the deepest encoder. A shallower one drops the first entries.
    validation_share : float
        Share of the rows, or of the groups, held out for `validation_loss_curve_`.
    random_state : int, RandomState or None

    Attributes
    ----------
    loss_curve_, validation_loss_curve_ : ndarray of shape (epochs,)
        Mean squared error in standardised units, during and after each epoch. The second is NaN
        if no row was held out.
    validation_rows_ : ndarray of int
    n_restarts_ : int
        Attempts given up as dead.
    weights_ : list of ndarray
        Kernels and biases, in Keras's order.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        depth: Count = 4,
        epochs: Count = 100,
        batch_size: Count = 32,
        learning_rate: Positive = 0.001,
        kernel_size: Odd = 3,
        filters: Sequence[Count] = (32, 16, 8, 4, 1),
        validation_share: Annotated[float, Field(ge=0, lt=1)] = 0.3,
        random_state: Any = 0,
    ) -> None:
        self.depth = depth
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.kernel_size = kernel_size
        self.filters = filters
        self.validation_share = validation_share
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Train on the rows of X, of shape (n_samples, n_bands). The target is not used."""
        check_settings(self)
        if self.depth > len(self.filters):
            raise InputError(f"depth is {self.depth}, but filters lists {len(self.filters)}")
        self.weights_: list[NDArray[np.float32]] = []
        spectra = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        check_consistent_length(spectra, groups)
        if not np.ptp(spectra, axis=0).any():
            raise InputError("the autoencoder has nothing to learn: all spectra are the same")
        scaler = StandardScaler().fit(spectra)
        self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        inputs = self._standardised(spectra).astype(np.float32)
        self._n_features_out = -(-self.n_features_in_ // 2**self.depth) * self.filters[-1]

        from phytospec.autoencoder.training import train

        random = check_random_state(self.random_state)
        training_rows, self.validation_rows_ = self._split(len(spectra), groups, random)
        for n_restarts, seed in enumerate(random.randint(2**31 - 1, size=_MAX_RESTARTS + 1)):
            trained = train(
                self._design(),
                inputs[training_rows],
                inputs[self.validation_rows_],
                int(self.epochs),
                int(self.batch_size),
                float(self.learning_rate),
                int(seed),
            )
            if trained:
                self.weights_, self.loss_curve_, self.validation_loss_curve_ = trained
                self.n_restarts_ = n_restarts
                return self
        raise InputError(
            f"the autoencoder's bottleneck died in all {_MAX_RESTARTS + 1} attempts at depth "
            f"{self.depth}; try a learning rate under {self.learning_rate:g} or a smaller depth"
        )

    def transform(self, X: ArrayLike) -> Floats:
        """Return the bottleneck's outputs, of shape (n_samples, ceil(n_bands / 2 ** depth))."""
        return self._apply(X, decode=False)

    def reconstruct(self, X: ArrayLike) -> Floats:
        """Return X as the decoder rebuilds it from those features, in the unit of X."""
        return self._apply(X, decode=True) * self.scale_ + self.mean_

    def __sklearn_is_fitted__(self) -> bool:
        return bool(getattr(self, "weights_", None))

    def _design(self) -> tuple[int, tuple[int, ...], int]:
        filters = tuple(int(n_filters) for n_filters in self.filters[-self.depth :])
        return self.n_features_in_, filters, int(self.kernel_size)

    def _standardised(self, spectra: Floats) -> Floats:
        return (spectra - self.mean_) / self.scale_

    def _split(
        self, n_samples: int, groups: ArrayLike | None, random: np.random.RandomState
    ) -> tuple[Indices, Indices]:
        """Return training and validation rows. At least one group stays for training."""
        members = (
            np.arange(n_samples) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        n_groups = members.max() + 1
        n_held_out = min(round(self.validation_share * n_groups), n_groups - 1)
        held_out = random.permutation(n_groups)[members] < n_held_out
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def _apply(self, X: ArrayLike, decode: bool) -> Floats:
        check_is_fitted(self)
        spectra = validate_data(self, X, dtype=np.float64, reset=False)

        from phytospec.autoencoder.backend import keras, tf
        from phytospec.autoencoder.network import build_network, features_of

        with tf.device("CPU"):
            # In single precision a spectrum's features would depend on its place in the batch.
            network = build_network(*self._design(), dtype="float64")
            network.set_weights(self.weights_)
            model = network if decode else keras.Model(network.input, features_of(network))
            batches = gen_batches(len(spectra), max(_VALUES_AT_ONCE // spectra.shape[1], 1))
            outputs = [model(self._standardised(spectra[rows])).numpy() for rows in batches]
        return np.concatenate(outputs).reshape(len(spectra), -1)
