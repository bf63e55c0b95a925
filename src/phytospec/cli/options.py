"""The flags of `ReadOptions` and `CubeOptions`, and the values that were given for them."""

import argparse
from collections.abc import Iterable
from dataclasses import Field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.errors import InputError
from phytospec.io.options import CUBES, CubeOptions, ReadOptions, choices_of, parts_of, user_options

if TYPE_CHECKING:
    from phytospec.imaging import Cube

_READING = user_options(ReadOptions)
_CUBES_ONLY = [option for option in user_options(CubeOptions) if option.metadata["group"] == CUBES]


def add_options(parser: argparse.ArgumentParser, of_cubes: bool = False) -> None:
    """Add the reading options, or those that only cubes take."""
    groups: dict[str, Any] = {}
    for option in _CUBES_ONLY if of_cubes else _READING:
        keywords = _implied_by(option) | option.metadata
        if (title := keywords.pop("group")) not in groups:
            groups[title] = parser.add_argument_group(title)
        flag = keywords.pop("flag", "--" + option.name.replace("_", "-"))
        groups[title].add_argument(flag, dest=option.name, default=None, **keywords)


def _implied_by(option: Field) -> dict[str, Any]:
    if option.type is bool:
        return {"action": "store_true"}
    kind = next((one for one in (Path, float, int) if one in parts_of(option.type)), str)
    return {"type": kind, "choices": choices_of(option) or None}


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the reading options that were given, as keywords of `read_spectra`."""
    given = {option.name: getattr(arguments, option.name) for option in _READING}
    if words := given["wavelengths"]:
        try:
            given["wavelengths"] = Path(words[0]) if len(words) == 1 else list(map(float, words))
        except ValueError:
            raise InputError(
                f"--wavelengths takes a file, or the first and the last, not {' '.join(words)!r}"
            ) from None
    return {name: value for name, value in given.items() if value is not None}


def cube_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the options that only cubes take, and that were given."""
    given = {option.name: getattr(arguments, option.name) for option in _CUBES_ONLY}
    return {name: value for name, value in given.items() if value is not None}


def refuse_options(path: Path, reason: str, names: Iterable[str]) -> None:
    """Stop at the first of some options, which make no sense for `path`."""
    for name in names:
        raise InputError(f"{path}: {reason}, so --{name.replace('_', '-')} does not apply")


def open_given_cube(path: Path, arguments: argparse.Namespace, **more: Any) -> Cube:
    """Open a cube as the options say."""
    from phytospec.imaging import open_cube

    given = reading_options(arguments) | cube_options(arguments)
    names = {one.metadata.get("dest", one.name): one.name for one in user_options(CubeOptions)}
    refuse_options(path, "is a cube", [name for name in given if name not in names])
    return open_cube(path, **{names[name]: value for name, value in given.items()}, **more)
