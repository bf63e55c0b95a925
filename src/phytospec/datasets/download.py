"""Files fetched by pinned URL and checksum, or read from a mirror with the same checksums."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path

import pooch

from phytospec.errors import InputError


def public_file(name: str) -> Path:
    """Return the checked local copy of a file of the registry, such as "angers/metadata.csvy"."""
    return fetch(name, *_registry()[name])


def fetch(name: str, sha256: str, url: str) -> Path:
    """Return the file `name` from PHYTOSPEC_MIRROR if that is set, else from the download cache."""
    if mirror := os.environ.get("PHYTOSPEC_MIRROR"):
        path = Path(mirror, name)
        if not path.is_file():
            raise InputError(f"{path}: missing from PHYTOSPEC_MIRROR")
        if pooch.file_hash(str(path)) != sha256:
            raise InputError(f"{path}: its checksum is not that of the published file")
        return path
    path = Path(os.environ.get("PHYTOSPEC_CACHE") or pooch.os_cache("phytospec"), name)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent)
    except OSError as error:
        raise InputError(f"cannot download {url}: {_root_cause(error)}") from error
    except ValueError as error:
        raise InputError(f"{url}: the download is corrupt (wrong checksum); try again") from error
    return path


@cache
def _registry() -> dict[str, tuple[str, str]]:
    text = files("phytospec.datasets.public").joinpath("registry.tsv").read_text("utf-8")
    return {name: (sha256, url) for name, sha256, url in map(str.split, text.splitlines())}


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return " ".join(str(error).split(" for url")[0].split())
