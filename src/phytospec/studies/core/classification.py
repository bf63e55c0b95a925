"""Pieces that the two classification studies share."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from phytospec.studies.core.settings import Positive, Settings
from phytospec.validation.splits import Rows

# Components with less of the first one's variance than this are rounding noise.
_RANK_TOLERANCE = 1e-12


class RbfSvm(Settings):
    C: Positive
    gamma: Positive | Literal["scale"]

    def build(self) -> SVC:
        return SVC(C=self.C, gamma=self.gamma)


def principal_scores(
    X: NDArray[np.float64], rows: Rows, n_components: int, whiten: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Fit PCA on some rows. Returns every row's scores, and the components' variances.

    There are fewer than `n_components` where the rank of those rows is lower.
    """
    n_rows, n_bands = len(rows), X.shape[1]
    count = max(1, min(n_components, n_rows - 1, n_bands))
    if n_rows >= n_bands:
        solver = "covariance_eigh"
    else:
        solver = "arpack" if count * 10 <= n_rows else "full"
    # The covariance solver loses digits on spectra that are far from zero mean.
    centred = X - X[rows].mean(axis=0)
    pca = PCA(count, svd_solver=solver, whiten=whiten, random_state=0).fit(centred[rows])
    variances = pca.explained_variance_
    rank = max(1, int(np.sum(variances > _RANK_TOLERANCE * variances[0])))
    return pca.transform(centred)[:, :rank], variances[:rank]
