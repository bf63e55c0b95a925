"""Matrix products on lanes. Unlike BLAS's, their sums are in one order for any thread count.

Of a kernel XX' only the lower triangle is formed and read.
"""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.lanes import (
    WIDTH,
    compiled,
    doubled,
    empty_lanes,
    evens,
    load,
    odds,
    prefetch,
    repeat,
    spread,
    store,
    to_lanes,
)

CACHED_VALUES = 2_800_000  # of a larger matrix, the next six rows are fetched while six are used
SINGLY, IN_PAIRS, IN_FOURS = (0,), (0, 0), (0, 0, 0, 0)  # how columns are taken; see `repeat`
CHUNK = 200  # terms summed at a time, so that they stay in cache


@compiled
def multiply_twice(
    X: Floats, vector: Floats, n_models: int, masks: Floats, middle: Floats, out: Floats
) -> None:
    """middle = X.T @ vector and out = X @ middle, in the first `n_models` lanes.

    `masks`, unless empty, multiply `middle`, and so leave bands out of each lane's model. Without
    them up to four models take two lanes each, for the even and the odd bands, at half the work,
    and up to two models take four.
    """
    n, m = X.shape
    if 2 * n_models > WIDTH or len(masks):
        _multiply_transposed(X, vector, middle, SINGLY)
        for j in range(len(masks)):
            store(middle, j, load(masks, j) * load(middle, j))
        _multiply(X, middle, out, SINGLY)
        return
    group = 2 if 4 * n_models > WIDTH else 4
    for i in range(n):
        lanes = doubled(load(vector, i))
        store(out, i, lanes if group == 2 else doubled(lanes))
    if group == 2:
        _multiply_transposed(X, out, middle, IN_PAIRS)
        _multiply(X, middle, out, IN_PAIRS)
    else:
        _multiply_transposed(X, out, middle, IN_FOURS)
        _multiply(X, middle, out, IN_FOURS)
    for i in range(n):
        lanes = evens(load(out, i)) + odds(load(out, i))
        store(out, i, lanes if group == 2 else evens(lanes) + odds(lanes))
    for j in range(m // group - 1, -1, -1):
        even, odd = evens(load(middle, j)), odds(load(middle, j))
        if group == 4:
            store(middle, 4 * j + 2, odds(even))
            store(middle, 4 * j + 3, odds(odd))
            even, odd = evens(even), evens(odd)
        store(middle, group * j, even)
        store(middle, group * j + 1, odd)
    for j in range(m - m % group, m):  # the bands that fill no group
        total = spread(0.0)
        for i in range(n):
            total += X[i, j] * load(vector, i)
        store(middle, j, total)
        for i in range(n):
            store(out, i, load(out, i) + X[i, j] * total)


@compiled
def _multiply(matrix: Floats, vector: Floats, out: Floats, group: Any) -> None:
    """out = matrix @ vector. Six sums at a time fit AVX2's registers."""
    last, m = len(matrix) - 1, matrix.shape[1]
    for i in range(last - last % 6, -1, -6):  # from the end, which is the likelier to be in cache
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        i4, i5 = min(i + 4, last), min(i + 5, last)
        r0, r1, r2, r3, r4, r5 = (
            matrix[i],
            matrix[i1],
            matrix[i2],
            matrix[i3],
            matrix[i4],
            matrix[i5],
        )
        s0 = s1 = s2 = s3 = s4 = s5 = spread(0.0)
        for j in range(m // len(group)):
            if matrix.size > CACHED_VALUES:
                prefetch(matrix, (i - 6) * m + 6 * len(group) * j)
            v = load(vector, j)
            s0, s1 = s0 + repeat(r0, j, group) * v, s1 + repeat(r1, j, group) * v
            s2, s3 = s2 + repeat(r2, j, group) * v, s3 + repeat(r3, j, group) * v
            s4, s5 = s4 + repeat(r4, j, group) * v, s5 + repeat(r5, j, group) * v
        for row, total in (i, s0), (i1, s1), (i2, s2), (i3, s3), (i4, s4), (i5, s5):
            store(out, row, total)


@compiled
def _multiply_transposed(matrix: Floats, vector: Floats, out: Floats, group: Any) -> None:
    """out = matrix.T @ vector, reading the matrix along its rows, six at a time."""
    n, m = matrix.shape
    n_groups = m // len(group)
    for j in range(n_groups):
        store(out, j, spread(0.0))
    for i in range(0, n - 5, 6):
        v0, v1, v2 = load(vector, i), load(vector, i + 1), load(vector, i + 2)
        v3, v4, v5 = load(vector, i + 3), load(vector, i + 4), load(vector, i + 5)
        r0, r1, r2 = matrix[i], matrix[i + 1], matrix[i + 2]
        r3, r4, r5 = matrix[i + 3], matrix[i + 4], matrix[i + 5]
        for j in range(n_groups):
            if matrix.size > CACHED_VALUES:
                prefetch(matrix, (i + 6) * m + 6 * len(group) * j)
            total = load(out, j) + repeat(r0, j, group) * v0 + repeat(r1, j, group) * v1
            total = total + repeat(r2, j, group) * v2 + repeat(r3, j, group) * v3
            store(out, j, total + repeat(r4, j, group) * v4 + repeat(r5, j, group) * v5)
    for i in range(n - n % 6, n):
        for j in range(n_groups):
            store(out, j, load(out, j) + repeat(matrix[i], j, group) * load(vector, i))


@compiled
def multiply_symmetric(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = matrix @ vector, reading only the lower triangle and using each entry twice."""
    n = len(matrix)
    for i in range(n % 4):
        total = spread(0.0)
        for j in range(n % 4):
            total += matrix[max(i, j), min(i, j)] * load(vector, j)
        store(out, i, total)
    for i in range(n % 4, n, 4):
        v0, v1 = load(vector, i), load(vector, i + 1)
        v2, v3 = load(vector, i + 2), load(vector, i + 3)
        r0, r1, r2, r3 = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        s0 = r0[i] * v0 + r1[i] * v1 + r2[i] * v2 + r3[i] * v3
        s1 = r1[i] * v0 + r1[i + 1] * v1 + r2[i + 1] * v2 + r3[i + 1] * v3
        s2 = r2[i] * v0 + r2[i + 1] * v1 + r2[i + 2] * v2 + r3[i + 2] * v3
        s3 = r3[i] * v0 + r3[i + 1] * v1 + r3[i + 2] * v2 + r3[i + 3] * v3
        for j in range(i):
            a, b, c, d, v = r0[j], r1[j], r2[j], r3[j], load(vector, j)
            s0, s1, s2, s3 = s0 + a * v, s1 + b * v, s2 + c * v, s3 + d * v
            store(out, j, load(out, j) + a * v0 + b * v1 + c * v2 + d * v3)
        for row, total in (i, s0), (i + 1, s1), (i + 2, s2), (i + 3, s3):
            store(out, row, total)


@compiled
def add_products(rows: Floats, sign: float, out: Floats) -> None:
    """out += sign * rows @ rows.T, in the lower triangle."""
    sums = empty_lanes(1, len(rows))[0]
    for first in range(0, len(rows), WIDTH):
        _multiply(rows[first:], to_lanes(rows, first), sums, SINGLY)
        for i in range(len(rows) - first):
            target = out[first + i, first:]
            for lane in range(min(WIDTH, i + 1)):
                target[lane] += sign * sums[i, lane]


@compiled
def columns(X: Floats, bands: Indices) -> Floats:
    """X[:, bands], in C order."""
    out = np.empty((len(X), len(bands)))
    for i in range(len(X)):
        for j in range(len(bands)):
            out[i, j] = X[i, np.uintp(bands[j])]
    return out


def add_kernel(X: Floats, bands: Indices, sign: float, out: Floats) -> None:
    """Add the kernel of `bands` to `out` or, with a sign of -1.0, take it away."""
    for start in range(0, len(bands), CHUNK):
        add_products(columns(X, bands[start : start + CHUNK]), sign, out)


def kernel_of(X: Floats, bands: Indices) -> Floats:
    """The lower triangle of X[:, bands] @ X[:, bands].T."""
    kernel = np.zeros((len(X), len(X)))
    add_kernel(X, bands, 1.0, kernel)
    return kernel


@compiled
def add_triangles(a: Floats, sign: float, b: Floats, out: Floats) -> None:
    """out = a + sign * b, in the lower triangle."""
    for i in range(len(a)):
        for j in range(i + 1):
            out[i, j] = a[i, j] + sign * b[i, j]
