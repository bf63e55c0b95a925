"""`phytospec inspect`, and the reading options of every command."""

import argparse
from itertools import groupby
from pathlib import Path
from typing import Any

from phytospec.cli.cubes import add_cube_options
from phytospec.errors import InputError
from phytospec.io.options import USER_OPTIONS


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "show what a file, folder, cube or dataset.yaml holds"
    inspect = commands.add_parser("inspect", help=summary, description=summary)
    inspect.add_argument("path", type=Path, metavar="PATH")
    inspect.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the spectra (.png, .svg or .pdf)"
    )
    inspect.add_argument("--masks", type=Path, metavar="DIR", help="draw the mask of every cube")
    inspect.add_argument("--force", action="store_true", help="replace pictures that exist")
    add_cube_options(inspect)
    add_reading_options(inspect)
    inspect.set_defaults(run=_inspect)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `phytospec.io.ReadOptions` declares."""
    for title, options in groupby(USER_OPTIONS, lambda option: option.metadata["group"]):
        group = parser.add_argument_group(title)
        for option in options:
            keywords = {key: value for key, value in option.metadata.items() if key != "group"}
            flag = keywords.pop("flag", "--" + option.name.replace("_", "-"))
            group.add_argument(flag, dest=option.name, default=None, **keywords)


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the reading options that were given, as keywords of `read_spectra`."""
    given = {option.name: getattr(arguments, option.name) for option in USER_OPTIONS}
    if words := given["wavelengths"]:
        try:
            given["wavelengths"] = Path(words[0]) if len(words) == 1 else list(map(float, words))
        except ValueError:
            raise InputError(
                f"--wavelengths takes a file, or the first and the last, not {' '.join(words)!r}"
            ) from None
    return {name: value for name, value in given.items() if value is not None}


def _inspect(arguments: argparse.Namespace) -> None:
    from phytospec.cli.inspection import inspect

    if arguments.plot and arguments.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{arguments.plot}: the name must end in .png, .svg or .pdf")
    print(inspect(arguments))
