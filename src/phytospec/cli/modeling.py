"""What `compare`, `predict` and `evaluate` do. Each imports only what it needs."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.cli.cubes import cube_options, predict_cube
from phytospec.cli.reading import reading_options
from phytospec.errors import InputError
from phytospec.imaging import is_cube
from phytospec.io import read_spectra
from phytospec.io.wording import named, spectra_count
from phytospec.modeling.model import Model
from phytospec.modeling.model_file import load_model
from phytospec.output import write_csv
from phytospec.spectra import Spectra

if TYPE_CHECKING:
    from phytospec.datasets.dataset import Dataset

_SHOWN_METHODS = 10


def compare(arguments: argparse.Namespace) -> None:
    """Compare methods, write the folder and print what was found."""
    from phytospec.modeling import comparison, report, results

    start = time.perf_counter()
    results.check_folder(arguments.out)
    dataset, reading = _training_data(arguments)
    settings = comparison.Settings(
        save=arguments.save,
        outer_folds=arguments.folds,
        seed=arguments.seed,
        papers=None if arguments.papers is None else tuple(arguments.papers),
        autoencoder=arguments.autoencoder,
        guess_replicates=not arguments.independent,
        correct_splices=reading.get("correct_splices", False),
        splices=tuple(reading.get("splices", ())),
    )
    with _about(arguments.data):
        found = comparison.compare(dataset, settings=settings)
    results.write_comparison(found, arguments.out)

    board = report.leaderboard_view(found)
    shown = found.leaderboard["method"].isin([settings.save, "baseline"])
    board = board[shown | (board.index < _SHOWN_METHODS)].iloc[:, [0, 1, 2, 5, 6]]
    times = ", ".join(f"{family} {seconds:.1f}" for family, seconds in found.seconds.items())
    print(
        *found.notes,
        f"{found.model.task.capitalize()} of {found.model.target!r}; "
        f"the best of {len(found.leaderboard)} methods:\n",
        board.to_string(index=False, float_format="{:.4g}".format),
        "",
        *report.summary(found),
        f"Took {time.perf_counter() - start:.0f} s. CPU seconds in the folds: {times}.",
        f"Wrote {', '.join(results.FILES)} to {arguments.out}.",
        sep="\n",
    )


def predict(arguments: argparse.Namespace) -> None:
    """Write a table of predictions, or for a cube a map."""
    model = load_model(arguments.model)
    if is_cube(arguments.data):
        predict_cube(model, arguments)
        return
    _refuse_options(arguments.data, "is not a cube", cube_options(arguments))
    _check_table(arguments)
    described = _description(arguments, model)
    spectra = _view_of(described, arguments) if described else _read_for(model, arguments)
    with _about(arguments.data):
        table, notes = model.predict(spectra)
    write_csv(table, arguments.out)
    done = f"Wrote {model.target!r} for {spectra_count(len(table))} to {arguments.out}."
    print(*spectra.notes, *notes, done, sep="\n")


def evaluate(arguments: argparse.Namespace) -> None:
    """Print a model's statistics on new data beside those of its cross-validation."""
    from phytospec.modeling import evaluation

    model = load_model(arguments.model)
    if arguments.out:
        _check_table(arguments)
    if described := _description(arguments, model):
        dataset, _ = _load_described(described, arguments, arguments.target or model.target)
        (spectra,), (target,) = dataset.views.values(), dataset.targets
    else:
        spectra, target = _read_for(model, arguments), arguments.target
    with _about(arguments.data):
        scored = evaluation.evaluate(model, spectra, target)
    if arguments.out:
        write_csv(scored.table, arguments.out)
    width = max(map(len, scored.figures))
    print(*spectra.notes, *scored.notes, sep="\n")
    print(f"\n{'':{width}} {'these data':>12} {'validation':>12}")
    for name, value in scored.figures.items():
        cells = (f"{v:12.5g}" for v in (value, model.validation.get(name)) if v is not None)
        print(f"{name:{width}}", *cells)


def _training_data(arguments: argparse.Namespace) -> tuple["Dataset", dict[str, Any]]:
    """The one target and view to compare on, and the options that its files were read with."""
    from phytospec.modeling.problem import dataset_of, regrouped

    path, choices = arguments.data, (arguments.group, arguments.task, arguments.unit)
    if described := _description(arguments):
        dataset, reading = _load_described(described, arguments, arguments.target)
        with _about(path):
            return regrouped(dataset, *choices) if any(choices) else dataset, reading
    if is_cube(path):
        raise InputError(f"{path}: is a cube; describe cubes and lab values in a dataset.yaml")
    _refuse_options(path, "is not a dataset.yaml", _given(arguments, "view"))
    reading = reading_options(arguments)
    spectra = read_spectra(path, **reading)
    if not arguments.target:
        raise InputError(f"{path}: name the column to predict with --target: {named(spectra.meta)}")
    if len(spectra.meta.columns) == 1 and not arguments.labels:
        raise InputError(
            f"{path}: holds only ids and spectra; give the file or workbook that has "
            f"{arguments.target!r} with --labels"
        )
    with _about(path):
        return dataset_of(spectra, arguments.target, *choices, path.resolve().stem), reading


def _load_described(
    path: Path, arguments: argparse.Namespace, target: str | None
) -> tuple["Dataset", dict[str, Any]]:
    from phytospec.datasets.description import read_description
    from phytospec.datasets.load import load_dataset
    from phytospec.modeling.problem import narrowed

    files = read_description(path).files
    dataset = load_dataset(path)
    with _about(path):
        return narrowed(dataset, target, arguments.view), files.model_dump() if files else {}


def _view_of(path: Path, arguments: argparse.Namespace) -> Spectra:
    from phytospec.datasets.load import load_views
    from phytospec.modeling.problem import choice

    views = load_views(path)
    with _about(path):
        if len(views) > 1 and not arguments.view:
            raise InputError(f"there are several views; choose one of {named(views)} with --view")
        return views[choice("view", arguments.view, views)]


def _read_for(model: Model, arguments: argparse.Namespace) -> Spectra:
    _refuse_options(arguments.data, "is not a dataset.yaml", _given(arguments, "view"))
    options = reading_options(arguments)
    if not options.keys() & {"correct_splices", "splices"}:
        options |= {"correct_splices": model.correct_splices, "splices": model.splices}
    return read_spectra(arguments.data, **options)


def _check_table(arguments: argparse.Namespace) -> None:
    if arguments.out.suffix.lower() not in (".csv", ""):
        raise InputError(f"{arguments.out}: predictions are written as CSV; end the name in .csv")
    inputs = [arguments.model, arguments.data, arguments.labels]
    _check_outputs([arguments.out], inputs, arguments.force)


def _check_outputs(paths: list[Path], inputs: list[Path | None], force: bool) -> None:
    """Never replace an input; replace other files only if `predict` wrote them, or by force."""
    is_ours = False
    if paths[0].is_file():
        with paths[0].open("rb") as file:
            start = file.read(100_000)
        is_ours = any(end in start for end in (b",outside_domain\n", b" outside_domain}"))
    for path in filter(Path.exists, paths):
        if any(given and given.exists() and path.samefile(given) for given in inputs):
            raise InputError(f"{path}: is an input; choose another name")
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if not (is_ours or force):
            raise InputError(f"{path}: exists already; choose another name, or add --force")


def _description(arguments: argparse.Namespace, model: Model | None = None) -> Path | None:
    """The dataset.yaml that DATA is, or that it holds if no option says how to read the folder."""
    path, options = arguments.data, list(reading_options(arguments))
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = path / "dataset.yaml"
        if options or not path.is_file():
            return None
    _refuse_options(path, "says itself how to read its files", options)
    if model and (model.correct_splices or model.splices):
        from phytospec.datasets.description import read_description

        files = read_description(path).files
        if files and not (files.correct_splices or files.splices):
            key = f"splices: {list(model.splices)}" if model.splices else "correct_splices: true"
            raise InputError(f"{path}: the model takes corrected splices; add {key} under files")
    return path


def _given(arguments: argparse.Namespace, *names: str) -> list[str]:
    return [name for name in names if getattr(arguments, name) is not None]


def _refuse_options(path: Path, reason: str, names: list[str]) -> None:
    if names:
        raise InputError(f"{path}: {reason}, so --{names[0].replace('_', '-')} does not apply")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in refusals that come from code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
