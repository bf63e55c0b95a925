"""A user's own point spectra: the `files` block of dataset.yaml."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import create_model, model_validator

from phytospec.datasets.source import OwnFile
from phytospec.io import read_spectra
from phytospec.io.options import USER_OPTIONS
from phytospec.io.samples import number_replicates
from phytospec.schema import Block
from phytospec.spectra import Spectra

# These stand at the top level of dataset.yaml, since they serve every kind of source.
_TOP_LEVEL = ("range", "exclude_ranges", "exclude_samples")
_KEYS: dict[str, Any] = {
    option.name: (option.type, option.default)
    for option in USER_OPTIONS
    if option.name not in _TOP_LEVEL
}
_ReadingKeys: Any = create_model("ReadingKeys", __base__=Block, **_KEYS)


class FilesSource(_ReadingKeys):
    """Where the spectra and the lab sheet are, relative to the data set's folder.

    The other keys are those of `phytospec.io.ReadOptions`. `exclude_files` leaves files out before
    they are compared with the rest, as one without a white reference has to be.
    """

    path: OwnFile = "."
    labels: OwnFile | None = None
    wavelengths: tuple[float, ...] | OwnFile | None = None
    exclude_files: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, keys: Any) -> Any:
        return {"path": keys} if isinstance(keys, str) else keys


def load_files(source: FilesSource, folder: Path) -> Spectra:
    """Read the spectra, with unique ids.

    Replicates that are kept become `leaf#1`, `leaf#2`, ... Their shared id stays in the column
    `object` and, unless the files have a column of that name, in `group`.
    """
    options = source.model_dump(exclude={"path", "exclude_files"})
    for name in ("labels", "wavelengths"):
        if isinstance(options[name], str):
            options[name] = folder / options[name]
    spectra = read_spectra(folder / source.path, exclude_samples=source.exclude_files, **options)
    meta, ids = spectra.meta, spectra.meta["id"]
    if ids.is_unique:
        return spectra
    return replace(spectra, meta=number_replicates(meta).assign(group=meta.get("group", ids)))
