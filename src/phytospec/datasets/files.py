"""A user's own point spectra: the `files` block of dataset.yaml."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import model_validator

from phytospec.datasets.source import OwnFile
from phytospec.io import read_spectra
from phytospec.io.options import Decimal, Layout, Replicates
from phytospec.io.samples import number_replicates
from phytospec.schema import Block
from phytospec.spectra import Quantity, Spectra


class FilesSource(Block):
    """Where the spectra and the lab sheet are, relative to the data set's folder.

    The other keys are those of `phytospec.io.ReadOptions`. `exclude_files` leaves files out before
    they are compared with the rest, as one without a white reference has to be.
    """

    path: OwnFile = "."
    include: str | None = None
    exclude_files: tuple[str, ...] = ()
    labels: OwnFile | None = None
    labels_id: str | None = None
    labels_sheet: str | None = None
    id_column: str | None = None
    pattern: str | None = None
    replicates: Replicates = "keep"
    quantity: Quantity | None = None
    scale: float | None = None
    no_data: float | None = None
    correct_splices: bool = False
    splices: tuple[float, ...] = ()
    encoding: str | None = None
    decimal: Decimal | None = None
    sheet: str | None = None
    layout: Layout | None = None
    band_prefix: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, keys: Any) -> Any:
        return {"path": keys} if isinstance(keys, str) else keys


def load_files(source: FilesSource, folder: Path) -> Spectra:
    """Read the spectra, with unique ids.

    Replicates that are kept become `leaf#1`, `leaf#2`, ... Their shared id stays in the column
    `object` and, unless the files have a column of that name, in `group`.
    """
    spectra = read_spectra(
        folder / source.path,
        labels=folder / source.labels if source.labels else None,
        exclude_samples=source.exclude_files,
        **source.model_dump(exclude={"path", "labels", "exclude_files"}),
    )
    meta, ids = spectra.meta, spectra.meta["id"]
    if ids.is_unique:
        return spectra
    return replace(spectra, meta=number_replicates(meta).assign(group=meta.get("group", ids)))
