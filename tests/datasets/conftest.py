"""Seeded tables of leaf-like spectra whose true objects are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from phytospec.spectra import Spectra

GRID = np.linspace(400, 1000, 40)
NAMES = ["plant", "Tree No.", "pot_id", "Pflanze", "植株", "code", "unit", "x1"]
LAYOUTS = ["column", "numbers", "restart", "restart twice", "stem", "tail", "order", "ids", "none"]


class Design(NamedTuple):
    spectra: Spectra
    objects: np.ndarray
    layout: str


def leaves(amounts, random, noise=0.001):
    """Reflectance under one absorber for each column of `amounts`."""
    centres = np.linspace(420, 980, amounts.shape[1])[:, None]
    peaks = np.exp(-(((GRID - centres) / (500 / amounts.shape[1])) ** 2))
    values = 0.5 * np.exp(-(0.15 * amounts + 0.5) @ peaks) * (0.3 + (GRID > 700))
    return values + random.normal(0, noise, values.shape)


def design(seed, nested=True, layout=None):
    """Objects scanned several times, with a target `y` that is noise.

    Without `nested`, the columns and ids are the same, but every row is an object of its own.
    """
    random = np.random.default_rng(seed)
    layout = layout or LAYOUTS[seed % len(LAYOUTS)]
    n_objects, most = random.choice([12, 18, 24, 36]), random.choice([2, 3, 5, 8])
    sizes = random.integers(2, most + 1, n_objects) if random.random() < 0.3 else most
    slots = np.repeat(np.arange(n_objects), sizes)
    position = pd.Series(slots).groupby(slots).cumcount().to_numpy() + 1
    objects = slots if nested else np.arange(len(slots))

    n_absorbers = random.choice([4, 8, 16])
    # Nothing but the spectra can give away shuffled scans without names.
    wobble = random.choice([0.03, 0.1] if layout == "none" else [0.03, 0.1, 0.3, 0.6])
    amounts = random.normal(size=(len(slots), n_absorbers))[objects]
    amounts += wobble * random.normal(size=amounts.shape)
    values = leaves(amounts, random) * random.normal(1, 0.03 * wobble, (len(slots), 1))
    kind = random.choice(["class", "sorted class", "number", "rounded", "rough"])
    y = random.normal(30, 5, objects.max() + 1)
    if "class" in kind:
        ranks = np.arange(len(y)) if kind == "sorted class" else y.argsort()
        y = np.array(["healthy", "rust", "blight"])[ranks * random.choice([2, 2, 3]) // len(y)]
        y = y[objects]
    else:
        y = y[objects] + (kind == "rough") * random.normal(0, 1.5, len(slots))
        y = y.round(0 if kind == "rounded" else 2)

    name, other = random.choice(NAMES, 2, replace=False)
    meta = pd.DataFrame({"id": [f"scan{row:04}" for row in range(len(slots))], "y": y})
    columns = {
        "column": {name: [f"P{slot}" for slot in slots], "leaf": position},
        "numbers": {name: slots + 101, other: position},
        "restart": {other: [f"B{slot // 6}" for slot in slots], name: slots % 6 + 1},
        "restart twice": {"site": slots % 2, other: slots // 2 % 3, name: slots // 6},
        "stem": {"id": [f"T{slot}-{n}" for slot, n in zip(slots, position, strict=True)]},
        "tail": {"id": [f"{row:03}_T{slot}" for row, slot in enumerate(slots)]},
    }
    meta = meta.assign(**columns.get(layout, {}), operator=random.choice(["a", "b"], len(slots)))
    rows = np.arange(len(slots))
    if layout in ("ids", "none") or (layout != "order" and random.random() < 0.5):
        rows = random.permutation(rows)
    spectra = Spectra(values, GRID, meta).take(rows)
    if layout == "none":
        spectra.meta["id"] = meta["id"]
    return Design(spectra, objects[rows], layout)


@pytest.fixture(scope="session")
def make_design():
    return design


@pytest.fixture(scope="session")
def make_leaves():
    def make(amounts, **columns):
        meta = pd.DataFrame({"id": [f"row{n + 1}" for n in range(len(amounts))], **columns})
        return Spectra(leaves(amounts, np.random.default_rng(0)), GRID, meta)

    return make
