"""What `phytospec inspect` prints and draws."""

from pathlib import Path

import numpy as np
import pandas as pd

from phytospec.errors import InputError
from phytospec.grid import segments
from phytospec.io import read_spectra
from phytospec.io.checks import suspicions
from phytospec.io.envi_header import EnviHeader, find_header, read_header
from phytospec.io.parsed import NoSpectraError
from phytospec.io.wording import counted, named
from phytospec.spectra import Spectra

_MOST_COLUMNS = 40
_MOST_LINES = 200
_PIXELS_A_SIDE = 14


def inspect(path: Path, options: dict[str, object], plot: Path | None) -> str:
    """Describe point spectra, a cube or a data set, and draw them if asked."""
    is_described = path.suffix in (".yaml", ".yml") or (path / "dataset.yaml").is_file()
    if is_described and not (options and path.is_dir()):
        _refuse_options(path, options, "takes its settings from the description")
        lines, views = _dataset(path)
    elif path.is_file() and find_header(path) and not (header := read_header(path)).is_library:
        _refuse_options(path, options, "is a cube")
        lines, views = _cube(header)
    else:
        try:
            spectra = read_spectra(path, **options)
        except NoSpectraError:
            if plot or not (cubes := sorted(path.rglob("*.hdr"))):
                raise
            return "\n".join([str(path), *_cube_list(path, cubes)])
        lines, views = _spectra(spectra, spectra.notes), {"": spectra}
    if plot:
        _draw(views, path.resolve().name, plot)
        lines += ["", f"Wrote {plot}."]
    return "\n".join([str(path), *lines])


def _refuse_options(path: Path, options: dict[str, object], reason: str) -> None:
    if options:
        raise InputError(f"{path}: {reason}, so these options do not apply: {named(options)}")


def _dataset(path: Path) -> tuple[list[str], dict[str, Spectra]]:
    from phytospec.datasets.load import load_dataset

    dataset = load_dataset(path)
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


def _cube(header: EnviHeader) -> tuple[list[str], dict[str, Spectra]]:
    """Describe a cube, and take a spread of its raw pixels as spectra."""
    from phytospec.imaging.cube import open_cube

    cube = open_cube(header.path)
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
    advice += "." if cube.quantity == "reflectance" else ", with its white and dark references."
    storage = f"{header.interleave.upper()}, {header.dtype.name}"
    return [
        _fact("Cube", f"{counted(n_lines, 'line')} of {counted(n_samples, 'pixel')} ({storage})"),
        _fact("Bands", _bands(sample)),
        _fact("Values", f"{_values(sample)}, in a spread of {counted(len(sample), 'pixel')}"),
        *_section("Notes", [*cube.notes, advice]),
    ], {"": sample}


def _cube_list(folder: Path, paths: list[Path]) -> list[str]:
    sizes = [
        f"{header.path.relative_to(folder).as_posix()}: {counted(header.lines, 'line')} of "
        f"{counted(header.samples, 'pixel')}, {counted(header.bands, 'band')}"
        for header in map(read_header, paths)
    ]
    advice = "Inspect one cube, or describe them in a dataset.yaml to get spectra from them."
    return [*_section("Cubes", sizes), *_section("Notes", [advice])]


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
        shown = ", ".join(named([text[:30]]) for text in counts.index[:3]) + (
            ", ..." if len(counts) > 3 else ""
        )
    else:
        shown = named(f"{text[:30]} ({n:,})" for text, n in counts.items())
    return f"text, {counted(len(counts), 'value')}: {shown}{missing}"


def _draw(views: dict[str, Spectra], title: str, path: Path) -> None:
    from phytospec.drawing import BLACK, BLUE, figure

    with figure(path, height=1 + 3 * len(views)) as drawing:
        for (name, spectra), axes in zip(
            views.items(), drawing.subplots(len(views), squeeze=False)[:, 0], strict=True
        ):
            shown = spectra.values[:: -(-len(spectra) // _MOST_LINES)]
            median = pd.DataFrame(spectra.values).median().to_numpy()
            for run in segments(spectra.wavelengths):
                bands = spectra.wavelengths[run]
                lines = axes.plot(
                    bands,
                    shown[:, run].T,
                    color=BLUE,
                    linewidth=0.6,
                    alpha=max(0.15, len(shown) ** -0.4),
                )
                middle = axes.plot(bands, median[run], color=BLACK, linewidth=1)
            if len(spectra) > 1:
                axes.legend(
                    [lines[0], *middle], [f"{len(shown):,} of {len(spectra):,} spectra", "Median"]
                )
            low, high = axes.get_ylim()
            # Noise at a detector's end can be a hundred times the signal.
            if spectra.quantity == "reflectance" and low < 1 and high > 0:
                axes.set_ylim(max(low, -0.1), min(high, 1.2))
            axes.set(
                title=f"{title}: {name}" if len(views) > 1 else title,
                xlabel="Wavelength (nm)" if spectra.has_wavelengths else "Band",
                ylabel="Value" if spectra.quantity == "unknown" else spectra.quantity.capitalize(),
            )
