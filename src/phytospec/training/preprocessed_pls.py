"""PLS as a careful user would tune it: its preprocessing is chosen in the inner folds too."""

from dataclasses import replace
from itertools import product

import numpy as np

from phytospec.case import Case
from phytospec.prediction.predictor import Member, Predictor
from phytospec.prediction.windows import Windowed
from phytospec.training.baseline import INNER_FOLDS, choose_components, fit_baseline
from phytospec.training.stack import MAX_FEATURES, log_floor, window_of

_FEWEST_BANDS_FOR_SHAPE = 4


def fit_preprocessed_pls(data: Case) -> Predictor:
    """The best of PLS on values or log(1/value), with or without SNV, and 0 to 2 derivatives."""
    n_bands = data.X.shape[1]
    has_shape = n_bands >= _FEWEST_BANDS_FOR_SHAPE
    whole = window_of(data, 0, n_bands, MAX_FEATURES, None)
    choices = product(
        dict.fromkeys([None, log_floor(data.X)]),
        range(1 + 2 * has_shape),
        (False, True)[: 1 + has_shape],
    )
    windows = [
        whole.model_copy(update={"log_floor": floor, "snv": snv, "derivative": derivative})
        for floor, derivative, snv in choices
    ]
    windowed, splits = Windowed(data.X), data.splits(INNER_FOLDS)
    tried = (choose_components(replace(data, X=windowed.features(one)), splits) for one in windows)
    errors = np.array([np.mean((held_out - data.Y) ** 2) for held_out, _, _ in tried])
    best = windows[np.argmax(errors <= errors.min() * (1 + 1e-9))]
    pls, ones = (
        fit_baseline(replace(data, X=windowed.features(best))).predictor,
        np.ones(best.n_features),
    )
    member = Member(
        window=best,
        mean=0 * ones,
        scale=ones,
        coef=pls.coef,
        intercept=pls.intercept,
        weight=1,
    )
    return Predictor(
        coef=np.zeros((n_bands, len(pls.intercept))),
        intercept=pls.intercept,
        members=(member,),
        calibration=pls.calibration,
    )
