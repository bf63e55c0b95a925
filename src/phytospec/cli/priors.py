"""`phytospec estimate` and `phytospec choose`, which need no lab values."""

import argparse
from pathlib import Path

from phytospec.cli.data import add_command, claiming_table, spectra_in
from phytospec.errors import about
from phytospec.priors.traits import UNITS

PRIOR_HELP = f"{', '.join(UNITS)} for fresh leaves, or an earlier model"


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
    add_command(commands, estimate, "estimate four leaf traits without lab values", _add_table)
    add_command(commands, choose, "choose the samples most worth sending to the lab", _add_choose)


def _add_table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--out", type=Path, required=True, metavar="FILE", help="a .csv")


def _add_choose(parser: argparse.ArgumentParser) -> None:
    _add_table(parser)
    add = parser.add_argument
    add("--count", type=int, required=True, metavar="N", help="samples or, with --group, groups")
    add("--group", metavar="COL", help="rows that share this are chosen together")
    add("--prior", metavar="PRIOR", help=f"what the values will be used with: {PRIOR_HELP}")


def estimate(arguments: argparse.Namespace) -> None:
    """Write each leaf's estimates with their intervals."""
    from phytospec.io.wording import spectra_count
    from phytospec.output import write_csv
    from phytospec.priors import estimating

    with claiming_table(arguments, "estimate"):
        spectra = spectra_in(arguments)
        with about(arguments.data):
            table, notes = estimating.estimate(spectra)
        write_csv(table, arguments.out)
    traits = ", ".join(f"{trait} ({unit})" for trait, unit in UNITS.items())
    print(
        *spectra.notes,
        *notes,
        f"Wrote {traits} for {spectra_count(len(table))} to {arguments.out}.",
        "A campaign's leaves share a bias, which can exceed the differences among them. Ten lab "
        "values remove it: see choose, and compare --prior.",
        sep="\n",
    )


def choose(arguments: argparse.Namespace) -> None:
    """Write the chosen rows, best first."""
    from phytospec.io.wording import counted, named
    from phytospec.output import write_csv
    from phytospec.training import choosing

    with claiming_table(arguments, "choose", arguments.prior and Path(arguments.prior)):
        spectra = spectra_in(arguments)
        with about(arguments.data):
            table, notes = choosing.choose(
                spectra, arguments.count, group=arguments.group, prior=arguments.prior
            )
        write_csv(table, arguments.out)
    chosen = f"{counted(len(table), 'row')} of {len(spectra):,} ({named(table['id'])})"
    print(*spectra.notes, *notes, f"Wrote {chosen} to {arguments.out}, best first.", sep="\n")
