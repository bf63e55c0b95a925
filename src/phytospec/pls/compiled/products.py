"""Matrix products on lanes. Unlike BLAS's, their sums are in one order for any thread count.

Of a kernel XX' only the lower triangle is formed and read.
"""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.lanes import (
    WIDTH,
    compiled,
    doubled,
    empty_lanes,
    evens,
    inner_loop,
    load,
    odds,
    prefetch,
    repeat,
    spread,
    store,
)

_CACHED_VALUES = 2_800_000  # of a larger matrix, the next six rows are fetched while six are used
SINGLY, IN_PAIRS, IN_FOURS = (0,), (0, 0), (0, 0, 0, 0)  # how columns are taken; see `repeat`
_CHUNK = 200  # terms summed at a time, so that they stay in cache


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


@inner_loop
def _six_rows(matrix: Floats, first: int, last: int, width: int, vector: Floats, group: Any) -> Any:
    """Six rows times `vector`, as many as fit AVX2's registers; past `last`, that one again.

    The rows are stored in panels of `width` that take turns entry by entry; 1 is a plain matrix.
    """

    def start(row: int) -> int:
        panel, lane = divmod(min(first + row, last), width)
        return panel * matrix.shape[1] * width + lane

    r0, r1, r2, r3, r4, r5 = start(0), start(1), start(2), start(3), start(4), start(5)
    s0 = s1 = s2 = s3 = s4 = s5 = spread(0.0)
    for j in range(len(vector) // len(group)):
        v, k = load(vector, j), j * width * len(group)
        if width == 1 and matrix.size > _CACHED_VALUES:
            prefetch(matrix, r0 + 6 * (k - matrix.shape[1]))
        s0, s1 = s0 + repeat(matrix, r0 + k, group) * v, s1 + repeat(matrix, r1 + k, group) * v
        s2, s3 = s2 + repeat(matrix, r2 + k, group) * v, s3 + repeat(matrix, r3 + k, group) * v
        s4, s5 = s4 + repeat(matrix, r4 + k, group) * v, s5 + repeat(matrix, r5 + k, group) * v
    return s0, s1, s2, s3, s4, s5


@inner_loop
def _multiply(matrix: Floats, vector: Floats, out: Floats, group: Any) -> None:
    """out = matrix @ vector."""
    last = len(matrix) - 1
    for first in range(last - last % 6, -1, -6):  # the end is the likelier to be in cache
        for i, total in enumerate(_six_rows(matrix, first, last, 1, vector, group)):
            store(out, min(first + i, last), total)


@inner_loop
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
            k = j * len(group)
            if matrix.size > _CACHED_VALUES:
                prefetch(matrix, (i + 6) * m + 6 * k)
            total = load(out, j) + repeat(r0, k, group) * v0 + repeat(r1, k, group) * v1
            total = total + repeat(r2, k, group) * v2 + repeat(r3, k, group) * v3
            store(out, j, total + repeat(r4, k, group) * v4 + repeat(r5, k, group) * v5)
    for i in range(n - n % 6, n):
        for j in range(n_groups):
            store(out, j, load(out, j) + repeat(matrix[i], j * len(group), group) * load(vector, i))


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
def _add_products(panels: Floats, n_terms: int, sign: float, out: Floats) -> None:
    """out += sign * V @ V.T in the lower triangle, where V[i, t] is panels[i // 8, t, i % 8]."""
    n, spill = len(out), np.empty(WIDTH)
    for first in range(0, n, WIDTH):
        panel = panels[first // WIDTH][:n_terms]
        for i in range(first, n, 6):
            for row, total in enumerate(_six_rows(panels, i, n - 1, WIDTH, panel, SINGLY), i):
                if first + WIDTH <= row < n:
                    store(out[row], first, load(out[row], first) + sign * total)
                elif row < n:  # on the diagonal
                    store(spill, 0, total)
                    for lane in range(row + 1 - first):
                        out[row, first + lane] += sign * spill[lane]


@compiled
def cross_products(X: Floats, y: Floats, bands: Indices, masks: Floats) -> Floats:
    """The lower triangle of [X y 1]'[X y 1] for the rows of each mask, and only `bands` of X.

    Values are taken less those of the first row, so that an offset costs no digits.
    """
    m = len(bands)
    products = np.zeros((len(masks), m + 2, m + 2))
    panels = empty_lanes((m + 1) // WIDTH + 1, min(_CHUNK, len(X)))
    origin, values = np.zeros(len(panels) * WIDTH), np.zeros(len(panels) * WIDTH)
    for j in range(m):
        origin[j] = X[0, bands[j]]
    origin[m], values[m + 1] = y[0], 1.0
    for number in range(len(masks)):
        count = 0
        for i in range(len(X)):
            if masks[number, i]:
                for j in range(m):
                    values[j] = X[i, np.uintp(bands[j])]
                values[m] = y[i]
                for p in range(len(panels)):
                    store(panels[p], count, load(values, WIDTH * p) - load(origin, WIDTH * p))
                count += 1
            if count == _CHUNK or (count and i == len(X) - 1):
                _add_products(panels, count, 1.0, products[number])
                count = 0
    return products


@compiled
def columns(X: Floats, bands: Indices) -> Floats:
    """X[:, bands], in C order."""
    out = np.empty((len(X), len(bands)))
    for i in range(len(X)):
        for j in range(len(bands)):
            out[i, j] = X[i, np.uintp(bands[j])]
    return out


@compiled
def add_kernel(X: Floats, bands: Indices, sign: float, out: Floats) -> None:
    """Add the kernel of `bands` to `out` or, with a sign of -1.0, take it away."""
    panels, last = empty_lanes(-(-len(X) // WIDTH), min(_CHUNK, len(bands))), len(X) - 1
    for start in range(0, len(bands), _CHUNK):
        chunk = bands[start : start + _CHUNK]
        for p in range(len(panels)):
            for lane in range(WIDTH):
                row = X[min(WIDTH * p + lane, last)]
                for t in range(len(chunk)):
                    panels[p, t, lane] = row[np.uintp(chunk[t])]
        _add_products(panels, len(chunk), sign, out)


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
