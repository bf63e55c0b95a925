"""`phytospec predict` and `phytospec evaluate`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from phytospec.cli.data import add_command, claiming_table, spectra_in
from phytospec.cli.maps import predict_cube
from phytospec.cli.options import add_options, cube_options, refuse_options
from phytospec.errors import InputError, about

if TYPE_CHECKING:
    from phytospec.prediction.model import Model, ModelSet


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
    add_command(commands, predict, "apply a saved model to spectra or a cube", _add_predict)
    add_command(commands, evaluate, "score a saved model on other measured spectra", _add_evaluate)


def _add_model(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="the file DIR/model that compare wrote")
    add("--trust", action="store_true", help="run other libraries' code that the model names")


def _add_predict(parser: argparse.ArgumentParser) -> None:
    _add_model(parser)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="spectra, a dataset.yaml or a cube")
    add("--out", type=Path, required=True, metavar="FILE", help="a .csv, or the name of a map")
    add("--exact", action="store_true", help="take longer, and do not approximate a large map")
    add_options(parser, of_cubes=True)


def _add_evaluate(parser: argparse.ArgumentParser) -> None:
    _add_model(parser)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--target", action="append", metavar="COL", help="the measured column (the model's target)")
    add("--out", type=Path, metavar="FILE", help="write each row's prediction to this .csv")
    add("--plot", type=Path, metavar="FILE", help="the figure: .svg, .pdf or .png (beside --out)")


def predict(arguments: argparse.Namespace) -> None:
    """Write a table of predictions, or for a cube a map of each target."""
    from phytospec.imaging import is_cube
    from phytospec.io.wording import file_names, named, spectra_count
    from phytospec.output import write_csv

    saved, out = _load(arguments), arguments.out
    targets = [model.target for model in saved.models]
    if is_cube(arguments.data):
        for model, name in zip(saved.models, file_names(targets), strict=True):
            arguments.out = out.with_stem(f"{out.stem}-{name}") if len(targets) > 1 else out
            predict_cube(model, arguments)
        return
    refuse_options(arguments.data, "is not a cube", cube_options(arguments))
    with claiming_table(arguments, f"predict {', '.join(targets)}", arguments.model):
        spectra = spectra_in(arguments, saved.models[0].reading)
        with about(arguments.data):
            table, notes = saved.predict_table(spectra)
        write_csv(table, out)
    done = f"Wrote {named(map(repr, targets))} for {spectra_count(len(table))} to {out}."
    print(*spectra.notes, *notes, done, sep="\n")


def evaluate(arguments: argparse.Namespace) -> None:
    """Print a model's statistics on new data beside those of its cross-validation."""
    import pandas as pd

    from phytospec.evaluation import new_data
    from phytospec.output import write_csv

    models = _load(arguments).models
    by_target = {model.target: model for model in models}
    columns = arguments.target or list(by_target)
    if set(columns) <= set(by_target):
        models = tuple(by_target[column] for column in columns)
    if len(columns) != len(models):
        raise InputError(f"give a --target for each of the model's: {', '.join(by_target)}")
    plot = arguments.plot or (arguments.out and arguments.out.with_suffix(".svg"))
    if plot and plot.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise InputError(f"{plot}: end the figure's name in .svg, .pdf or .png")
    plots = [plot] if plot else []
    with claiming_table(arguments, f"evaluate {', '.join(columns)}", arguments.model, *plots):
        spectra = spectra_in(arguments, models[0].reading, columns)
        with about(arguments.data):
            found = [new_data.evaluate(m, spectra, c) for m, c in zip(models, columns, strict=True)]
        if arguments.out:
            tables = pd.concat([one.table for one in found], keys=columns, names=["scored", None])
            write_csv(tables.reset_index(level=0) if len(found) > 1 else tables, arguments.out)
        if plot:
            from phytospec.reporting.new_data import draw_evaluations

            draw_evaluations(models, found, plot)
    print(*spectra.notes, sep="\n")
    for model, scored in zip(models, found, strict=True):
        figures = pd.DataFrame(scored.by_rows).assign(
            validation=pd.Series(model.validation, dtype=float)
        )
        table = figures.to_string(float_format="{:.5g}".format, na_rep="", col_space=12)
        print(*scored.notes, "", *[model.target] * (len(models) > 1), table, sep="\n")


def _load(arguments: argparse.Namespace) -> Model | ModelSet:
    from phytospec.prediction.model_file import load_model

    if arguments.trust:
        sys.path.append(str(Path.cwd()))  # for the user's own modules
    return load_model(arguments.model, arguments.trust)
