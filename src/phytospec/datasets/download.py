"""Public files, fetched from a pinned commit or read from a mirror, and checked either way."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from filelock import FileLock
from platformdirs import user_cache_path

from phytospec.datasets.repository import Repository
from phytospec.errors import InputError, suggestion
from phytospec.output import checksum, replacing


class PublicFolder(NamedTuple):
    """An entry of registry.toml, which explains the keys."""

    url: str
    commit: str
    sha256: str
    files: dict[str, list[str]] | None = None
    renamed: dict[str, str] | None = None
    rows: str = ""


def public_file(name: str) -> Path:
    """Return the checked local copy of a file of the registry, such as "angers/metadata.csvy"."""
    folder, _, file = name.rpartition("/")
    if file not in (paths := public_files(folder)):
        raise InputError(f"{name}: is not one of the public files")
    return paths[file]


def public_files(folder: str) -> dict[str, Path]:
    """Return the checked local copies of a folder's files, such as "angers/spectra", by name.

    They come from PHYTOSPEC_MIRROR if that is set, and else from the cache or the repository.
    """
    if folder not in registry():
        raise InputError(f"{folder}: is not a public folder{suggestion(folder, registry())}")
    entry, place = registry()[folder], local_root() / folder
    sources = _sources(folder, entry)
    paths = {name: place / _storable(name) for name in sources}
    if fault := _fault(place, paths, entry.sha256):
        if os.environ.get("PHYTOSPEC_MIRROR"):
            raise InputError(f"{fault} (in PHYTOSPEC_MIRROR)")
        store = local_root() / ".repositories" / entry.commit
        store.parent.mkdir(parents=True, exist_ok=True)
        # Stages that run side by side want the same repository.
        with FileLock(store.with_suffix(".lock")):
            if _fault(place, paths, entry.sha256):
                _download(entry, sources, paths, store)
    return paths


def local_root() -> Path:
    """Return the mirror, or the download cache. Both have the same layout."""
    chosen = os.environ.get("PHYTOSPEC_MIRROR") or os.environ.get("PHYTOSPEC_CACHE")
    return Path(chosen).absolute() if chosen else user_cache_path("phytospec")


@cache
def registry() -> dict[str, PublicFolder]:
    """Return where each folder is published, and its checksum."""
    text = files("phytospec.datasets.public").joinpath("registry.toml").read_text("utf-8")
    return {
        folder: PublicFolder(repository["url"], repository["commit"], **keys)
        for repository in tomllib.loads(text)["repository"]
        for folder, keys in repository["folders"].items()
    }


def campaign_table(campaign: str) -> pd.DataFrame:
    """Read the metadata of a campaign of spectra_db, a leaf a row."""
    path = public_file(f"{campaign}/metadata.csvy")
    return pd.read_csv(path, comment="#", encoding_errors="replace")


def _sources(folder: str, entry: PublicFolder) -> dict[str, str]:
    """Return each file's path in its repository."""
    if not entry.rows:
        listed = {
            name: f"{at}/{name}" for at, names in (entry.files or {}).items() for name in names
        }
        return listed | (entry.renamed or {})
    leaves = campaign_table(folder.partition("/")[0])["observation_id"].tolist()
    spans = (span.split("-") for span in entry.rows.split())
    names = (f"{leaf}.csvy" for span in spans for leaf in leaves[int(span[0]) - 1 : int(span[-1])])
    return {name: f"{folder}/{name}" for name in names}


def _fault(place: Path, paths: dict[str, Path], sha256: str) -> str | None:
    if missing := next((path for path in paths.values() if not path.is_file()), None):
        return f"{missing}: missing"
    if _listing_checksum((name, checksum(path)) for name, path in paths.items()) != sha256:
        return f"{place}: the checksum is not that of the published files"
    return None


def _download(
    entry: PublicFolder, sources: dict[str, str], paths: dict[str, Path], store: Path
) -> None:
    """Fetch a folder's files, and put them in place only if all are right."""
    contents = Repository(entry.url, entry.commit, store).read(list(sources.values()))
    checksums = (hashlib.sha256(content).hexdigest() for content in contents)
    if _listing_checksum(zip(sources, checksums, strict=True)) != entry.sha256:
        shutil.rmtree(store, ignore_errors=True)
        raise InputError(f"{entry.url}: the download is corrupt (wrong checksum); try again")
    for path, content in zip(paths.values(), contents, strict=True):
        with replacing(path) as made:
            made.write_bytes(content)


def _listing_checksum(checksums: Iterable[tuple[str, str]]) -> str:
    listing = "".join(f"{sha256}  {name}\n" for name, sha256 in sorted(checksums))
    return hashlib.sha256(listing.encode()).hexdigest()


def _storable(name: str) -> str:
    """Some published names have a bar, which Windows does not allow."""
    return name.replace("|", "%7C") if os.name == "nt" else name
