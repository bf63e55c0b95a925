"""Find related rows that nothing names: near copies, and neighbours in the table."""

from itertools import pairwise
from operator import itemgetter

import numpy as np
from sklearn.neighbors import NearestNeighbors

from phytospec.arrays import Floats
from phytospec.datasets.groups.likeness import components, net_of_levels, next_door
from phytospec.datasets.groups.partitions import Labels, is_tied, labels_of, linked

_MOST_COPIES = 25
_PROBES = 300
# Near copies lie this many times closer to each other than to the rest. Some rows of any table
# do so by chance, so it must hold for half of them; a few scans that were repeated must be closer.
_JUMP = 1.5
_SURE_JUMP = 10.0
_PLAIN = 0.5
_BLOCKS = 20
_FEWEST_BLOCKS = 6


def near_copies(spectra: Floats, classes: Labels) -> Labels:
    """Put each row with the few of its class that lie far closer to it than all others do."""
    shapes = spectra
    if spectra.shape[1] >= 10:  # replicates differ most in brightness
        shapes = spectra - spectra.mean(axis=1, keepdims=True)
        shapes /= shapes.std(axis=1, keepdims=True) + 1e-30
    scores = components(spectra)
    spaces = [(shapes - shapes.mean(axis=0)) / (shapes.std(axis=0) + 1e-12)]
    spaces += [scores[:, :count] for count in (4, 8, 16) if count < 2 * scores.shape[1]]
    plainness, copies = max(
        (_tight_clusters(space, classes) for space in spaces), key=itemgetter(0)
    )
    for _ in range(3):
        if plainness < _PLAIN or is_tied(copies).all():
            break
        # The sets that are plain show in which directions replicates differ, and so the others.
        wobble = net_of_levels(scores, [copies])
        scatter = wobble.T @ wobble / (len(copies) - copies.max() - 1)
        variances, axes = np.linalg.eigh(0.7 * scatter + 0.3 * np.diag(np.diag(scatter)))
        space = scores @ axes / np.sqrt(np.abs(variances) + 1e-9)
        plainness, copies = max(
            (plainness, copies), _tight_clusters(space, classes), key=itemgetter(0)
        )
    return copies


def _tight_clusters(points: Floats, classes: Labels) -> tuple[float, Labels]:
    """How plain it is that the rows come in sets of near copies, and those sets."""
    n_rows = len(points)
    places = np.arange(min(_MOST_COPIES, n_rows // 5) + 1)
    search = NearestNeighbors(n_neighbors=len(places), algorithm="brute").fit(points)

    def around(rows: Labels) -> tuple[Floats, Labels, Floats]:
        """Distances to the nearest rows, those rows, and how much further the next one lies."""
        distances, near = search.kneighbors(points[rows])
        # A small class far from the others is tight too, but it is not one object.
        fits = np.logical_and.accumulate(classes[near] == classes[rows, None], axis=1)
        fits &= places < np.bincount(classes)[classes[rows], None] / 3
        fitting = np.where(fits, distances, np.inf)
        jumps = np.roll(distances, -1, axis=1) / (fitting + 1e-6)
        jumps[:, 0] = 0
        return fitting, near, jumps

    # A search among all rows of a large table is slow, so a few show whether it is needed.
    if n_rows > 10 * _PROBES:
        jumps = around(np.random.default_rng(0).choice(n_rows, _PROBES))[2].max(axis=1)
        if np.mean(jumps > _JUMP) < 0.5 and np.mean(jumps > _SURE_JUMP) < 0.02:
            return 0.0, np.arange(n_rows)
    distances, near, jumps = around(np.arange(n_rows))
    last, jump = jumps.argmax(axis=1), jumps.max(axis=1)
    inside = places <= last[:, None]
    # The rows of a set all name the same set.
    marks = np.sum(inside * (near + 1.0) ** 2, axis=1)
    closed = (jump > _JUMP) & ((marks[near] == marks[:, None]) | ~inside).all(axis=1)
    is_copy = inside & ((jump > _SURE_JUMP) & (last < 4))[:, None]
    # Larger sets arise less often by chance than pairs do.
    plainness = float(np.mean(closed * np.minimum(last, 2)))
    if plainness >= _PLAIN:
        width = np.median(distances[closed, last[closed]])
        is_copy |= (inside & (jump > _JUMP)[:, None] & (distances < 3 * width)) | (
            distances < width
        )
    rows, columns = np.nonzero(is_copy)
    return plainness, linked(n_rows, rows, near[rows, columns])


def blocks(spectra: Floats, classes: Labels) -> Labels:
    """Cut a series of related rows into blocks, where the class or the spectrum changes most.

    A cut through an object would leak, so the places are not evenly spaced.
    """
    n_rows = len(spectra)
    lags = range(2, min(n_rows // _FEWEST_BLOCKS, 100))
    faint = next_door(spectra).share / 3
    reach = next((lag for lag in lags if next_door(spectra, lag).share < faint), lags.stop)
    longest = max(min(max(2 * n_rows // _BLOCKS, 4 * reach), n_rows // _FEWEST_BLOCKS), 4)
    # Components that are mere noise from row to row say nothing of where an object ends.
    weights = np.maximum([next_door(column[:, None]).share for column in spectra.T], 0) ** 2
    steps = np.diff(spectra, axis=0, prepend=spectra[:1]) ** 2
    steps = steps @ (weights / (np.median(steps, axis=0) + 1e-12))

    starts = np.diff(classes, prepend=-1) != 0
    edges = np.flatnonzero(np.append(starts, True))
    runs: list[tuple[int, int]] = list(pairwise(edges.tolist()))
    class_sizes = np.bincount(classes)
    while runs:
        start, stop = runs.pop()
        # Every class needs several blocks, to be learnt from some and tested on another.
        if stop - start > min(longest, max(class_sizes[classes[start]] // 2, 3)):
            margin = max((stop - start) // 5, 1)
            cut = start + margin + int(np.argmax(steps[start + margin : stop - margin + 1]))
            starts[cut] = True
            runs += [(start, cut), (cut, stop)]
    return labels_of(np.cumsum(starts))
