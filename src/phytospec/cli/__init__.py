"""The `phytospec` command. Each module imports its heavy libraries only when it runs."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence

from phytospec.cli import compare, convert, inspect, predict, priors, project
from phytospec.errors import InputError
from phytospec.version import __version__


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # By default, searching the libraries for garbage takes a second, and more on leaving.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser(
        prog="phytospec", description="Plant spectra to models that can be trusted."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (inspect, convert, compare, predict, priors, project):
        module.register(commands)
    # A console or pipe may lack the characters of a sample's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (InputError, OSError) as error:
        print(f"phytospec: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
