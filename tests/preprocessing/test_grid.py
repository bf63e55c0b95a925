import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from phytospec.errors import InputError
from phytospec.grid import resample, segments


@pytest.mark.parametrize(
    ("wavelengths", "lengths"),
    [
        ([500], [1]),
        ([500, 900], [2]),
        ([475, 560, 668, 717, 842], [5]),
        (np.r_[400:1000:1, 1000:2500:10], [750]),
        (np.round(np.arange(100) * 1.2), [100]),
        (np.r_[400:450, 460:500], [50, 40]),
        (np.r_[400:450, 600, 700:702, 900:950], [50, 1, 2, 50]),
        (np.r_[300, 400:450, 900], [1, 50, 1]),
    ],
)
def test_gaps_are_excluded_ranges_and_not_changes_of_spacing(wavelengths, lengths):
    assert [run.stop - run.start for run in segments(wavelengths)] == lengths


@given(st.integers(0, 10_000), st.integers(2, 40))
def test_resampling_is_linear_interpolation_inside_the_range(seed, n_bands):
    random = np.random.default_rng(seed)
    old = np.cumsum(random.uniform(1, 2, n_bands))
    new = random.uniform(-2, old[-1] + 2, 30)
    values = random.normal(size=(3, n_bands))
    expected = [np.interp(new, old, row, left=np.nan, right=np.nan) for row in values]
    assert_allclose(resample(values, old, new), expected, atol=1e-12)


def test_a_missing_value_spoils_only_the_steps_beside_it():
    result = resample([1, 2, np.nan, 4, 5], [1, 2, 3, 4, 5], [1.5, 2, 2.5, 3, 3.5, 4, 4.5])
    assert_array_equal(result, [1.5, 2, np.nan, np.nan, np.nan, 4, 4.5])


def test_a_gap_is_not_filled_in():
    old = np.r_[400:410, 500:510]
    assert_array_equal(resample(old, old, [409, 450, 500]), [409, np.nan, 500])


def test_wavelengths_rounded_to_single_precision_still_cover_the_grid():
    grid = np.linspace(400.1, 2399.9, 50)
    values = np.arange(300.0).reshape(2, 3, 50)
    assert_array_equal(resample(values, grid.astype(np.float32), grid), values)


@pytest.mark.parametrize(
    ("wavelengths", "cause"),
    [([1, 2], "2 wavelengths for 3"), ([1, 3, 2], "2 follows 3"), ([1, np.nan, 3], "band 2")],
)
def test_unusable_wavelengths_are_named(wavelengths, cause):
    with pytest.raises(InputError, match=cause):
        resample([1, 2, 3], wavelengths, [2])


def test_the_grid_needs_no_scikit_learn():
    code = "import sys, phytospec.grid; assert not {'sklearn', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
