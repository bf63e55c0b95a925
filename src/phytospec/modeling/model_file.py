"""The model file: a zip of `model.json` and the `.npy` arrays that it names. It holds no code."""

import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from pydantic import ValidationError

from phytospec import __version__
from phytospec.errors import InputError
from phytospec.modeling.model import Model
from phytospec.modeling.record import Floats
from phytospec.output import replacing

FORMAT = 1
MAX_BYTES = 2_000_000_000

_DESCRIPTION = "model.json"
_FORMAT_KEY = "phytospec_model_format"
# What zipfile, json and NumPy raise on altered bytes.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


def save_model(model: Model, path: str | Path) -> None:
    """Write a model atomically. The same model always gives the same bytes."""
    arrays: dict[str, Floats] = {}
    content = {_FORMAT_KEY: FORMAT, **model.model_dump(mode="json", context=arrays)}
    with replacing(Path(path)) as made, zipfile.ZipFile(made, "w") as archive:
        text = json.dumps(content, indent=1, ensure_ascii=False)
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                np.save(file, array.astype("<f8", order="C"), allow_pickle=False)


def load_model(path: str | Path) -> Model:
    """Read a model file, or the one in a folder written by `compare`.

    Raises
    ------
    InputError
        If the file is damaged, is no model, or has a newer format.
    """
    path = Path(path)
    if path.is_dir():
        path = path / "model"
    if not path.is_file():
        raise InputError(f"{path}: no such file; `phytospec compare --out DIR` writes DIR/model")
    try:
        with zipfile.ZipFile(path) as archive:
            content, arrays = _read(archive)
        return Model.model_validate(content, context=arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "model"
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: the model is damaged ({place}: {cause})") from error
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: is damaged, or is not a phytospec model ({cause})") from error


def _read(archive: zipfile.ZipFile) -> tuple[dict[str, Any], dict[str, Floats]]:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
        raise InputError(f"unpacks to more than the {MAX_BYTES:,} bytes allowed for a model")
    content = dict(json.loads(archive.read(_DESCRIPTION)))
    if (found := content.pop(_FORMAT_KEY)) != FORMAT:
        raise InputError(
            f"has model format {found!r}, from phytospec {content.get('version')!r}; "
            f"phytospec {__version__} reads format {FORMAT}, so upgrade it"
        )
    if (altered := archive.testzip()) is not None:
        raise ValueError(f"the checksum of {altered!r} is wrong")
    arrays = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as file:
                arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
    return content, arrays
