"""`phytospec compare`, `phytospec predict` and `phytospec evaluate`."""

import argparse
from pathlib import Path

from phytospec.cli.cubes import add_cube_options
from phytospec.cli.reading import add_reading_options


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
    _add_compare(
        _command(commands, "compare", "find how well a trait can be predicted; save a model")
    )
    _add_predict(_command(commands, "predict", "apply a saved model to spectra or a cube"))
    _add_evaluate(_command(commands, "evaluate", "score a saved model on other measured spectra"))


def _command(commands: argparse._SubParsersAction, name: str, text: str) -> argparse.ArgumentParser:
    def run(arguments: argparse.Namespace) -> None:
        from phytospec.cli import modeling

        getattr(modeling, name)(arguments)

    parser = commands.add_parser(name, help=text, description=text)
    parser.set_defaults(run=run)
    return parser


def _add_compare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--target", metavar="COL", help="the column to predict; a dataset.yaml may name it")
    add("--group", metavar="COL", help="rows that share this stay together: plant, plot, species")
    add("--out", type=Path, required=True, metavar="DIR", help="for the model, tables and report")
    add("--task", choices=("regression", "classification"), help="by default, from the target")
    add("--unit", default="", help="the target's unit, for the report and the model")
    add("--save", choices=("stack", "baseline", "ten-band"), default="stack", help="(stack)")
    add("--folds", type=int, default=5, metavar="N", help="outer folds (5)")
    add("--seed", type=int, default=0, metavar="N", help="draws the folds (0)")
    add("--papers", nargs="*", metavar="STUDY", help="only these studies' methods; none if empty")
    add("--autoencoder", action="store_true", help="also try the autoencoder, which is slow")
    add("--independent", action="store_true", help="do not guess which rows are replicates")
    add("--view", metavar="NAME", help="of a data set with several instruments")
    add_reading_options(parser)


def _add_predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="the file DIR/model that compare wrote")
    add("data", type=Path, metavar="DATA", help="spectra, a dataset.yaml or a cube")
    add(
        "--out", type=Path, required=True, metavar="FILE", help="a .csv; for a cube, the map's name"
    )
    add("--force", action="store_true", help="replace FILE even if predict did not write it")
    add("--view", metavar="NAME", help="of a data set with several instruments")
    add_cube_options(parser)
    add_reading_options(parser)


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="the file DIR/model that compare wrote")
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--target", metavar="COL", help="the measured column, by default the model's target")
    add("--out", type=Path, metavar="FILE", help="write each row's prediction to this .csv")
    add("--force", action="store_true", help="replace FILE even if evaluate did not write it")
    add("--view", metavar="NAME", help="of a data set with several instruments")
    add_reading_options(parser)
