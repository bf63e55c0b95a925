"""`phytospec inspect` and `phytospec convert`, and the reading options of every command."""

import argparse
from dataclasses import fields
from pathlib import Path

from phytospec.errors import InputError

_QUANTITIES = ("reflectance", "transmittance", "absorbance", "radiance", "counts", "unknown")


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
    summary = "show what a file, folder, cube or dataset.yaml holds"
    inspect = commands.add_parser("inspect", help=summary, description=summary)
    inspect.add_argument("path", type=Path, metavar="PATH")
    inspect.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the spectra (.png, .svg or .pdf)"
    )
    add_reading_options(inspect)
    inspect.set_defaults(run=_inspect)

    summary = "write spectra as a tidy table, a sample a row"
    convert = commands.add_parser("convert", help=summary, description=summary)
    convert.add_argument("path", type=Path, metavar="PATH", help="a file or folder of spectra")
    convert.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .parquet")
    convert.add_argument("--force", action="store_true", help="replace FILE if it exists")
    add_reading_options(convert)
    convert.set_defaults(run=_convert)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add an option for each attribute of `phytospec.io.ReadOptions`."""
    add = parser.add_argument_group("samples and lab values").add_argument
    add("--labels", type=Path, metavar="FILE", help="a lab sheet to join by id or file name")
    add("--labels-id", metavar="COL", help="its column of ids or file names")
    add("--labels-sheet", metavar="NAME", help="its sheet, in a workbook")
    add(
        "--id-column", metavar="COL", help="the column that names the samples in a table of spectra"
    )
    add("--pattern", help="take columns from file names, as in '{id}_*' or '{plant}-{leaf}'")
    add("--replicates", choices=("keep", "average"), help="for spectra that share an id (keep)")
    add("--include", metavar="GLOB", help="of a folder, read only these files, as in '*.asd'")
    add(
        "--exclude-sample",
        dest="exclude_samples",
        action="append",
        metavar="ID",
        help="leave out an id or file; repeatable",
    )

    add = parser.add_argument_group("bands and values").add_argument
    span = ("LOW", "HIGH")
    add("--range", nargs=2, type=float, metavar=span, help="keep these wavelengths, in nm")
    add(
        "--exclude-range",
        dest="exclude_ranges",
        action="append",
        nargs=2,
        type=float,
        metavar=span,
        help="leave out these wavelengths; repeatable",
    )
    add("--quantity", choices=_QUANTITIES, metavar="NAME", help=", ".join(_QUANTITIES))
    add("--scale", type=float, metavar="N", help="divide stored values by N: 100 for percent")
    add("--no-data", type=float, metavar="VALUE", help="a stored value that means missing")
    add("--correct-splices", action="store_true", help="remove steps at the files' own splices")
    add("--splices", nargs="+", type=float, metavar="NM", help="remove steps at these wavelengths")

    add = parser.add_argument_group("tables, where the file leaves doubt").add_argument
    add("--encoding", metavar="NAME", help="of text files, as in cp1252 or gb18030")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--sheet", metavar="NAME", help="the workbook's sheet of spectra")
    add("--layout", choices=("rows", "columns"), help="a sample a row, or a sample a column")
    add("--band-prefix", metavar="TEXT", help="which set of bands, as in R for R400, R401, ...")


def reading_options(arguments: argparse.Namespace) -> dict[str, object]:
    """Return the reading options that were given, as keywords of `read_spectra`."""
    from phytospec.io import ReadOptions

    given = {option.name: getattr(arguments, option.name) for option in fields(ReadOptions)}
    return {
        name: value for name, value in given.items() if value is not None and value is not False
    }


def _inspect(arguments: argparse.Namespace) -> None:
    from phytospec.cli.inspection import inspect

    if arguments.plot and arguments.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{arguments.plot}: the name must end in .png, .svg or .pdf")
    print(inspect(arguments.path, reading_options(arguments), arguments.plot))


def _convert(arguments: argparse.Namespace) -> None:
    from phytospec.io import read_spectra, write_spectra
    from phytospec.io.wording import counted, spectra_count

    out: Path = arguments.out
    if out.exists():
        inputs = (path for path in (arguments.path, arguments.labels) if path and path.exists())
        if any(map(out.samefile, inputs)):
            raise InputError(f"{out}: is an input; choose another name for the table")
        if out.is_dir() or not arguments.force:
            raise InputError(f"{out}: exists already; choose another name, or add --force")
    spectra = read_spectra(arguments.path, **reading_options(arguments))
    write_spectra(spectra, out)
    size = f"{spectra_count(len(spectra))} of {counted(len(spectra.wavelengths), 'band')}"
    print(*spectra.notes, f"Wrote {size} to {out}.", sep="\n")
