"""Fit class probabilities to held-out scores."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.prediction.classes import class_shares
from phytospec.prediction.predictor import Softmax


def fit_softmax(data: Case, held_out: Floats, are_logits: bool = False) -> Softmax | None:
    """Fit probabilities to (n_samples, n_classes) held-out indicators; None for regression.

    One slope is shared by all classes, and as the scores lose their skill the class shares take
    over. Scores that `are_logits` hold the shares already, so a steep slope must take some of
    that back, or a rare class would be called too seldom.
    """
    if not data.classes:
        return None
    shares = class_shares(data.y, data.n_classes)
    log_shares = np.log(shares)
    centre = log_shares if are_logits else shares
    scores = held_out - centre
    # As in Platt scaling, soft targets keep the slope finite when no row is wrong.
    doubt = 1 / (len(data.y) + 2)
    targets = data.Y * (1 - doubt) + doubt / data.n_classes

    def loss(theta: Floats) -> tuple[float, Floats]:
        logs = log_softmax(theta[0] * scores + theta[1] * log_shares, axis=1)
        excess = np.exp(logs) - targets
        gradient = np.array([(excess * scores).sum(), (excess * log_shares).sum()])
        return -(targets * logs).sum(), gradient

    bounds = [(0.01, 200), (0 if are_logits else 1, 10)]
    slope, power = minimize(loss, [5, 1], jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x
    return Softmax(slope=slope, offsets=power * log_shares - slope * centre)
