"""What `phytospec inspect` prints and draws."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.cli.data import mask_pictures
from phytospec.cli.options import cube_options, open_given_cube, reading_options, refuse_options
from phytospec.errors import InputError
from phytospec.grid import segments
from phytospec.imaging import Cube, CubeOptions, is_cube
from phytospec.imaging.masks import find_masks
from phytospec.io import read_spectra
from phytospec.io.oddities import suspicions
from phytospec.io.parsed import NoSpectraError
from phytospec.io.wording import counted, named
from phytospec.output import claiming
from phytospec.spectra import Spectra

_MOST_COLUMNS = 40
_PIXELS_A_SIDE = 14


def inspect(arguments: argparse.Namespace) -> str:
    """Describe point spectra, cubes or a data set, and draw them if asked."""
    path, plot, options = arguments.path, arguments.plot, reading_options(arguments)
    given = [*options, *cube_options(arguments)]
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{plot}: the name must end in .png, .svg or .pdf")
    if arguments.mask and not arguments.masks:
        raise InputError("--mask says how to find the masks; add --masks DIR to draw them")
    is_described = path.suffix.lower() in (".yaml", ".yml") or (path / "dataset.yaml").is_file()
    with mask_pictures(arguments.masks, arguments.force) as pictures:
        if is_described and not (given and path.is_dir()):
            refuse_options(path, "says itself how to read its files", given)
            lines, views = _dataset(path, pictures)
        elif is_cube(path):
            lines, views = _cube(open_given_cube(path, arguments))
            _draw_masks([path], arguments, pictures)
        elif path.is_dir() and (pictures or cube_options(arguments)):
            lines, views = _cube_folder(arguments, pictures), {}
        else:
            refuse_options(path, "is not a cube", cube_options(arguments))
            try:
                spectra = read_spectra(path, **options)
                lines, views = _spectra(spectra, spectra.notes), {"": spectra}
            except NoSpectraError as refusal:
                lines, views = _cube_folder(arguments, None, refusal), {}
        if pictures and not any(pictures.iterdir()):
            raise InputError(f"{path}: has no cubes, so there are no masks to draw")
    if plot:
        from phytospec.reporting.spectra import draw_spectra  # matplotlib is slow to import

        with claiming([plot], [], arguments.force, "inspect"):
            draw_spectra(views, path.resolve().name, plot)
        lines += ["", f"Wrote {plot}."]
    return "\n".join([str(path), *lines])


def _dataset(path: Path, pictures: Path | None) -> tuple[list[str], dict[str, Spectra]]:
    from phytospec.datasets.load import load_dataset

    dataset = load_dataset(path, pictures=pictures)
    targets = (
        f"{name} ({', '.join(filter(None, (target.task, target.unit)))})"
        for name, target in dataset.targets.items()
    )
    lines = [_fact("Data", dataset.origin), _fact("Targets", ", ".join(targets))]
    if dataset.pixels is not None:
        lines.append(_fact("Pixels", f"{len(dataset.pixels):,}"))
    for name, view in dataset.views.items():
        if len(dataset.views) > 1:
            lines += ["", f"View {name}"]
        lines += [_fact("Groups", f"{view.meta['group'].nunique():,}"), *_spectra(view, ())]
    return lines + _section("Notes", dataset.notes), dataset.views


def _cube(cube: Cube) -> tuple[list[str], dict[str, Spectra]]:
    """Describe a cube, and take a spread of its pixels as spectra."""
    n_lines, n_samples, _ = cube.shape
    lines = range(0, n_lines, -(-n_lines // _PIXELS_A_SIDE))
    pixels = np.concatenate(
        [cube.read(n, n + 1)[0, :: -(-n_samples // _PIXELS_A_SIDE)] for n in lines]
    )
    meta = pd.DataFrame({"id": np.arange(len(pixels)).astype(str)})
    sample = Spectra(
        pixels.astype(float), cube.wavelengths, meta, cube.quantity, cube.has_wavelengths
    )
    advice = "To get spectra from it, describe it in a dataset.yaml"
    advice += "." if cube.quantity == "reflectance" else ", with any white and dark references."
    storage = cube.scan.dtype.name
    return [
        _fact("Cube", f"{counted(n_lines, 'line')} of {counted(n_samples, 'pixel')} ({storage})"),
        _fact("Bands", _bands(sample)),
        _fact("Values", f"{_values(sample)}, in a spread of {counted(len(sample), 'pixel')}"),
        *_section("Notes", [*cube.notes, advice]),
    ], {"": sample}


def _cube_folder(
    arguments: argparse.Namespace, pictures: Path | None, refusal: InputError | None = None
) -> list[str]:
    from phytospec.datasets.cube_files import cubes_in

    folder = arguments.path
    references = [path for path in (arguments.white, arguments.dark) if path]
    if not (paths := cubes_in(folder, references) if folder.is_dir() else []):
        raise refusal or InputError(f"{folder}: holds no cubes")
    if arguments.plot:
        raise InputError(f"{folder}: holds cubes; --plot draws one of them, or a dataset.yaml")
    _draw_masks(paths, arguments, pictures)
    sizes = []
    for path in paths:
        try:
            n_lines, n_samples, n_bands = open_given_cube(path, arguments).shape
            size = f"{counted(n_lines, 'line')} of {counted(n_samples, 'pixel')}, "
            size += counted(n_bands, "band")
        except InputError as error:
            size = str(error).removeprefix(f"{path}: ")
        sizes.append(f"{path.relative_to(folder).as_posix()}: {size}")
    advice = "Inspect one cube, or describe them in a dataset.yaml to get spectra from them."
    return [*_section("Cubes", sizes), *_section("Notes", [advice])]


def _draw_masks(paths: list[Path], arguments: argparse.Namespace, pictures: Path | None) -> None:
    if pictures:
        how = arguments.mask or CubeOptions.mask
        cubes = ((path.stem, open_given_cube(path, arguments), how) for path in paths)
        for _ in find_masks(cubes, False, arguments.path, pictures):
            pass


def _spectra(spectra: Spectra, notes: tuple[str, ...]) -> list[str]:
    meta = spectra.meta.drop(columns="id")
    width = max((len(name) for name in meta.columns[:_MOST_COLUMNS]), default=0)
    columns = [f"{name:<{width}}  {_column(meta[name])}" for name in meta.columns[:_MOST_COLUMNS]]
    if len(meta.columns) > _MOST_COLUMNS:
        columns.append(named(meta.columns[_MOST_COLUMNS:]))
    return [
        _fact("Samples", f"{len(spectra):,}: {named(spectra.meta['id'])}"),
        _fact("Bands", _bands(spectra)),
        _fact("Values", _values(spectra)),
        *_section("Columns", columns),
        *_section("Notes", notes),
        *_section("Worth a look", suspicions(spectra)),
    ]


def _fact(name: str, text: str) -> str:
    return f"  {name:<9}{text}"


def _section(title: str, lines: list[str] | tuple[str, ...]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []


def _bands(spectra: Spectra) -> str:
    grid = spectra.wavelengths
    runs = [grid[run] for run in segments(grid)]
    spans = named(f"{run[0]:g}-{run[-1]:g}" for run in runs)
    if not spectra.has_wavelengths:
        return f"{len(grid):,}, numbered {spans}; no wavelengths"
    steps = np.concatenate([np.diff(run) for run in runs])
    if not len(steps):
        return f"{len(grid):,}, at {spans} nm"
    step = "-".join(dict.fromkeys(f"{step:.2g}" for step in (steps.min(), steps.max())))
    return f"{len(grid):,}, over {spans} nm in steps of {step} nm"


def _values(spectra: Spectra) -> str:
    known = spectra.values[np.isfinite(spectra.values)]
    if not known.size:
        return "all missing"
    low, middle, high = (
        f"{value:.4g}" if abs(value) < 1e4 else f"{value:.0f}"
        for value in (known.min(), np.median(known), known.max())
    )
    return f"{spectra.quantity} from {low} to {high}, median {middle}"


def _column(column: pd.Series) -> str:
    known = column.dropna()
    if known.empty:
        return "empty"
    missing = f"; {len(column) - len(known):,} missing" if column.hasnans else ""
    if column.dtype.kind in "fiu":
        return f"numbers from {known.min():.6g} to {known.max():.6g}{missing}"
    counts = known.astype("str").value_counts(sort=False)
    if len(counts) > 8 or counts.max() == 1:
        firsts = [named([text[:30]]) for text in counts.index[:3]]
        shown = ", ".join(firsts + ["..."] * (len(counts) > 3))
    else:
        shown = named(f"{text[:30]} ({n:,})" for text, n in counts.items())
    return f"text, {counted(len(counts), 'value')}: {shown}{missing}"
