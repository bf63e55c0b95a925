"""`phytospec inspect`. What it prints is in `inspection`, which is slow to import."""

import argparse
from pathlib import Path

from phytospec.cli.options import add_options


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "show what a file, folder, cube or dataset.yaml holds"
    parser = commands.add_parser("inspect", help=summary, description=summary)
    parser.set_defaults(run=_run)
    add = parser.add_argument
    add("path", type=Path, metavar="PATH")
    add("--plot", type=Path, metavar="FILE", help="draw the spectra (.png, .svg or .pdf)")
    add("--masks", type=Path, metavar="DIR", help="draw the mask of every cube")
    add("--force", action="store_true", help="replace pictures that exist")
    add_options(parser, of_cubes=True)
    add_options(parser)


def _run(arguments: argparse.Namespace) -> None:
    from phytospec.cli.inspection import inspect

    print(inspect(arguments))
