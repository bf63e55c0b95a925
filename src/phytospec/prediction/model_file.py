"""The model file: a zip of `model.json` and the arrays and steps that it names."""

import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.output import replacing
from phytospec.prediction.fingerprints import fingerprints_of
from phytospec.prediction.model import Model, ModelSet
from phytospec.schema import validated
from phytospec.version import __version__

_FORMAT = 2
_MAX_BYTES = 2_000_000_000

_DESCRIPTION = "model.json"
_FORMAT_KEY = "phytospec_model_format"
# What zipfile, json, NumPy and skops raise on altered bytes.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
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


def save_model(model: Model | ModelSet, path: str | Path) -> None:
    """Write a model atomically. The same model always gives the same bytes."""
    parts: dict[str, Any] = {}
    described = ModelSet(models=model.models).model_dump(mode="json", context=parts)
    with replacing(Path(path)) as made, zipfile.ZipFile(made, "w") as archive:
        text = json.dumps(
            {_FORMAT_KEY: _FORMAT, "version": __version__, **described},
            indent=1,
            ensure_ascii=False,
        )
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), text)
        for name, part in parts.items():
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                if name.endswith(".npy"):
                    np.save(file, part.astype("<f8", order="C"), allow_pickle=False)
                else:
                    from phytospec.prediction.stored_steps import dump_steps

                    file.write(dump_steps(part))


def load_model(path: str | Path, trust: bool = False) -> Model | ModelSet:
    """Read a model file, or the one in a folder written by `compare`.

    Parameters
    ----------
    trust : bool
        Also build steps that are not known to be safe, which runs code that the file names.
        Do so only for a file whose maker you trust.

    Raises
    ------
    InputError
        If the file is damaged, is no model, has a newer format, or needs `trust`.
    """
    path = Path(path)
    if path.is_dir():
        path = path / "model"
    if not path.is_file():
        raise InputError(f"{path}: no such file; `phytospec compare --out DIR` writes DIR/model")
    try:
        with zipfile.ZipFile(path) as archive:
            content, parts = _read(archive, trust)
        found = validated(ModelSet, content, "the model is damaged", context=parts)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: is damaged, or is not a phytospec model ({cause})") from error
    return found if len(found.models) > 1 else found.models[0]


def _read(archive: zipfile.ZipFile, trust: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
        raise InputError(f"unpacks to more than the {_MAX_BYTES:,} bytes allowed for a model")
    content = dict(json.loads(archive.read(_DESCRIPTION)))
    if (found := content.pop(_FORMAT_KEY)) not in (1, _FORMAT):
        raise InputError(
            f"has model format {found!r}, from phytospec {content.get('version')!r}; "
            f"phytospec {__version__} reads formats up to {_FORMAT}, so upgrade it"
        )
    if (altered := archive.testzip()) is not None:
        raise ValueError(f"the checksum of {altered!r} is wrong")
    parts: dict[str, Any] = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as file:
                parts[name] = np.lib.format.read_array(file, allow_pickle=False)
        elif name.endswith(".skops"):
            from phytospec.prediction.stored_steps import load_steps

            parts[name] = load_steps(archive.read(name), trust)
    return {"models": [_from_format_1(content, parts)] if found == 1 else content["models"]}, parts


def _from_format_1(model: dict[str, Any], arrays: dict[str, Floats]) -> dict[str, Any]:
    """Format 1 held one model, which called the likeliest class."""
    predictor = model["predictor"]
    for member in (*predictor["members"], *predictor["logistic"]):
        member["window"] = member.pop("view")
    corrected = {"correct_splices": model.pop("correct_splices"), "splices": model["splices"]}
    model["reading"] = {name: value for name, value in corrected.items() if value}
    sharpness = predictor.pop("sharpness")
    if model["classes"]:
        predictor["recalibration"] = {"slope": sharpness, "offsets": "no offsets"}
        arrays["no offsets"] = np.zeros(len(model["classes"]))
        model["shares"] = "shares"
        arrays["shares"] = np.full(len(model["classes"]), 1 / len(model["classes"]))
    if (landmarks := arrays.get(predictor["landmarks"])) is not None:
        model["fingerprints"] = "fingerprints"
        arrays["fingerprints"] = fingerprints_of(landmarks)
    return model
