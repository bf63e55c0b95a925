"""The one form in which every study receives its data."""

from dataclasses import dataclass, field
from typing import Literal

from phytospec.spectra import Spectra

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class Target:
    """A column of the metadata to predict.

    Attributes
    ----------
    factors : tuple of str
        At most two columns, strongest first, that are coarser than the groups and explain much
        of the target: a lot, species or site. Each has a value in every row and never parts a
        group. The error with one held out is that for a new lot, species or site.
    """

    task: Task
    unit: str = ""
    factors: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Spectra with their targets and groups.

    Attributes
    ----------
    origin : {"simulated", "real"}
    targets : dict
        By column name. A row that was not measured for a target holds a missing value there.
    views : dict
        The same objects through one or more instruments. Each view's values are finite, and its
        metadata have a unique `id`, a `group` (text; rows of one object share it, in every view)
        and the target columns (numbers for regression, text for classes).
    pixels : Spectra or None
        Single pixels on the first view's grid. Their `id` names the row that they belong to.
    notes : tuple of str
        What a report must say: rows left out, sizes scaled down, assumptions.
    grouping : str
        One sentence on what the groups are, and why. It is also the last note.
    left_out : dict
        From id to reason, for the scans that are of no sample, lack most bands or were marked as
        bad by their reader.
    """

    name: str
    origin: Literal["simulated", "real"]
    targets: dict[str, Target]
    views: dict[str, Spectra]
    pixels: Spectra | None = None
    description: str = ""
    credit: str = ""
    notes: tuple[str, ...] = ()
    grouping: str = ""
    left_out: dict[str, str] = field(default_factory=dict)
