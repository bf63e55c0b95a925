import numpy as np
import pytest
from numpy.testing import assert_allclose

from phytospec.pls.compiled.tridiagonal import PenalisedInverses


@pytest.mark.parametrize(("n", "rank"), [(2, 2), (3, 0), (9, 4), (150, 150)])
def test_the_inverses_are_numpys(n, rank):
    random = np.random.default_rng(n)
    factor, right = random.normal(size=(n, rank)), random.normal(size=(n, 3))
    penalties, parts = np.array([1e-4, 1, 50]), np.array_split(random.permutation(n), 2)
    expected = np.linalg.inv(factor @ factor.T + penalties[:, None, None] * np.eye(n))
    inverses = PenalisedInverses(factor @ factor.T, penalties)
    assert_allclose(inverses.solve(right), expected @ right, rtol=1e-6)
    assert_allclose(inverses.diagonals(), expected.diagonal(axis1=1, axis2=2), rtol=1e-6)
    for rows, block in zip(parts, inverses.blocks(parts), strict=True):
        assert_allclose(block, expected[:, rows][:, :, rows], rtol=1e-6, atol=1e-9)
