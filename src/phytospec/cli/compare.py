"""`phytospec compare`."""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from phytospec.cli.data import add_command, description_of, input_paths
from phytospec.cli.options import reading_options
from phytospec.cli.priors import PRIOR_HELP
from phytospec.errors import InputError, about

if TYPE_CHECKING:
    from phytospec.datasets.dataset import Dataset

_SHOWN_METHODS = 10
_ALWAYS_SHOWN = ("baseline", "preprocessed-pls", "stack", "prior", "earlier model")
_OPTIONS = ("save", "papers", "autoencoder", "positive", "threshold", "prevalence", "folds", "seed")


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    add_command(commands, compare, "find how well a trait can be predicted; save a model", _add)


def _add(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a file or folder of spectra, or a dataset.yaml")
    add("--target", action="append", default=[], metavar="COL", help="to predict; repeatable")
    add("--group", metavar="COL", help="rows that share this stay together: plant, plot, species")
    add("--out", type=Path, required=True, metavar="DIR", help="for the model, tables and report")
    add("--task", choices=("regression", "classification"), help="by default, from the target")
    add("--unit", action="append", default=[], help="the target's unit; one for all or for each")
    add("--prior", action="append", default=[], help=f"start from {PRIOR_HELP}; one a target")
    add("--save", metavar="METHOD", help="any method on the leaderboard (stack, or prior)")
    add("--folds", type=int, metavar="N", help="outer folds (5)")
    add("--seed", type=int, metavar="N", help="draws the folds (0)")
    add("--papers", nargs="*", metavar="STUDY", help="only these studies' methods; none if empty")
    add("--autoencoder", action="store_true", default=None, help="also try it, which is slow")
    add("--params", type=Path, metavar="FILE", help="a params.yaml with pipelines under compare")
    add("--independent", action="store_true", help="look for groups in the columns only")
    add = parser.add_argument_group("classes, which by default all count equally").add_argument
    add("--positive", metavar="CLASS", help="the class to be found (of two, the rarer)")
    add("--threshold", type=float, metavar="P", help="call it where its probability is above P")
    add("--prevalence", type=float, metavar="P", help="its expected share in use, as in 0.05")


def compare(arguments: argparse.Namespace) -> None:
    """Compare methods, write the folder and print what was found."""
    from phytospec.schema import read_yaml
    from phytospec.studies.compare import comparison, folder, wording

    start, params = time.perf_counter(), None
    if arguments.params:
        params = read_yaml(arguments.params)
        sys.path.append(str(arguments.params.absolute().parent))  # for the user's own modules
    dataset = _training_data(arguments)
    inputs = [*input_paths(arguments), arguments.params]
    inputs += [path / "model" if path.is_dir() else path for path in map(Path, arguments.prior)]
    with folder.claiming_folder(arguments.out, dataset.targets, inputs, arguments.force):
        options = {name: getattr(arguments, name) for name in _OPTIONS}
        options["prior"] = _priors(arguments.prior, list(dataset.targets))
        with about(arguments.data):
            found = comparison.compare(dataset, view=arguments.view, params=params, **options)
        folder.write_files(replace(found, read_with=reading_options(arguments)), arguments.out)

    print(dataset.grouping, *wording.left_out(found), *wording.other_notes(found), sep="\n")
    for finding in found.findings:
        board = wording.shown_leaderboard(finding)
        shown = finding.leaderboard["method"].isin([finding.saved, *_ALWAYS_SHOWN])
        board = board[shown | (board.index < _SHOWN_METHODS)].iloc[:, [0, 1, 2, 5, 6]]
        print(
            f"\n{finding.case.task.capitalize()} of {finding.case.target!r}; "
            f"the best of {len(finding.leaderboard)} methods:\n",
            board.to_string(index=False, float_format="{:.4g}".format),
            "",
            *wording.summary(finding),
            sep="\n",
        )
    seconds = time.perf_counter() - start
    print(f"Wrote {', '.join(folder.FILES)} and figures to {arguments.out}, in {seconds:.0f} s.")


def _priors(given: list[str], targets: list[str]) -> str | dict[str, str] | None:
    if len(given) < 2:
        return next(iter(given), None)
    if len(given) != len(targets):
        raise InputError(f"there are {len(given)} priors; give one for each target, in their order")
    return dict(zip(targets, given, strict=True))


def _training_data(arguments: argparse.Namespace) -> Dataset:
    from phytospec.cli.data import mask_pictures
    from phytospec.datasets.load import dataset_of, load_dataset
    from phytospec.imaging import is_cube
    from phytospec.io import read_spectra
    from phytospec.io.wording import named

    path, targets = arguments.data, arguments.target
    choices = {name: getattr(arguments, name) for name in ("group", "task", "unit", "independent")}
    if described := description_of(arguments):
        with mask_pictures(arguments.out / "masks", arguments.force) as pictures:
            return load_dataset(described, pictures=pictures, targets=targets, **choices)
    if is_cube(path):
        raise InputError(f"{path}: is a cube; describe cubes and lab values in a dataset.yaml")
    spectra = read_spectra(path, **reading_options(arguments))
    if not targets:
        raise InputError(f"{path}: name the column to predict with --target: {named(spectra.meta)}")
    if len(spectra.meta.columns) == 1 and not arguments.labels:
        raise InputError(
            f"{path}: holds only ids and spectra; give the file or workbook that has "
            f"{targets[0]!r} with --labels"
        )
    with about(path):
        return dataset_of(spectra, targets, name=path.resolve().stem, **choices)
