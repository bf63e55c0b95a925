"""The baseline: PLS or PLS-DA on the spectra as measured."""

from dataclasses import dataclass

import numpy as np

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.pls import PLS, cv_predictions
from phytospec.prediction.classes import class_shares
from phytospec.prediction.predictor import Predictor
from phytospec.training.calibration import fit_softmax
from phytospec.validation.splits import Split

MAX_COMPONENTS = 25
INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Baseline:
    """The model, its (n_samples, n_outputs) held-out scores and its (n_bands,) VIP.

    `errors` has the RMSECV, or the balanced error rate, of each component count.
    """

    predictor: Predictor
    held_out: Floats
    n_components: int
    vip: Floats
    errors: Floats


def fit_baseline(data: Case) -> Baseline:
    """Fit PLS with the component count of lowest inner cross-validation error."""
    held_out, n_components, curve = choose_components(data, data.splits(INNER_FOLDS))
    models = [PLS(n_components).fit(data.X, y) for y in data.Y.T]
    predictor = Predictor(
        coef=np.column_stack([model.coef_ for model in models]),
        intercept=np.array([model.intercept_ for model in models]),
        calibration=fit_softmax(data, held_out),
    )
    vip = np.sqrt(np.mean([model.vip_**2 for model in models], axis=0))
    return Baseline(predictor, held_out, n_components, vip, curve)


def choose_components(data: Case, splits: list[Split]) -> tuple[Floats, int, Floats]:
    """The held-out scores of the best count, that count, and the error of each.

    PLS-DA regresses each class's indicator, with one count for all classes: that of lowest balanced
    error, then of lowest squared error.
    """
    paths = np.stack([cv_predictions(data.X, y, MAX_COMPONENTS, splits) for y in data.Y.T], axis=2)
    errors = ((paths - data.Y[:, None]) ** 2).mean(axis=(0, 2))
    curve = np.sqrt(errors)
    if data.n_classes:
        shares = class_shares(data.y, data.n_classes)
        wrong = 1 / shares[data.y] @ ((paths - shares).argmax(axis=2) != data.y[:, None])
        curve = wrong / np.sum(1 / shares[data.y])
        errors[wrong > wrong.min() * (1 + 1e-9)] = np.inf
    best = int(np.argmax(errors <= errors.min() * (1 + 1e-9)))
    return paths[:, best], best + 1, curve
