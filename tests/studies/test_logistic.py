import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit

from phytospec.studies.pueraria.logistic import OneVsRestLogistic


def liblinear_margins(X, is_class, C):
    """The minimum of the objective in Fan et al., J. Mach. Learn. Res. 9 (2008) 1871."""
    rows, signs = np.c_[X, np.ones(len(X))], np.where(is_class, 1, -1)

    def objective(w):
        return w @ w / 2 + C * np.logaddexp(0, -signs * (rows @ w)).sum()

    return rows @ minimize(objective, np.zeros(rows.shape[1]), jac="3-point", tol=1e-10).x


@pytest.mark.parametrize("C", [0.1, 10])
def test_it_is_liblinears_model(C):
    random = np.random.default_rng(0)
    y = random.choice(3, 90, p=[0.6, 0.3, 0.1])
    X = random.normal(3, 1, (90, 5)) + np.eye(5)[y]
    odds = expit(np.column_stack([liblinear_margins(X, y == label, C) for label in range(3)]))
    model = OneVsRestLogistic(C).fit(X, y)
    assert_allclose(model.predict_proba(X), odds / odds.sum(axis=1, keepdims=True), atol=1e-5)
    assert list(model.predict(X)) == list(odds.argmax(axis=1))
