"""One target seen through one instrument: the arrays that every method is fitted on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phytospec.grid import check_wavelengths
from phytospec.spectra import Quantity
from phytospec.validation.splits import Rows, Split, grouped_splits


@dataclass(frozen=True, eq=False)
class Case:
    """Spectra, their target and their groups.

    Attributes
    ----------
    X : (n_samples, n_bands)
    y : (n_samples,)
        Values, or positions in `classes`.
    groups : (n_samples,)
    wavelengths : (n_bands,)
        In nm; band numbers where `has_wavelengths` is false.
    seed : int
        Draws `splits` and `sample`.
    pixels : (n_pixels, n_bands) or None
    pixel_rows : (n_pixels,) or None
        The row of `X` that each pixel belongs to.
    label : str
        Tells the cases of one data set apart; empty where it has only one.
    """

    X: NDArray[np.float64]
    y: NDArray[Any]
    groups: NDArray[Any]
    wavelengths: NDArray[np.float64]
    has_wavelengths: bool = True
    classes: tuple[Any, ...] = ()
    seed: int = 0
    pixels: NDArray[np.float64] | None = None
    pixel_rows: Rows | None = None
    quantity: Quantity = "unknown"
    origin: Literal["simulated", "real"] = "real"
    target: str = "target"
    unit: str = ""
    view: str = ""
    label: str = ""
    meta: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(
        cls,
        X: NDArray[np.float64],
        y: NDArray[Any],
        groups: NDArray[Any] | None = None,
        wavelengths: Any = None,
        classify: bool = False,
        seed: int = 0,
    ) -> Self:
        """Number the groups, by default one a row, and the classes, in sorted order."""
        groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        classes, y = np.unique(y, return_inverse=True) if classify else (y[:0], y.astype(float))
        grid = check_wavelengths(wavelengths, X.shape[1])
        return cls(X, y, groups, grid, wavelengths is not None, tuple(classes.tolist()), seed)

    @property
    def task(self) -> Literal["regression", "classification"]:
        return "classification" if self.classes else "regression"

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @cached_property
    def n_groups(self) -> int:
        return len(np.unique(self.groups))

    @cached_property
    def Y(self) -> NDArray[np.float64]:
        """The (n_samples, n_outputs) targets: the values, or an indicator for each class."""
        return np.eye(self.n_classes)[self.y] if self.classes else self.y[:, None]

    @cached_property
    def measured(self) -> NDArray[Any]:
        return self.named(self.y)

    def named(self, y: NDArray[Any]) -> NDArray[Any]:
        """Values as they are, and classes by name."""
        return np.array(self.classes)[y] if self.classes else y

    def splits(self, n_folds: int) -> list[Split]:
        """Shuffled folds of whole groups."""
        stratify = bool(self.classes and np.bincount(self.y).max() > 1)
        return grouped_splits(self.y, self.groups, n_folds, self.seed, stratify)

    def take(self, rows: Rows) -> Self:
        """Keep the rows at some positions, with their pixels."""
        meta = self.meta.iloc[rows].reset_index(drop=True) if len(self.meta) else self.meta
        kept = replace(self, X=self.X[rows], y=self.y[rows], groups=self.groups[rows], meta=meta)
        if self.pixels is None:
            return kept
        owners = pd.Index(rows).get_indexer(self.pixel_rows)
        return replace(kept, pixels=self.pixels[owners >= 0], pixel_rows=owners[owners >= 0])

    def sample(self, n_rows: int) -> Rows:
        """At most `n_rows` rows, drawn at random but from at least two groups."""
        order = np.random.default_rng(self.seed).permutation(len(self.y))
        stranger = np.argmax(self.groups[order] != self.groups[order[0]])
        if stranger >= n_rows:
            order[1] = order[stranger]
        return np.sort(order[:n_rows])
