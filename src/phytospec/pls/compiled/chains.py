"""SPA's projections: a chain of bands from every start."""

from typing import Any

import numpy as np

from phytospec.arrays import Floats, Indices
from phytospec.pls.compiled.lanes import (
    WIDTH,
    compiled,
    empty_lanes,
    inner_loop,
    larger,
    load,
    store,
)

BAND_FLOOR = 1e-13  # of a band's own sum of squares; what X'X holds below this is rounding
LOW_BITS = 2**28 - 1  # leaves a float64 about seven digits
BLOCK = 4 * WIDTH  # bands that are projected together


@compiled
def grow_chains(gram: Floats, length: int) -> Indices:
    """(n_bands, length) chains from X'X, padded with -1 where nothing independent is left.

    Projecting out a band is one step of a pivoted Cholesky factorisation, whatever the row count.
    Residuals only shrink, so a block of bands waits until it could hold the longest. The band count
    must be a multiple of BLOCK.
    """
    n_bands, n_blocks = len(gram), len(gram) // BLOCK
    chains = np.full((n_bands, length), -1)
    # For each block, its residuals and then its part of each row of the factor.
    blocks = empty_lanes(n_blocks, 4 * (length + 1)).reshape(n_blocks, length + 1, BLOCK)
    triangle = np.empty((length, length))  # the factor at the pivots, with its diagonal inverted
    diagonal, first_bounds = np.empty(n_bands), np.zeros(n_blocks)
    for j in range(n_bands):
        diagonal[j] = gram[j, j]
        first_bounds[j // BLOCK] = max(first_bounds[j // BLOCK], gram[j, j])

    for start in range(n_bands):
        chain, bounds, steps_done = chains[start], first_bounds.copy(), np.full(n_blocks, 0)
        pivot, residual = start, diagonal[start]
        for step in range(length):
            if residual <= BAND_FLOOR * diagonal[pivot]:
                break
            chain[step] = pivot
            if step == length - 1:
                break
            for k in range(step):
                triangle[step, k] = blocks[pivot // BLOCK, k + 1, pivot % BLOCK]
            triangle[step, step] = 1.0 / np.sqrt(residual)
            longest, likeliest = 0.0, int(bounds.argmax())
            for turn in range(-1, n_blocks):
                b = likeliest if turn < 0 else turn
                if steps_done[b] <= step and bounds[b] >= _least_tied(longest):
                    steps = range(steps_done[b], step + 1)
                    bounds[b] = _project(gram, diagonal, chain, triangle, steps, b, blocks[b])
                    steps_done[b], longest = step + 1, max(longest, bounds[b])
            if longest == 0:
                break
            b, j, least = 0, 0, _least_tied(longest)
            while bounds[b] < least:
                b += 1
            while blocks[b, 0, j] < least:
                j += 1
            pivot, residual = b * BLOCK + j, blocks[b, 0, j]
    return chains


@inner_loop
def _least_tied(value: float) -> Any:
    """The lowest number with the same first seven digits. Positive floats sort as their bits."""
    bits: Any = (np.float64(value).view(np.int64) + LOW_BITS // 2) & ~LOW_BITS
    return np.int64(max(bits - LOW_BITS // 2, 0)).view(np.float64)


@inner_loop
def _project(
    gram: Floats,
    diagonal: Floats,
    chain: Indices,
    triangle: Floats,
    steps: range,
    number: int,
    block: Floats,
) -> float:
    """Take the bands of some steps out of one block, and return its longest residual."""
    first, residuals = number * BLOCK, block[0]
    for step in steps:
        s0, s1, s2, s3 = _load_block(gram[chain[step]], first)
        for k in range(step):
            f0, f1, f2, f3 = _load_block(block[k + 1], 0)
            w = triangle[step, k]
            s0, s1, s2, s3 = s0 - w * f0, s1 - w * f1, s2 - w * f2, s3 - w * f3
        before, offset = (residuals, 0) if step else (diagonal, first)
        for j, total in (0, s0), (WIDTH, s1), (2 * WIDTH, s2), (3 * WIDTH, s3):
            entry = triangle[step, step] * total
            store(block[step + 1], j, entry)
            store(residuals, j, load(before, offset + j) - entry * entry)
        if chain[step] // BLOCK == number:
            residuals[chain[step] % BLOCK] = 0.0
    r0, r1, r2, r3 = _load_block(residuals, 0)
    tops = block[-1]  # no step reaches this row
    store(tops, 0, larger(larger(r0, r1), larger(r2, r3)))
    return max(tops[0], tops[1], tops[2], tops[3], tops[4], tops[5], tops[6], tops[7])


@inner_loop
def _load_block(row: Floats, first: int) -> Any:
    second, third, fourth = first + WIDTH, first + 2 * WIDTH, first + 3 * WIDTH
    return load(row, first), load(row, second), load(row, third), load(row, fourth)
