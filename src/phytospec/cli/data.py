"""The argument DATA of most commands: spectra, or a dataset.yaml."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.cli.reading import add_reading_options, reading_options
from phytospec.errors import InputError

if TYPE_CHECKING:
    from phytospec.spectra import Spectra


def add_command(
    commands: argparse._SubParsersAction,
    run: Callable[[argparse.Namespace], None],
    text: str,
    add_own: Callable[[argparse.ArgumentParser], None],
) -> None:
    """Add the command named like `run`, with the options that go with DATA after its own."""
    parser = commands.add_parser(run.__name__, help=text, description=text)
    parser.set_defaults(run=run)
    add_own(parser)
    add = parser.add_argument
    add("--view", metavar="NAME", help="of a data set with several instruments")
    add("--force", action="store_true", help="replace files that are not this command's own output")
    add_reading_options(parser)


def description_of(arguments: argparse.Namespace) -> Path | None:
    """The dataset.yaml that DATA is, or that it holds if no option says how to read the folder."""
    path, options = arguments.data, list(reading_options(arguments))
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = path / "dataset.yaml"
        if options or not path.is_file():
            refuse_options(arguments.data, "is not a dataset.yaml", ["view"] * bool(arguments.view))
            return None
    refuse_options(path, "says itself how to read its files", options)
    return path


def input_paths(arguments: argparse.Namespace) -> list[Path | None]:
    """The files and folders that DATA and its options name."""
    paths = [value for value in reading_options(arguments).values() if isinstance(value, Path)]
    if described := description_of(arguments):
        from phytospec.datasets.description import read_description

        description = read_description(described)
        if source := description.files or description.cubes:
            names: Any = filter(None, (source.path, source.labels))
            paths += [described.parent / name for name in names]
        return [described, *paths]
    return [arguments.data, *paths]


def refuse_options(path: Path, reason: str, names: list[str]) -> None:
    if names:
        raise InputError(f"{path}: {reason}, so --{names[0].replace('_', '-')} does not apply")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in refusals that come from code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def spectra_in(
    arguments: argparse.Namespace,
    reading: dict[str, Any] | None = None,
    targets: list[str] | None = None,
) -> "Spectra":
    """DATA, read as a model's training files were if that `reading` is given."""
    from phytospec.io import read_spectra, reading_for
    from phytospec.io.wording import named

    if not (path := description_of(arguments)):
        options = reading_for(reading or {}, reading_options(arguments))
        return read_spectra(arguments.data, **options)

    from phytospec.datasets.cases import choose_name
    from phytospec.datasets.load import load_dataset, load_views

    views = load_views(path) if targets is None else load_dataset(path, targets=targets).views
    with about(path):
        if len(views) > 1 and not arguments.view:
            raise InputError(f"there are several views; choose one of {named(views)} with --view")
        return views[choose_name("view", arguments.view or next(iter(views)), views)]


def claiming_table(
    arguments: argparse.Namespace, purpose: str, model: Path | None = None, *others: Path
) -> AbstractContextManager[None]:
    """Refuse an --out that is no CSV, or that would replace DATA, the model or another's file."""
    from phytospec.output import claiming

    outputs = [arguments.out] if arguments.out else []
    if outputs and arguments.out.suffix.lower() not in (".csv", ""):
        raise InputError(f"{arguments.out}: the table is written as CSV; end the name in .csv")
    model = model / "model" if model and model.is_dir() else model
    return claiming([*outputs, *others], [model, *input_paths(arguments)], arguments.force, purpose)
