"""`phytospec convert`."""

import argparse
from pathlib import Path

from phytospec.cli.data import add_command, input_paths, spectra_in


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    add_command(commands, convert, "write spectra as a tidy table, a sample a row", _add)


def _add(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--out", type=Path, required=True, metavar="FILE", help=".csv or .parquet")


def convert(arguments: argparse.Namespace) -> None:
    """Write the table, and print what was assumed in reading."""
    from phytospec.io import write_spectra
    from phytospec.io.wording import counted, spectra_count
    from phytospec.output import claiming

    out, purpose = arguments.out, f"convert {arguments.data.resolve()}"
    with claiming([out], input_paths(arguments), arguments.force, purpose):
        spectra = spectra_in(arguments)
        write_spectra(spectra, out)
    size = f"{spectra_count(len(spectra))} of {counted(len(spectra.wavelengths), 'band')}"
    print(*spectra.notes, f"Wrote {size} to {out}.", sep="\n")
