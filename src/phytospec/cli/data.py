"""The argument DATA of most commands: spectra, or a dataset.yaml."""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phytospec.cli.options import add_options, reading_options, refuse_options
from phytospec.errors import InputError, about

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
    add_options(parser)


def description_of(arguments: argparse.Namespace) -> Path | None:
    """The dataset.yaml that DATA is, or that it holds if no option says how to read the folder."""
    from phytospec.datasets.description import description_at

    path, options = description_at(arguments.data), list(reading_options(arguments))
    if not path or (options and path != arguments.data):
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


def spectra_in(
    arguments: argparse.Namespace,
    reading: dict[str, Any] | None = None,
    targets: list[str] | None = None,
) -> Spectra:
    """DATA, read as a model's training files were if that `reading` is given."""
    from phytospec.io import read_spectra, reading_for
    from phytospec.io.wording import named

    if not (path := description_of(arguments)):
        options = reading_for(reading or {}, reading_options(arguments))
        return read_spectra(arguments.data, **options)

    from phytospec.datasets.load import load_dataset, load_views
    from phytospec.io.metadata import choose_name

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


@contextmanager
def mask_pictures(folder: Path | None, force: bool) -> Iterator[Path | None]:
    """Yield a place to draw masks in. The pictures reach `folder` even if some cube had no mask."""
    from phytospec.output import claiming, replacing

    if folder is None:
        yield None
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        finally:
            drafts = {folder / draft.name: draft for draft in Path(scratch).iterdir()}
            with claiming(list(drafts), [], force, "inspect --masks"):
                for path, draft in drafts.items():
                    with replacing(path) as made:
                        shutil.copyfile(draft, made)
            if drafts:
                print(f"Drew the masks in {folder}.", flush=True)
